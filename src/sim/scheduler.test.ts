import { EngineBug } from "../types/errors";
import { NO_FAULTS } from "./hooks";
import type { CallDirective } from "./hooks";
import type { Kernel } from "./kernel";
import { SerialOrder } from "./serial-order";
import { Scripted } from "./testing/scripted";

const mkdir = (path: string) => ({ name: "mkdir", path, mode: 0o777 }) as const;

/** Gives the folders in the order in which they were made. */
function order(
  scripts: ((kernel: Kernel) => void)[],
  directives: Record<string, CallDirective> = {},
  serial?: SerialOrder,
) {
  const run = new Scripted();
  const made: string[] = [];
  run.sim.scheduler.serial = serial;
  run.sim.hooks = {
    direct: (_, call: any) => directives[call.path] ?? {},
    perform: (process, call: any, ...rest) => (made.push(call.path), NO_FAULTS.perform(process, call, ...rest)),
  };
  for (const script of scripts) run.start(script);
  run.runAll();
  return made.join(" ");
}

const inTurn = (name: string) => (kernel: Kernel) => [1, 2].forEach((n) => kernel.call(mkdir(name + n)));
const chains = (kernel: Kernel) =>
  ["a", "b"].forEach((name) => kernel.submit(mkdir(`${name}1`), () => kernel.submit(mkdir(`${name}2`), () => {})));

test("left alone, a process runs until it has nothing to do", () => {
  expect(order([inTurn("a"), inTurn("b")])).toBe("a1 a2 b1 b2");
});

test("a preempted process lets the others run, and makes no call twice", () => {
  expect(order([inTurn("a"), inTurn("b")], { a2: { preempt: true } })).toBe("a1 b1 b2 a2");
});

test("of several held processes, the one that has waited longest goes on first", () => {
  expect(order(["a", "b", "c"].map(inTurn), { a2: { preempt: true }, b2: { preempt: true } })).toBe(
    "a1 b1 c1 c2 a2 b2",
  );
});

test("a paused process waits for its time, behind another's timer", () => {
  const later = (kernel: Kernel) => void kernel.setTimer(50, () => kernel.call(mkdir("b")));
  expect(order([inTurn("a"), later], { a2: { pauseMs: 40 } })).toBe("a1 a2 b");
  expect(order([inTurn("a"), later], { a2: { pauseMs: 60 } })).toBe("a1 b a2");
});

test("a spin lock sees its holder finish", () => {
  const spin = (kernel: Kernel) => {
    while (!("mode" in Object(kernel.call({ name: "stat", path: "b2" }))));
    kernel.call(mkdir("done"));
  };
  expect(order([spin, inTurn("b")])).toMatch(/b1 b2 b2 done$/);
});

test("calls on the thread pool finish in order, unless one is delayed", () => {
  expect(order([chains])).toBe("a1 b1 a2 b2");
  expect(order([chains], { a1: { delayEffect: 100 } })).toBe("b1 b2 a1 a2");
});

test("in a serial order each chain of calls ends before the next begins", () => {
  const serially = (choices: number[]) => order([chains], {}, new SerialOrder({ choices, gatherUs: 0 }));
  expect([serially([]), serially([1])]).toEqual(["a1 a2 b1 b2", "b1 b2 a1 a2"]);
});

test("time never goes back", () => {
  const { scheduler } = new Scripted().sim;
  scheduler.advanceTimeTo(10);
  expect(() => scheduler.advanceTimeTo(9)).toThrow(EngineBug);
});
