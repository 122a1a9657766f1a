import { fakeProcess } from "../testing/fake-process";

const error = new Error("boom");
const fail = () => {
  throw error;
};

test("exit runs the handlers once, and they may change the code", () => {
  const { global, endingOf } = fakeProcess();
  const handler = jest.fn(() => global.process.exit(258));
  global.process.on("exit", handler);
  expect(endingOf(() => global.process.exit("3"))).toEqual({ exit: 2 });
  expect(handler.mock.calls).toEqual([[3]]);
});

test("exit goes through a replaced emit and reallyExit", () => {
  const { process } = fakeProcess().global;
  Object.assign(process, { emit: jest.fn(), reallyExit: jest.fn() }).exit(4);
  expect(process.emit).toHaveBeenCalledWith("exit", 4);
  expect(process.reallyExit).toHaveBeenCalledWith(4);
});

test("a drained process emits beforeExit and exit with its exit code", () => {
  const { global, runtime } = fakeProcess();
  const handler = jest.fn();
  global.process.on("beforeExit", handler).on("exit", handler).exitCode = 5;
  runtime.beforeExit();
  expect(runtime.finish()).toBe(5);
  expect(handler.mock.calls).toEqual([[5], [5]]);
});

test("an error in a tick runs the exit handlers, then crashes the process", async () => {
  const { global, state, drain } = fakeProcess();
  const handler = jest.fn();
  global.process.on("exit", handler).nextTick(fail);
  await drain();
  expect(handler.mock.calls).toEqual([[1]]);
  expect(state.ending).toEqual({ crash: error });
});

test("an uncaughtException handler that throws crashes the process with no exit event", () => {
  const { global, runtime, endingOf } = fakeProcess();
  const handler = jest.fn();
  global.process.on("exit", handler).on("uncaughtException", fail);
  expect(endingOf(() => runtime.uncaught("first", "uncaughtException"))).toEqual({ crash: error });
  expect(handler).not.toHaveBeenCalled();
});

test("a signal ends the process without exit handlers, unless it is caught or harmless", () => {
  const { global, runtime, endingOf } = fakeProcess();
  const handler = jest.fn();
  global.process.once("SIGTERM", handler).on("exit", handler);
  expect(endingOf(() => runtime.signal("SIGCHLD"))).toBeUndefined();
  expect(endingOf(() => runtime.signal("SIGTERM"))).toBeUndefined();
  expect(endingOf(() => runtime.signal("SIGTERM"))).toEqual({ exit: "SIGTERM" });
  expect(handler.mock.calls).toEqual([["SIGTERM", 15]]);
});

test("kill reports a missing process, and does not return from a fatal signal to itself", () => {
  const { global, endingOf } = fakeProcess();
  const { kill, pid } = global.process;
  expect(() => kill(pid + 1, 0)).toThrow(expect.objectContaining({ code: "ESRCH", errno: -3, syscall: "kill" }));
  expect(endingOf(() => kill(pid, 2))).toEqual({ exit: "SIGINT" });
});
