/** Copies of the values that pass between the code under test, the plan and the model, so that none can change another's. */
import { types } from "node:util";
import { BeyondLimits, EngineError } from "../types/errors";
import { NONE } from "../types/lists";

export const MAX_DEPTH_LEVELS = 1000;
const MAX_ITERATED_ITEMS = 1_000_000;

/** `found` says what it was, such as "a function" or "an instance of Store". */
export class NotPlainData extends EngineError {
  constructor(readonly found: string) {
    super(`${found} is not plain data`);
  }
}

/** Assigns as JSON.parse does: "__proto__" is a key like any other. */
export function put(target: object, key: string, value: unknown): void {
  if (key === "__proto__")
    Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  else (target as Record<string, unknown>)[key] = value;
}

function copyView(view: ArrayBufferView): unknown {
  if (Buffer.isBuffer(view)) return Buffer.from(view);
  if (types.isDataView(view)) return structuredClone(view);
  return (view as Uint8Array).slice();
}

const hidesFields = (value: object): boolean =>
  Symbol.toStringTag in value || (typeof value.constructor === "function" && /\.#/.test(String(value.constructor)));

/** A getter of a class with private fields gives data that the copy of its own fields lacks. */
const showsPrivateFields = (value: object): boolean =>
  typeof value.constructor === "function" &&
  /\.#/.test(String(value.constructor)) &&
  Object.values(Object.getOwnPropertyDescriptors(Object.getPrototypeOf(value))).some(({ get }) => get);

/** What a result holds that shows nothing of its contents. */
export type Opaque = "a promise" | "a function" | `an instance of ${string}`;

class Copier {
  /** Most values are one flat object, which needs no table. */
  private root: object | undefined;
  private rootCopy: unknown;
  private seen: Map<object, unknown> | undefined;

  private readonly strict: boolean;

  constructor(
    private readonly mode: "plain" | "result" | "expected",
    private readonly onOpaque?: (found: Opaque) => void,
  ) {
    this.strict = mode === "plain";
  }

  copy(value: unknown, depth: number): unknown {
    if (typeof value === "string" || typeof value === "number") return value;
    if (this.strict && (typeof value === "function" || typeof value === "symbol")) {
      throw new NotPlainData(`a ${typeof value}`);
    }
    if (typeof value === "function") return this.opaque("a function", `[function ${value.name}]`);
    if (typeof value !== "object" || value === null) return value;
    if (depth > MAX_DEPTH_LEVELS) {
      throw new BeyondLimits(`a value is nested more than ${MAX_DEPTH_LEVELS} levels deep`, "Use flatter data.");
    }
    return (value === this.root ? this.rootCopy : this.seen?.get(value)) ?? this.copyObject(value, depth + 1);
  }

  private copyObject(value: object, depth: number): unknown {
    const prototype: unknown = Object.getPrototypeOf(value);
    if (Array.isArray(value)) {
      if (prototype !== Array.prototype) this.requireClass(value, "Array");
      const array = this.remember(value, NONE.concat(value as never[]) as unknown[]);
      for (let index = 0; index < array.length; index++) {
        if (!isPrimitive(array[index])) array[index] = this.copy(array[index], depth);
      }
      return array;
    }
    if (prototype === Object.prototype) return this.copyFields(value, {}, depth);
    if (prototype === null) return this.copyFields(value, Object.create(null) as object, depth);
    if (value instanceof Map) {
      this.requireClass(value, "Map");
      const map = this.remember(value, new Map<unknown, unknown>());
      for (const [key, item] of value) map.set(this.copy(key, depth), this.copy(item, depth));
      return map;
    }
    if (value instanceof Set) {
      this.requireClass(value, "Set");
      const set = this.remember(value, new Set<unknown>());
      for (const item of value) set.add(this.copy(item, depth));
      return set;
    }
    if (types.isDate(value)) return this.remember(value, new Date(value.getTime()));
    if (ArrayBuffer.isView(value)) return this.remember(value, copyView(value));
    if (types.isArrayBuffer(value) || types.isRegExp(value) || types.isBoxedPrimitive(value)) {
      return this.remember(value, structuredClone(value));
    }
    return this.copyInstance(value, depth);
  }

  /** A subclass would lose its methods. Classes go by name, since a literal from another realm is plain too. */
  private requireClass(value: object, plain: string): void {
    const name = (value.constructor as { name?: string } | undefined)?.name ?? plain;
    if (this.strict && name !== plain) throw new NotPlainData(`an instance of ${name}`);
  }

  private copyInstance(value: object, depth: number): unknown {
    this.requireClass(value, "Object");
    if (value instanceof URL) return value.href;
    if (value instanceof Promise || typeof (value as PromiseLike<unknown>).then === "function")
      return this.opaque("a promise", "[promise]");
    if (!(value instanceof Error) && Object.keys(value).length === 0) {
      if (Symbol.iterator in value) return this.copyItems(value as Iterable<unknown>, depth);
      if (hidesFields(value)) return this.opaque(`an instance of ${value.constructor?.name}`, {});
    }
    if (this.mode === "result" && !(value instanceof Error) && showsPrivateFields(value))
      this.onOpaque?.(`an instance of ${value.constructor.name}`);
    return this.copyFields(value, value instanceof Error ? { name: value.name, message: value.message } : {}, depth);
  }

  /** Such a value would be equal to any other of its kind. */
  private opaque(found: Opaque, placeholder: unknown): unknown {
    if (this.mode !== "result") throw new NotPlainData(found);
    this.onOpaque?.(found);
    return placeholder;
  }

  /** An iterator, or the like of `Headers`, has no fields, and would be equal to any other. */
  private copyItems(items: Iterable<unknown>, depth: number): unknown[] {
    const array = this.remember<unknown[]>(items, []);
    for (const item of items) {
      if (array.push(this.copy(item, depth)) <= MAX_ITERATED_ITEMS) continue;
      throw new BeyondLimits(
        `an iterator gives more than ${MAX_ITERATED_ITEMS} items`,
        "Return a list of its first few.",
      );
    }
    return array;
  }

  private copyFields(value: object, target: object, depth: number): object {
    this.remember(value, target);
    for (const key of Object.keys(value)) {
      const field = (value as Record<string, unknown>)[key];
      put(target, key, isPrimitive(field) ? field : this.copy(field, depth));
    }
    return target;
  }

  private remember<T>(original: object, copy: T): T {
    if (this.root) (this.seen ??= new Map()).set(original, copy);
    else [this.root, this.rootCopy] = [original, copy];
    return copy;
  }
}

const isPrimitive = (value: unknown): boolean =>
  value === null || (typeof value !== "object" && typeof value !== "function" && typeof value !== "symbol");

/** A faithful copy of a state or of arguments. Throws `NotPlainData` where there can be none. */
export function copyPlain<T>(value: T): T {
  try {
    return isPrimitive(value) ? value : (new Copier("plain").copy(value, 0) as T);
  } catch (error) {
    if (error instanceof NotPlainData || error instanceof BeyondLimits) throw error;
    throw new NotPlainData("an object that throws when it is read");
  }
}

/** The structure of a result as it is now. An instance of a class becomes its own enumerable fields. */
export const snapshot = (value: unknown): unknown => (isPrimitive(value) ? value : new Copier("result").copy(value, 0));

/** A `snapshot` that also tells of each part that cannot be compared. */
export const snapshotResult = (value: unknown, onOpaque: (found: Opaque) => void): unknown =>
  isPrimitive(value) ? value : new Copier("result", onOpaque).copy(value, 0);

/** A `snapshot` of what a model expects. Throws `NotPlainData` for an object that shows nothing, and so would match any. */
export const expectation = (value: unknown): unknown =>
  isPrimitive(value) ? value : new Copier("expected").copy(value, 0);
