/**
 * Timers on the virtual clock. Each callback runs in a task of its own, never early, and never after its process died.
 */
import { promisify } from "node:util";
import { restorable } from "../heap/recording";
import type { Kernel, Timer } from "../sim/kernel";
import { setMember } from "../types/members";
import { requireFunction } from "./errors";
import type { Callback } from "./callback";
import { emitWarning, warnOnce } from "./process/warnings";
import type { Scope } from "./scope";
import { NODE_MAJOR } from "./version";
import { guardClass } from "./shared-classes";

/** Node turns a longer delay into 1 ms. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Only a timeout that was turned into a number gets an id. */
interface TimeoutIds {
  last: number;
  readonly active: Map<string, Timeout>;
}

export class Timeout {
  readonly #kernel: Kernel;
  readonly #ids: TimeoutIds;
  #timer: Timer | undefined;
  #referenced = true;
  #id: number | undefined;

  // Node's own fields, which packages read.
  _idleTimeout: number;
  _onTimeout: Callback | null;
  _timerArgs: unknown[];
  _repeat: number | null;
  _destroyed = false;

  constructor(kernel: Kernel, ids: TimeoutIds, callback: Callback, delayMs: number, args: unknown[], repeat: boolean) {
    this.#kernel = kernel;
    this.#ids = ids;
    this._idleTimeout = delayMs;
    this._onTimeout = callback;
    this._timerArgs = args;
    this._repeat = repeat ? delayMs : null;
    this.refresh();
  }

  #fire(): void {
    this.#timer = undefined;
    try {
      if (this._onTimeout) Reflect.apply(this._onTimeout, this, this._timerArgs);
    } finally {
      // The callback may have refreshed it.
      if (this.#timer === undefined) {
        if (this._repeat === null || this._idleTimeout === -1) this.#retire();
        else this.refresh();
      }
    }
  }

  #retire(): void {
    this._destroyed = true;
    if (this.#id !== undefined) this.#ids.active.delete(String(this.#id));
  }

  #setReferenced(referenced: boolean): this {
    this.#referenced = referenced;
    if (this.#timer !== undefined) this.#timer.referenced = referenced;
    return this;
  }

  refresh(): this {
    if (this._onTimeout === null) return this;
    this.#timer?.cancel();
    this._destroyed = false;
    this.#timer = this.#kernel.setTimer(Math.trunc(this._idleTimeout), () => this.#fire());
    return this.#referenced ? this : this.unref();
  }

  ref(): this {
    return this.#setReferenced(true);
  }

  unref(): this {
    return this.#setReferenced(false);
  }

  hasRef(): boolean {
    return this.#referenced;
  }

  close(): this {
    this.#timer?.cancel();
    this.#timer = undefined;
    this._onTimeout = null;
    this._idleTimeout = -1;
    this.#retire();
    return this;
  }

  [Symbol.toPrimitive](): number {
    this.#id ??= ++this.#ids.last;
    if (!this._destroyed) this.#ids.active.set(String(this.#id), this);
    return this.#id;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
guardClass(Timeout);

export class Immediate {
  #timer: Timer | undefined;

  constructor(kernel: Kernel, callback: Callback, args: unknown[]) {
    this.#timer = kernel.setImmediate(() => {
      this.#timer = undefined;
      Reflect.apply(callback, this, args);
    });
  }

  ref(): this {
    if (this.#timer !== undefined) this.#timer.referenced = true;
    return this;
  }

  unref(): this {
    if (this.#timer !== undefined) this.#timer.referenced = false;
    return this;
  }

  hasRef(): boolean {
    return this.#timer?.referenced ?? false;
  }

  [Symbol.dispose](): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }
}
guardClass(Immediate);

export interface Timers {
  setTimeout(callback: Callback, delay?: unknown, ...args: unknown[]): Timeout;
  setInterval(callback: Callback, delay?: unknown, ...args: unknown[]): Timeout;
  setImmediate(callback: Callback, ...args: unknown[]): Immediate;
  clearTimeout(timeout: unknown): void;
  clearInterval(timeout: unknown): void;
  clearImmediate(immediate: unknown): void;
}

function toDelayMs(scope: Scope, delay: unknown = 1): number {
  const ms = (delay as number) * 1;
  if (ms >= 1 && ms <= MAX_DELAY_MS) return ms;
  const complaint = (problem: string): string => `${ms} ${problem}.\nTimeout duration was set to 1.`;
  if (ms > MAX_DELAY_MS)
    emitWarning(scope, complaint("does not fit into a 32-bit signed integer"), "TimeoutOverflowWarning");
  else if (NODE_MAJOR >= 24 && ms < 0) warnOnce(scope, "TimeoutNegativeWarning", complaint("is a negative number"));
  else if (NODE_MAJOR >= 24 && Number.isNaN(ms)) warnOnce(scope, "TimeoutNaNWarning", complaint("is not a number"));
  return 1;
}

export function createTimers(scope: Scope): Timers {
  const { kernel } = scope;
  const ids: TimeoutIds = restorable({ last: 0, active: new Map() });

  function start(callback: unknown, delay: unknown, args: unknown[], repeat: boolean): Timeout {
    requireFunction(callback);
    return new Timeout(kernel, ids, callback, toDelayMs(scope, delay), args, repeat);
  }

  function clear(timeout: unknown): void {
    if (timeout instanceof Timeout) timeout.close();
    else if (typeof timeout === "number" || typeof timeout === "string") ids.active.get(String(timeout))?.close();
  }

  const timers: Timers = {
    setTimeout: (callback, delay, ...args) => start(callback, delay, args, false),
    setInterval: (callback, delay, ...args) => start(callback, delay, args, true),
    setImmediate: (callback, ...args) => {
      requireFunction(callback);
      return new Immediate(kernel, callback, args);
    },
    clearTimeout: (timeout) => clear(timeout),
    clearInterval: (timeout) => clear(timeout),
    clearImmediate: (immediate) => {
      if (immediate instanceof Immediate) immediate[Symbol.dispose]();
    },
  };

  const promises = (): Record<"setTimeout" | "setImmediate", Callback> => scope.builtin("timers/promises") as never;
  setMember(timers.setTimeout, promisify.custom, (...args: unknown[]) => promises().setTimeout(...args));
  setMember(timers.setImmediate, promisify.custom, (...args: unknown[]) => promises().setImmediate(...args));
  return timers;
}
