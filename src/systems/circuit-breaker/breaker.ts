import { withDefaults } from "./options";
import type { CircuitBreakerOptions } from "./options";

/** `half-open` lasts while the one probe is under way. */
export type CircuitState = "closed" | "open" | "half-open";

const coded = (code: string, message: string): Error => Object.assign(new Error(message), { code });

/**
 * Stops calling a service that keeps failing, and tries it again, once, after a cool-down.
 *
 * @example
 * const breaker = new CircuitBreaker((url: string, signal) => fetch(url, { signal }));
 * const response = await breaker.call("http://localhost:8080/prices");
 */
export class CircuitBreaker<Request, Result> {
  private readonly options: Required<CircuitBreakerOptions<Request, Result>>;
  /** Replaced at each change of state. A call's result counts only in the period in which the call began. */
  private period: { state: CircuitState; since: number; failures: number } = { state: "closed", since: 0, failures: 0 };

  /** `signal` is aborted when the call times out. */
  constructor(
    private readonly service: (request: Request, signal: AbortSignal) => Result | PromiseLike<Result>,
    options: CircuitBreakerOptions<Request, Result> = {},
  ) {
    this.options = withDefaults(options);
  }

  get state(): CircuitState {
    return this.period.state;
  }

  /** Gives the service's answer, or else the fallback's: to its error, to `ETIMEDOUT` or to `ECIRCUITOPEN`. */
  async call(request: Request): Promise<Result> {
    const { fallback } = this.options;
    if (!this.admit()) return fallback(coded("ECIRCUITOPEN", `not called: the circuit is ${this.state}`), request);
    const { period } = this;
    let result: Result;
    try {
      result = await this.attempt(request);
    } catch (error) {
      if (period === this.period) this.failed();
      return fallback(error, request);
    }
    if (period === this.period) this.succeeded();
    return result;
  }

  private admit(): boolean {
    if (this.state !== "open") return this.state === "closed";
    // The wall clock can be set back or forward; this one cannot.
    if (performance.now() - this.period.since < this.options.coolDownMs) return false;
    this.enter("half-open", "probing");
    return true;
  }

  private async attempt(request: Request): Promise<Result> {
    const { timeoutMs } = this.options;
    const controller = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<never>((_, reject) => {
      timer = setTimeout(() => {
        const error = coded("ETIMEDOUT", `no answer within ${timeoutMs} ms`);
        reject(error);
        controller.abort(error);
      }, timeoutMs);
    });
    try {
      return await Promise.race([timeout, this.service(request, controller.signal)]);
    } finally {
      clearTimeout(timer);
    }
  }

  private succeeded(): void {
    if (this.state === "closed") this.period.failures = 0;
    else this.enter("closed", "the probe succeeded");
  }

  private failed(): void {
    const { threshold } = this.options;
    if (this.state === "half-open") this.enter("open", "the probe failed");
    else if (++this.period.failures >= threshold) this.enter("open", `${threshold} failed in a row`);
  }

  private enter(state: CircuitState, reason: string): void {
    this.period = { state, since: performance.now(), failures: 0 };
    this.options.log(`circuit ${state}: ${reason}`);
  }
}
