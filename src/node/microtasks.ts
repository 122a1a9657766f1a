/** Ticks and microtasks stay on the host's queues, which drain before any other process runs. A dead process's are dropped. */
import { DEAD } from "../sim/kernel";
import { requireFunction } from "./errors";
import type { Callback } from "./callback";
import type { Scope } from "./scope";

function run(scope: Scope, callback: Callback, args: unknown[]): void {
  if (scope.kernel.fuelCounter.fuel < 0) return;
  try {
    callback(...args);
  } catch (error) {
    try {
      if (error !== DEAD) scope.lifecycle.uncaught(error, "uncaughtException");
    } catch (fatal) {
      // There is no more of the process's stack to unwind.
      if (fatal !== DEAD) throw fatal;
    }
  }
}

export function createNextTick(scope: Scope): (callback: Callback, ...args: unknown[]) => void {
  return function nextTick(callback, ...args) {
    requireFunction(callback);
    process.nextTick(run, scope, callback, args);
  };
}

export function createQueueMicrotask(scope: Scope): (callback: Callback) => void {
  return (callback) => {
    requireFunction(callback);
    queueMicrotask(() => run(scope, callback, []));
  };
}
