/** `node:timers/promises`, over the simulated timers. */
import { abortError, invalidType } from "./errors";
import type { Members, Scope } from "./scope";
import { createTimers, type Immediate, type Timeout } from "./timers";

interface Options {
  signal?: AbortSignal;
  ref?: boolean;
}

function checkOptions(options: Options, delay?: unknown): void {
  if (delay !== undefined && typeof delay !== "number") throw invalidType("delay", "of type number", delay);
  if (typeof options !== "object" || options === null) throw invalidType("options", "of type object", options);
  const { signal, ref = true } = options;
  if (signal !== undefined && (typeof signal !== "object" || signal === null || !("aborted" in signal))) {
    throw invalidType("options.signal", "an instance of AbortSignal", signal);
  }
  if (typeof ref !== "boolean") throw invalidType("options.ref", "of type boolean", ref);
  if (signal?.aborted) throw abortError(signal);
}

function waitFor<T>(
  start: (fire: () => void) => Timeout | Immediate,
  value: T,
  options: Options,
  delay?: unknown,
): Promise<T> {
  return new Promise((resolve, reject) => {
    checkOptions(options, delay);
    const { signal } = options;
    const timer = start(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    });
    function abort(): void {
      timer[Symbol.dispose]();
      reject(abortError(signal as AbortSignal));
    }
    if (options.ref === false) timer.unref();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

export function createTimerPromises(scope: Scope): Members {
  const timers = scope.get(createTimers);

  function setTimeout(delay?: number, value?: unknown, options: Options = {}): Promise<unknown> {
    return waitFor((fire) => timers.setTimeout(fire, delay), value, options, delay);
  }

  function setImmediate(value?: unknown, options: Options = {}): Promise<unknown> {
    return waitFor((fire) => timers.setImmediate(fire), value, options);
  }

  async function* setInterval(delay?: number, value?: unknown, options: Options = {}): AsyncGenerator<unknown> {
    checkOptions(options, delay);
    const { signal } = options;
    let owed = 0;
    let wake = (): void => {};
    const interval = timers.setInterval(() => {
      owed++;
      wake();
    }, delay);
    function abort(): void {
      interval.close();
      wake();
    }
    if (options.ref === false) interval.unref();
    signal?.addEventListener("abort", abort, { once: true });
    try {
      while (!signal?.aborted) {
        if (owed === 0) await new Promise<void>((resolve) => (wake = resolve));
        for (; owed > 0; owed--) yield value;
      }
      throw abortError(signal);
    } finally {
      interval.close();
      signal?.removeEventListener("abort", abort);
    }
  }

  const scheduler = {
    wait: (delay?: number, options?: Options) => setTimeout(delay, undefined, options),
    yield: () => setImmediate(),
  };
  return { setTimeout, setImmediate, setInterval, scheduler };
}
