export interface CircuitBreakerOptions<Request, Result> {
  /** Answers a call that failed, timed out or was not made. Default: `error` is thrown to the caller. */
  fallback?: (error: unknown, request: Request) => Result | PromiseLike<Result>;
  /** Failures or timeouts in a row that open the circuit. Default: 3. */
  threshold?: number;
  /** How long a call may take before it counts as a failure. Default: 10 seconds. */
  timeoutMs?: number;
  /** How long the circuit stays open before a probe. Default: 30 seconds. */
  coolDownMs?: number;
  /** Hears of each change of state, and must not throw. Default: nobody does. */
  log?: (message: string) => void;
}

/** Node fires a longer timer after 1 ms. */
const MAX_TIMER_MS = 2 ** 31 - 1;

function whole(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 1 && value <= MAX_TIMER_MS) return value;
  throw new RangeError(`${name} is ${String(value)}. Make it a whole number from 1 to ${MAX_TIMER_MS}.`);
}

function callable<Callback>(name: string, value: Callback): Callback {
  if (typeof value === "function") return value;
  throw new TypeError(`${name} is no function. Give one, or leave it out.`);
}

export function withDefaults<Request, Result>({
  fallback = (error) => Promise.reject(error),
  threshold = 3,
  timeoutMs = 10_000,
  coolDownMs = 30_000,
  log = () => undefined,
  ...others
}: CircuitBreakerOptions<Request, Result>): Required<CircuitBreakerOptions<Request, Result>> {
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw new TypeError(
      `There is no option ${unknown}. The options are fallback, threshold, timeoutMs, coolDownMs and log.`,
    );
  }
  return {
    fallback: callable("fallback", fallback),
    threshold: whole("threshold", threshold),
    timeoutMs: whole("timeoutMs", timeoutMs),
    coolDownMs: whole("coolDownMs", coolDownMs),
    log: callable("log", log),
  };
}
