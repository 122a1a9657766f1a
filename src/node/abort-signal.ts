/** `AbortSignal.timeout` over the simulated timers, and an `AbortSignal.any` that lets go of dead processes. */
import { getEventListeners } from "node:events";
import type { FuelCounter } from "../sim/kernel";
import { invalidType, withCode } from "./errors";
import type { Scope } from "./scope";
import { createTimers } from "./timers";

const MAX_SIGNAL_DELAY_MS = 2 ** 32 - 1;
const hostAny = AbortSignal.any;

/**
 * What `AbortSignal.any` made, by the fuel counter of its process. Node holds such a signal for as long as it has a listener, and
 * so the listener's whole process. A dead process removes none: a later process does.
 */
const combined = new Map<FuelCounter, AbortSignal[]>();

function releaseAbandoned(): void {
  for (const [fuelCounter, signals] of combined) {
    if (fuelCounter.fuel >= 0) continue;
    combined.delete(fuelCounter);
    for (const signal of signals) {
      for (const listener of getEventListeners(signal, "abort") as (() => void)[]) {
        for (const capture of [false, true]) signal.removeEventListener("abort", listener, { capture });
      }
    }
  }
}

function remember(fuelCounter: FuelCounter, signal: AbortSignal): AbortSignal {
  if (!combined.has(fuelCounter)) {
    releaseAbandoned();
    combined.set(fuelCounter, []);
  }
  combined.get(fuelCounter)?.push(signal);
  return signal;
}

/** The class stays the host's, so that signals from Node's own modules are instances of it. */
export function createAbortSignal(scope: Scope): typeof AbortSignal {
  scope.realm.localize(AbortSignal, "timeout", function timeout(delay: unknown): AbortSignal {
    if (typeof delay !== "number") throw invalidType("delay", "of type number", delay);
    if (!Number.isInteger(delay) || delay < 0 || delay > MAX_SIGNAL_DELAY_MS) {
      throw withCode(new RangeError(`The value of "delay" is out of range. Received ${delay}`), "ERR_OUT_OF_RANGE");
    }
    const controller = new AbortController();
    const expire = (): void =>
      controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    scope.get(createTimers).setTimeout(expire, delay).unref();
    return controller.signal;
  });
  scope.realm.localize(AbortSignal, "any", function any(signals: AbortSignal[]): AbortSignal {
    return remember(scope.kernel.fuelCounter, hostAny(signals));
  });
  return AbortSignal;
}
