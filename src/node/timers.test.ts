import { EPOCH_MS } from "../types/machine";
import { fakeProcess } from "./testing/fake-process";

test("a day-long timer fires at once, a day later on every clock", async () => {
  const { global, builtin, drain } = fakeProcess();
  const day = 86_400_000;
  const fired = jest.fn();
  global.setTimeout(fired, day, "argument");
  await drain();
  expect(fired.mock.calls).toEqual([["argument"]]);
  expect([global.Date.now(), +new global.Date()]).toEqual([EPOCH_MS + day, EPOCH_MS + day]);
  expect([global.performance.now(), global.process.uptime(), builtin("os").uptime()]).toEqual([day, 86_400, 86_400]);
  expect(global.process.hrtime([0, 1])).toEqual([86_399, 999_999_999]);
  expect(new global.Intl.DateTimeFormat("en-US", { timeZone: "UTC" }).format()).toBe("1/6/2026");
});

test.each([0, -1, NaN, Infinity, 2 ** 31, "soon"])("a delay of %p is one millisecond", async (delay) => {
  const { global, state, drain } = fakeProcess();
  global.setTimeout(() => {}, delay);
  await drain();
  expect(state.now).toBe(1);
});

test("an unreferenced interval stays so, and fires while something else keeps the process alive", async () => {
  const { global, drain } = fakeProcess();
  const tick = jest.fn();
  global.setInterval(tick, 10).unref();
  global.setTimeout(() => {}, 35);
  await drain();
  expect(tick).toHaveBeenCalledTimes(3);
});

test("an interval goes on after its callback throws", async () => {
  const { global, drain } = fakeProcess();
  const interval = global.setInterval(() => {
    if (global.performance.now() === 10) throw new Error("once");
    global.clearInterval(interval);
  }, 10);
  await expect(drain()).rejects.toThrow("once");
  await drain();
  expect(global.performance.now()).toBe(20);
});

test("refresh postpones a timeout, but never revives a cleared one", async () => {
  const { global, state, drain } = fakeProcess();
  const fired: number[] = [];
  const timeout = global.setTimeout(() => fired.push(state.now), 10);
  global.setTimeout(() => timeout.refresh(), 6);
  await drain();
  timeout.close().refresh();
  await drain();
  expect(fired).toEqual([16]);
});

test("Atomics.wait sleeps on the virtual clock", () => {
  const { global, state } = fakeProcess();
  expect(global.Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3_600_000)).toBe("timed-out");
  expect(state.now).toBe(3_600_000);
});

test("a dead process's ticks and microtasks never run", async () => {
  const { global, kernel, drain } = fakeProcess();
  const callback = jest.fn();
  global.process.nextTick(callback);
  global.queueMicrotask(callback);
  kernel.fuelCounter.fuel = -1;
  await drain();
  expect(callback).not.toHaveBeenCalled();
});
