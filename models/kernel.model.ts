// Differential testing: the fast machine and the scheduler must agree with plain, slow versions of themselves,
// while the machine is stepped, saved, crashed and resumed.
import { readdirSync } from "node:fs";
import { dirname } from "node:path";
import { defineModel, fc } from "powercut";
import * as kernel from "../src/systems/kernel";
import { boot, copyOf, run, step, type Plain } from "./kernel/interpreter";
import { pack, watch } from "./kernel/packing";
import { instrumented, memory, operations, options, program, registers } from "./kernel/programs";
import { attempt, expectedResult, expectedState, viewOf } from "./kernel/views";
import { expectedWalk, fractions } from "./kernel/workload";

const { Machine, resumeCheckpoint, saveCheckpoint } = kernel;
const fileIn = (dir: string): string => `${dir}/saves/kernel/machine`;
const steps = fc.nat(12);

/** `live` is the machine in memory, which dies with its process. `saved` is the one in the file. */
interface State {
  live: Plain;
  saved: Plain;
}

function restore(state: State): void {
  state.live = copyOf(state.saved);
}

/** An action's result or fault, and the state that it leaves. */
const actual = (machine: kernel.Machine, action: () => unknown) => ({
  outcome: attempt(action),
  ...viewOf(machine.state()),
});
const expected = (machine: Plain, action: () => unknown) => ({ outcome: attempt(action), ...expectedState(machine) });

/** What packing must not change. If a slot faults, so must the packed program, though perhaps at another slot. */
function ending(work: () => ReturnType<typeof expectedResult>) {
  const end = attempt(work);
  return "error" in end ? "fault" : { mem: end.mem, scratch: end.scratch, trace: end.trace };
}

export default defineModel({
  name: "kernel",
  initial: (): State => ({ live: boot([], []), saved: boot([], []) }),
  setup: ({ dir }) => saveCheckpoint(new Machine([], []), fileIn(dir)),
  open: ({ dir }) => ({ machine: resumeCheckpoint(fileIn(dir)) }),
  onExit: restore,
  commands: (command) => ({
    runProgram: command({
      args: { program, mem: memory, scratch: registers },
      run: (_system, { program, mem, scratch }) =>
        attempt(() => viewOf(kernel.runProgram(program, mem, { scratch, maxSteps: 20 }))),
      model: (_state, { program, mem, scratch }) => {
        const machine = boot(program, mem, { scratch });
        return attempt(() => (run(machine, 20), expectedResult(machine)));
      },
    }),
    start: command({
      args: { program: fc.oneof(program, instrumented), mem: memory, scratch: registers, options, steps },
      run: (system, { program, mem, scratch, options, steps }) => {
        system.machine = new Machine(program, mem, { ...options, scratch });
        return actual(system.machine, () => system.machine.step(steps));
      },
      model: (state, { program, mem, scratch, options, steps }) => {
        state.live = boot(program, mem, { ...options, scratch });
        return expected(state.live, () => step(state.live, steps));
      },
    }),
    step: command({
      run: ({ machine }) => actual(machine, () => machine.step()),
      model: ({ live }) => expected(live, () => step(live, 1)),
    }),
    run: command({
      args: { steps, undoOnFault: fc.boolean() },
      run: ({ machine }, { steps, undoOnFault }) =>
        actual(machine, () => (undoOnFault ? machine.transaction(() => machine.run(steps)) : machine.run(steps))),
      model: (state, { steps, undoOnFault }) => {
        const before = copyOf(state.live);
        const outcome = attempt(() => run(state.live, steps));
        if (undoOnFault && typeof outcome !== "string") state.live = before;
        return expected(state.live, () => outcome);
      },
    }),
    checkpoint: command({
      run({ machine }, _args, { dir }) {
        saveCheckpoint(machine, fileIn(dir));
        return readdirSync(dirname(fileIn(dir)));
      },
      model(state) {
        state.saved = copyOf(state.live);
        return ["machine"];
      },
    }),
    schedule: command({
      args: { operations },
      run: (_system, { operations }) => attempt((): object => kernel.schedule(operations)),
      model: (_state, { operations }) => attempt(() => pack(operations)),
    }),
    // However it was packed, a program must end on the machine as its slots do, one at a time, on the interpreter.
    runPacked: command({
      args: { operations, mem: memory, scratch: registers },
      when: (_state, { operations }) => !("error" in attempt(() => operations.map(watch))),
      run: (_system, { operations, mem, scratch }) =>
        ending(() => viewOf(kernel.runProgram(kernel.schedule(operations).program, mem, { scratch }))),
      model: (_state, { operations, mem, scratch }) => {
        const unpacked = operations.map(([engine, slot]) => ({ [engine]: [slot] }));
        const machine = boot(unpacked, mem, { scratch });
        return ending(() => (run(machine), expectedResult(machine)));
      },
    }),
    walk: command({
      args: {
        shape: fc.record({ height: fc.nat(2), rounds: fc.integer({ min: 1, max: 3 }), batch: fc.constantFrom(1, 2) }),
        seed: fc.nat(999),
      },
      run: (_system, { shape, seed }) => {
        const image = kernel.buildImage(shape, fractions(seed));
        const { mem, cycles } = kernel.runProgram(kernel.buildNaiveKernel(shape), image);
        return { image, reference: kernel.walkTree(image), kernel: mem, cycles };
      },
      model: (_state, { shape, seed }) => expectedWalk(shape, fractions(seed)),
    }),
  }),
  observe: { run: ({ machine }) => viewOf(machine.state()), model: ({ live }) => expectedState(live) },
  sometimes: {
    "a program loops": ({ live }) => live.cycles > live.program.length,
    "a checkpoint holds a program that has begun": ({ saved }) => saved.cycles > 0,
  },
  survives: {
    kill: "durable",
    powerLoss: "durable",
    ioError: "durable",
    corruption: { rollback: 0, orThrow: ["bad_checkpoint", "no_checkpoint"] },
  },
});
