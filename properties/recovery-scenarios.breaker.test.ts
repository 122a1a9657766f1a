// The recovery scenarios that concern the circuit breaker, with its default settings.
import { CircuitBreaker } from "../src/systems/circuit-breaker";

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const OPENED = "circuit open: 3 failed in a row";
const REFUSED = "cached (not called: the circuit is open)";

function guarded() {
  const api = jest.fn<Promise<string>, [void, AbortSignal]>(() => Promise.reject(new Error("503")));
  const log: string[] = [];
  const breaker = new CircuitBreaker(api, {
    fallback: (error) => `cached (${(error as Error).message})`,
    log: (message) => log.push(message),
  });
  const fail = async (times: number) => {
    for (let call = 0; call < times; call++) expect(await breaker.call()).toBe("cached (503)");
  };
  return { api, log, breaker, fail };
}

test("scenario 10: an API that times out trips the breaker, and callers get the fallback", async () => {
  const { api, log, breaker } = guarded();
  api.mockImplementation(() => new Promise(() => undefined));
  for (let call = 0; call < 3; call++) {
    const answer = breaker.call();
    await jest.advanceTimersByTimeAsync(10_000);
    expect(await answer).toBe("cached (no answer within 10000 ms)");
  }
  expect(breaker.state).toBe("open");
  expect(log).toEqual([OPENED]);
  expect(await breaker.call()).toBe(REFUSED);
  expect(api.mock.calls.map(([, signal]) => signal.aborted)).toEqual([true, true, true]);
});

test("scenario 11: three failures in a row open the breaker", async () => {
  const { api, log, breaker, fail } = guarded();
  await fail(2);
  expect({ state: breaker.state, log }).toEqual({ state: "closed", log: [] });
  await fail(1);
  expect({ state: breaker.state, log }).toEqual({ state: "open", log: [OPENED] });
  expect(await breaker.call()).toBe(REFUSED);
  expect(api).toHaveBeenCalledTimes(3);
});

test("scenario 12: a success after failures leaves the breaker closed, with its count at zero", async () => {
  const { api, log, breaker, fail } = guarded();
  await fail(2);
  api.mockResolvedValueOnce("fresh");
  expect(await breaker.call()).toBe("fresh");
  await fail(2);
  expect({ state: breaker.state, log }).toEqual({ state: "closed", log: [] });

  await fail(1);
  jest.advanceTimersByTime(30_000);
  api.mockResolvedValueOnce("fresh");
  expect(await breaker.call()).toBe("fresh");
  await fail(2);
  expect(breaker.state).toBe("closed");
  expect(log).toEqual([OPENED, "circuit half-open: probing", "circuit closed: the probe succeeded"]);
});
