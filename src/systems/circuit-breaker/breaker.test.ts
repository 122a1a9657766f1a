import { CircuitBreaker } from ".";

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const down = new Error("down");
const failing = () => Promise.reject(down);

test("without a fallback, the caller gets the service's own error, and then ECIRCUITOPEN", async () => {
  const breaker = new CircuitBreaker(failing, { threshold: 1 });
  await expect(breaker.call(0)).rejects.toBe(down);
  await expect(breaker.call(0)).rejects.toMatchObject({ code: "ECIRCUITOPEN" });
});

test("the fallback gets the request, and a throw of its own is no second failure", async () => {
  const fallback = jest.fn(() => Promise.reject(new Error("no cache")));
  const breaker = new CircuitBreaker(failing, { threshold: 2, fallback });
  await expect(breaker.call("prices")).rejects.toThrow("no cache");
  expect(fallback.mock.calls).toEqual([[down, "prices"]]);
  expect(breaker.state).toBe("closed");
});

test("the probe goes through at the end of the cool-down, and not a millisecond sooner", async () => {
  const service = jest.fn(failing);
  const breaker = new CircuitBreaker(service, { threshold: 1, coolDownMs: 500, fallback: () => undefined });
  await breaker.call(0);
  jest.advanceTimersByTime(499);
  await breaker.call(0);
  expect(service).toHaveBeenCalledTimes(1);
  jest.advanceTimersByTime(1);
  await breaker.call(0);
  expect(service).toHaveBeenCalledTimes(2);
});

test("a service that rejects when it is aborted still counts as one timeout", async () => {
  const service = (_: number, signal: AbortSignal) =>
    new Promise((_resolve, reject) => signal.addEventListener("abort", () => reject(new Error("aborted"))));
  const breaker = new CircuitBreaker(service, { threshold: 2, timeoutMs: 50, fallback: (error) => error });
  const answer = breaker.call(0);
  await jest.advanceTimersByTimeAsync(50);
  expect(await answer).toMatchObject({ code: "ETIMEDOUT" });
  expect(breaker.state).toBe("closed");
});

test("no timer outlives a call, so the breaker keeps no process alive", async () => {
  await new CircuitBreaker(() => "ok").call(0);
  await new CircuitBreaker(failing, { threshold: 1, fallback: () => undefined }).call(0);
  expect(jest.getTimerCount()).toBe(0);
});

test.each([
  ["threshold", 0],
  ["timeoutMs", Infinity],
  ["coolDownMs", NaN],
  ["threshold", 1.5],
  ["timeoutMs", 2 ** 31],
])("%s: %d is refused at once", (option, value) => {
  expect(() => new CircuitBreaker(failing, { [option]: value })).toThrow(
    `${option} is ${value}. Make it a whole number from 1 to 2147483647.`,
  );
});

test.each([
  [
    { cooldownMs: 5 },
    "There is no option cooldownMs. The options are fallback, threshold, timeoutMs, coolDownMs and log.",
  ],
  [{ fallback: [] }, "fallback is no function. Give one, or leave it out."],
  [{ log: null }, "log is no function. Give one, or leave it out."],
])("%j is refused at once, and not when the service first fails", (options, message) => {
  expect(() => new CircuitBreaker(failing, options as any)).toThrow(new TypeError(message));
});

test.each([1, 2 ** 31 - 1])("each number may be %d", async (value) => {
  const breaker = new CircuitBreaker(failing, { threshold: value, timeoutMs: value, coolDownMs: value });
  await expect(breaker.call(0)).rejects.toBe(down);
});

test("the log says when it is a probe that has opened the circuit", async () => {
  const log = jest.fn();
  const breaker = new CircuitBreaker(failing, { threshold: 1, coolDownMs: 100, log, fallback: () => undefined });
  await breaker.call(0);
  jest.advanceTimersByTime(100);
  await breaker.call(0);
  expect(log).toHaveBeenLastCalledWith(expect.stringMatching(/open: .*probe/));
});
