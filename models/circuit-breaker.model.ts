// The circuit breaker under pauses and jumps of the wall clock.
// A call acts twice, when it starts and when it settles, so `start` and `settle` are two commands.
import { defineModel, fc } from "powercut";
import { CircuitBreaker } from "../src/systems/circuit-breaker";
import { COOL_DOWN_MS, TIMEOUT_MS, expected, fresh } from "./circuit-breaker/expected";
import { Bench } from "./circuit-breaker/system";

/** It takes three failures in a row to see anything happen. */
const succeeds = fc.constantFrom(false, false, true);

export default defineModel({
  name: "circuit-breaker",
  initial: fresh,
  open: () => new Bench(),
  commands: (command) => ({
    start: command({
      run: (bench) => bench.after(() => bench.start()),
      model: (circuit, _args, context) => expected(circuit, context, (will) => will.start()),
    }),
    // The service answers any request that it still has, even one that has timed out.
    settle: command({
      args: { index: fc.nat(7), succeeds },
      when: (circuit) => circuit.requests.length > 0,
      pick: (circuit, { index }) => circuit.requests[index % circuit.requests.length]!.id,
      run: (bench, { succeeds }, { picked }) => bench.after(() => bench.settle(picked, succeeds)),
      model: (circuit, { succeeds }, context) =>
        expected(circuit, context, (will) => will.settle(context.picked, succeeds)),
    }),
    // The service returns or throws at once, so nothing comes between the two acts.
    call: command({
      args: { succeeds },
      run: (bench, { succeeds }) => bench.after(() => bench.start(succeeds)),
      model: (circuit, { succeeds }, context) =>
        expected(circuit, context, (will) => will.settle(will.start(), succeeds)),
    }),
    configure: command({
      args: {
        option: fc.constantFrom("threshold", "timeoutMs", "coolDownMs", "fallback", "log", "timeout"),
        value: fc.constantFrom(1, 2 ** 31 - 1, 0, 1.5, 2 ** 31, NaN),
      },
      run: async (_bench, { option, value }) => {
        try {
          return await new CircuitBreaker(() => Promise.reject(new Error("down")), { [option]: value }).call(0);
        } catch (error) {
          return (error as Error).message;
        }
      },
      model: (_circuit, { option, value }) => {
        if (option === "timeout")
          return "There is no option timeout. The options are fallback, threshold, timeoutMs, coolDownMs and log.";
        if (option === "fallback" || option === "log") return `${option} is no function. Give one, or leave it out.`;
        if (value === 1 || value === 2147483647) return "down";
        return `${option} is ${value}. Make it a whole number from 1 to 2147483647.`;
      },
    }),
  }),
  observe: { run: (bench) => bench.after(() => {}), model: (circuit, context) => expected(circuit, context, () => {}) },
  // A breaker lives in memory.
  onExit: (circuit) => void Object.assign(circuit, fresh()),
  survives: { clock: true },
  timing: { scalesMs: [TIMEOUT_MS, COOL_DOWN_MS] },
});
