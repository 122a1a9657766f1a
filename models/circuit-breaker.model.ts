// The circuit breaker under pauses and jumps of the wall clock.
// A call acts twice, when it starts and when it settles, so `start` and `settle` are two commands.
import { defineModel, fc } from "powercut";
import { COOL_DOWN_MS, TIMEOUT_MS, expected, fresh } from "./circuit-breaker/expected";
import { System } from "./circuit-breaker/system";

/** It takes three failures in a row to see anything happen. */
const succeeds = fc.constantFrom(false, false, true);

export default defineModel({
  name: "circuit-breaker",
  initial: fresh,
  open: () => new System(),
  commands: (command) => ({
    start: command({
      run: (system) => system.after(() => system.start()),
      model: (circuit, _args, context) => expected(circuit, context, (will) => will.start()),
    }),
    // The service answers any request that it still has, even one that has timed out.
    settle: command({
      args: { index: fc.nat(7), succeeds },
      when: (circuit) => circuit.requests.length > 0,
      pick: (circuit, { index }) => circuit.requests[index % circuit.requests.length]!.id,
      run: (system, { succeeds }, { picked }) => system.after(() => system.settle(picked, succeeds)),
      model: (circuit, { succeeds }, context) =>
        expected(circuit, context, (will) => will.settle(context.picked, succeeds)),
    }),
    // The service returns or throws at once, so nothing comes between the two acts.
    call: command({
      args: { succeeds },
      run: (system, { succeeds }) => system.after(() => system.start(succeeds)),
      model: (circuit, { succeeds }, context) =>
        expected(circuit, context, (will) => will.settle(will.start(), succeeds)),
    }),
  }),
  observe: {
    run: (system) => system.after(() => {}),
    model: (circuit, context) => expected(circuit, context, () => {}),
  },
  // A breaker lives in memory.
  onExit: (circuit) => void Object.assign(circuit, fresh()),
  survives: { clock: true },
  timing: { scalesMs: [TIMEOUT_MS, COOL_DOWN_MS] },
});
