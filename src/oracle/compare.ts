/** Structural comparison of copied values (see `copy.ts`). Prototypes and the order of keys make no difference. */
import { types } from "node:util";

const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);
export const kindOf = (value: object): string => Object.prototype.toString.call(value);
export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;
const isPlain = (value: object): boolean =>
  Object.getPrototypeOf(value) === Object.prototype || kindOf(value) === "[object Object]";

/** Cycles and shared parts are looked for only once a comparison is this deep or this long, which ordinary data never is. */
const CYCLE_CHECK_LEVELS = 32;
const CYCLE_CHECK_OBJECTS = 100_000;

class Comparison {
  /** The pairs that are being compared or were found equal, and the order in which they came. */
  private assumed: { partners: Map<object, Set<object>>; pairs: [object, object][] } | undefined;
  private objects = 0;

  same(a: unknown, b: unknown, depth: number): boolean {
    if (Object.is(a, b)) return true;
    if (!isObject(a) || !isObject(b)) return false;
    const wary = this.assumed || depth > CYCLE_CHECK_LEVELS || ++this.objects > CYCLE_CHECK_OBJECTS;
    if (wary && this.isAssumed(a, b)) return true;
    if (Array.isArray(a)) return Array.isArray(b) && this.sameItems(a, b, depth + 1);
    if (isPlain(a)) return isPlain(b) && this.sameFields(a, b, depth + 1);
    if (kindOf(a) !== kindOf(b)) return false;
    if (a instanceof Map || a instanceof Set) return this.sameEntries(a, b as unknown as typeof a, depth + 1);
    if (ArrayBuffer.isView(a)) return bytesOf(a).equals(bytesOf(b as unknown as ArrayBufferView));
    return leafKey(a) === leafKey(b);
  }

  private sameFields(a: Record<string, unknown>, b: Record<string, unknown>, depth: number): boolean {
    const keys = Object.keys(a);
    if (keys.length !== Object.keys(b).length) return false;
    for (const key of keys) if (!Object.hasOwn(b, key) || !this.same(a[key], b[key], depth)) return false;
    return true;
  }

  private sameItems(a: unknown[], b: unknown[], depth: number): boolean {
    if (a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!this.same(a[index], b[index], depth)) return false;
    return true;
  }

  private sameEntries<C extends Map<unknown, unknown> | Set<unknown>>(a: C, b: C, depth: number): boolean {
    if (a.size !== b.size) return false;
    const unmatched = [...b.entries()].filter(([key]) => isObject(key));
    for (const [key, value] of a.entries()) {
      if (isObject(key)) {
        const index = unmatched.findIndex((entry) => this.tryPairing([key, value], entry, depth));
        if (index < 0) return false;
        unmatched.splice(index, 1);
      } else if (!b.has(key) || (b instanceof Map && !this.same(value, b.get(key), depth))) return false;
    }
    return true;
  }

  /** The comparison goes on after a wrong pairing, so what was assumed for its sake is taken back. */
  private tryPairing(a: unknown[], b: unknown[], depth: number): boolean {
    const before = this.assumed?.pairs.length ?? 0;
    if (this.sameItems(a, b, depth)) return true;
    for (const [left, right] of this.assumed?.pairs.splice(before) ?? [])
      this.assumed?.partners.get(left)?.delete(right);
    return false;
  }

  private isAssumed(a: object, b: object): boolean {
    const { partners, pairs } = (this.assumed ??= { partners: new Map<object, Set<object>>(), pairs: [] });
    const known = partners.get(a) ?? new Set();
    if (known.has(b)) return true;
    partners.set(a, known.add(b));
    pairs.push([a, b]);
    return false;
  }
}

export const same = (a: unknown, b: unknown): boolean => Object.is(a, b) || new Comparison().same(a, b, 0);

function leafKey(value: object): string {
  if (ArrayBuffer.isView(value)) return bytesOf(value).toString("base64");
  if (types.isArrayBuffer(value)) return Buffer.from(value).toString("base64");
  return keyOf(types.isRegExp(value) ? String(value) : value.valueOf() === value ? undefined : value.valueOf());
}

/** Equal only for values that no model can tell apart: the order of keys and shared references count. */
export function keyOf(value: unknown, seen = new Map<object, number>()): string {
  if (typeof value === "string") return `${value.length}"${value}`;
  if (typeof value === "bigint") return `${value}n`;
  if (!isObject(value)) return Object.is(value, -0) ? "-0" : String(value);
  if (seen.has(value)) return `#${seen.get(value)}`;
  seen.set(value, seen.size);
  let parts = "";
  if (Array.isArray(value) || value instanceof Set) {
    for (const item of value) parts += `${keyOf(item, seen)},`;
    return `${value instanceof Set ? "Set" : ""}[${parts}]`;
  }
  if (value instanceof Map) {
    for (const [key, item] of value) parts += `${keyOf(key, seen)}=${keyOf(item, seen)},`;
    return `Map(${parts})`;
  }
  if (!isPlain(value)) return `${kindOf(value)}${leafKey(value)}`;
  for (const key of Object.keys(value)) parts += `${key.length}"${key}${keyOf(value[key], seen)},`;
  return `{${parts}}`;
}

export function fieldsOf(value: object): Map<unknown, unknown> {
  return value instanceof Map || value instanceof Set ? new Map(value.entries()) : new Map(Object.entries(value));
}

const MAX_PATH_KEYS = 20;

/** The path of the first place at which two values differ, and what each holds there. */
export function firstDifference(
  expected: unknown,
  actual: unknown,
): { path: string; expected: unknown; actual: unknown } {
  let path = "";
  for (let level = 0; level < MAX_PATH_KEYS; level++) {
    if (!isObject(expected) || !isObject(actual) || kindOf(expected) !== kindOf(actual) || expected instanceof Set)
      break;
    const [left, right] = [fieldsOf(expected), fieldsOf(actual)];
    const key = [...left.keys(), ...right.keys()].find((name) => !same(left.get(name), right.get(name)));
    if (key === undefined) break;
    path += Array.isArray(expected) ? `[${String(key)}]` : `.${String(key)}`;
    [expected, actual] = [left.get(key), right.get(key)];
  }
  return { path, expected, actual };
}
