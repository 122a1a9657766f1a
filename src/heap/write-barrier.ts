/**
 * Tells a checkpoint which of its objects are about to change. Loaded code calls `written` before each assignment to a
 * property and each `delete`. The builtins that change an ordinary object are replaced, once for the thread, by ones that call it.
 */
import { active } from "./recording";

export interface Watcher {
  willChange(): void;
  /** For a weak collection, whose entries cannot be listed. */
  willChangeEntry(key: object): void;
}

type Builtin = (this: unknown, ...args: unknown[]) => unknown;

const watchers = new WeakMap<object, Watcher>();
const forGood = new WeakSet<object>();
const { add: addEntry } = WeakSet.prototype;
const { set: setEntry, delete: deleteEntry } = WeakMap.prototype;
let watching = false;
/** Writes come in runs on one object, so this saves most lookups. */
let latest: unknown;

/** Set while a thread that shares memory runs. It hears of each typed array that is about to be assigned to. */
export const sharedWrites: { before: ((array: ArrayBufferView) => void) | undefined } = { before: undefined };

export function written<T>(object: T): T {
  if (sharedWrites.before !== undefined && ArrayBuffer.isView(object)) sharedWrites.before(object);
  if (watching && object !== latest) {
    latest = object;
    watchers.get(object as object)?.willChange();
  }
  return object;
}

export function watch(object: object, watcher: Watcher): void {
  watching = true;
  if (!isWatchedForGood(object)) setEntry.call(watchers, object, watcher);
}

export const unwatch = (object: object): void => void (isWatchedForGood(object) || deleteEntry.call(watchers, object));

export const isWatchedForGood = (object: object): boolean => forGood.has(object);

/** For an object that all processes share, and so no checkpoint restores. False if it is watched so already. */
export function watchForGood(object: object, willChange: () => void): boolean {
  if (isWatchedForGood(object)) return false;
  watch(object, { willChange, willChangeEntry(): void {} });
  addEntry.call(forGood, object);
  return true;
}

/** Makes the next write to any object count as its first. */
export function rearm(): void {
  latest = undefined;
}

function replace(owner: object, name: string, wrap: (host: Builtin) => Builtin): void {
  const host = Reflect.get(owner, name) as Builtin;
  const value = Object.defineProperties(wrap(host), { name: { value: host.name }, length: { value: host.length } });
  Object.defineProperty(owner, name, { value });
}

/** Methods, since those cannot be called with `new` and have no `prototype`, like the builtins. */
const WRAPPERS = {
  argument: (host: Builtin) =>
    ({
      method(this: unknown, ...args: unknown[]): unknown {
        written(args[0]);
        return host(...args);
      },
    }).method,
  receiver: (host: Builtin) =>
    ({
      method(this: unknown, ...args: unknown[]): unknown {
        return host.apply(written(this), args);
      },
    }).method,
  set: (host: Builtin) =>
    ({
      method(this: unknown, ...args: unknown[]): unknown {
        written(args[args.length > 3 ? 3 : 0]);
        return host(...args);
      },
    }).method,
  entry: (host: Builtin) =>
    ({
      method(this: unknown, key: unknown, value: unknown): unknown {
        watchers.get(this as object)?.willChangeEntry(key as object);
        active.recording?.holds(this as object, key, value);
        return host.call(this, key, value);
      },
    }).method,
  bind: (host: Builtin) =>
    ({
      method(this: unknown, ...args: unknown[]): unknown {
        const bound = host.apply(this, args);
        active.recording?.holds(bound as object, this, ...args);
        return bound;
      },
    }).method,
};

const REPLACED: readonly (readonly [owner: object, names: string, wrap: (host: Builtin) => Builtin])[] = [
  [Object, "assign setPrototypeOf freeze seal preventExtensions", WRAPPERS.argument],
  [Reflect, "defineProperty deleteProperty setPrototypeOf preventExtensions", WRAPPERS.argument],
  [Reflect, "set", WRAPPERS.set],
  [Object.prototype, "__defineGetter__ __defineSetter__", WRAPPERS.receiver],
  [WeakMap.prototype, "set delete", WRAPPERS.entry],
  [WeakSet.prototype, "add delete", WRAPPERS.entry],
  [Function.prototype, "bind", WRAPPERS.bind],
];

let installed = false;

/** `Object.defineProperty` is not among them: each process has its own, which calls `written`. */
export function installWriteBarrier(): void {
  if (installed) return;
  installed = true;
  for (const [owner, names, wrap] of REPLACED) for (const name of names.split(" ")) replace(owner, name, wrap);
}
