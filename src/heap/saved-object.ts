/** The prototype and the own properties of one object, as they were at a checkpoint. */
import { hasOnlyElements, isLongList } from "./long-list";

type Keyed = Record<PropertyKey, unknown>;

/** Taken before the write barrier replaces them. */
const { defineProperty, deleteProperty, setPrototypeOf, getOwnPropertyDescriptor, ownKeys } = Reflect;

/** A function's `arguments` and `caller` only show the stack. */
function keysOf(object: object): PropertyKey[] {
  const keys = ownKeys(object);
  const isSloppyFunction = typeof object === "function" && keys[2] === "arguments" && keys[3] === "caller";
  return isSloppyFunction ? keys.toSpliced(2, 2) : keys;
}

const isSame = (a: PropertyDescriptor, b: PropertyDescriptor | undefined): boolean =>
  b !== undefined &&
  Object.is(a.value, b.value) &&
  a.get === b.get &&
  a.set === b.set &&
  a.writable === b.writable &&
  a.enumerable === b.enumerable &&
  a.configurable === b.configurable;

/** The writable properties, and how many keys `hasSameValues` should count. */
interface Assignable {
  keys: PropertyKey[];
  values: unknown[];
  count: number;
}

export class SavedObject {
  readonly prototype: object | null;
  readonly keys: readonly PropertyKey[];
  readonly descriptors: readonly PropertyDescriptor[];
  /** It has elements alone, and those are not among `keys`. */
  readonly isLongList: boolean;
  private readonly extensible: boolean;
  private assignable: Assignable | undefined;

  constructor(readonly object: object) {
    this.prototype = Reflect.getPrototypeOf(object);
    this.extensible = Reflect.isExtensible(object);
    this.isLongList = isLongList(object);
    this.keys = this.isLongList ? [] : keysOf(object);
    this.descriptors = this.keys.map((key) => getOwnPropertyDescriptor(object, key) as PropertyDescriptor);
  }

  get isUnchanged(): boolean {
    const { object, keys, descriptors } = this;
    return (
      this.hasSameShape && keys.every((key, at) => isSame(descriptors[at]!, getOwnPropertyDescriptor(object, key)))
    );
  }

  /** A quick test for what plain assignments can do. Anything more takes a builtin, and those pass the write barrier. */
  get hasSameValues(): boolean {
    const { object, prototype } = this;
    const { keys, values, count } = (this.assignable ??= this.listAssignable());
    for (let at = 0; at < keys.length; at++) if (!Object.is((object as Keyed)[keys[at]!], values[at])) return false;
    // Only a dictionary is likely to get a symbol for a key.
    return (prototype === null ? ownKeys(object) : Object.keys(object)).length === count;
  }

  /** Undoes plain assignments without the cost of `restore`. False if that is not enough. */
  restoreValues(): boolean {
    const { keys, values } = (this.assignable ??= this.listAssignable());
    for (let at = 0; at < keys.length; at++) {
      if (Object.is((this.object as Keyed)[keys[at]!], values[at])) continue;
      if (!Object.hasOwn(this.object, keys[at]!)) return false;
      (this.object as Keyed)[keys[at]!] = values[at];
    }
    return this.hasSameValues;
  }

  /** False if the language forbids it, as it does for an object that has since been frozen. */
  restore(): boolean {
    const { object, keys, descriptors } = this;
    if (Reflect.isExtensible(object) !== this.extensible || !setPrototypeOf(object, this.prototype)) return false;
    if (this.isLongList) return hasOnlyElements(object);
    // The order of keys shows, so all that follow the first one out of place are removed.
    const present = keysOf(object);
    let kept = 0;
    let reordered = false;
    const surplus = present.filter((key) => {
      if (!reordered && key === keys[kept]) return (kept++, false);
      reordered ||= keys.includes(key);
      return true;
    });
    for (const key of surplus.reverse()) deleteProperty(object, key);
    for (const [at, key] of keys.entries()) {
      const saved = descriptors[at]!;
      if (!isSame(saved, getOwnPropertyDescriptor(object, key)) && !defineProperty(object, key, saved)) return false;
    }
    return (surplus.length === 0 && kept === keys.length) || this.hasSameShape;
  }

  private listAssignable(): Assignable {
    const { keys, descriptors, prototype } = this;
    const counted = keys.filter(
      (key, at) => prototype === null || (typeof key === "string" && descriptors[at]!.enumerable),
    );
    return {
      keys: keys.filter((_, at) => descriptors[at]!.writable),
      values: descriptors.filter(({ writable }) => writable).map(({ value }) => value as unknown),
      count: counted.length,
    };
  }

  private get hasSameShape(): boolean {
    const { object, keys } = this;
    if (Reflect.getPrototypeOf(object) !== this.prototype || Reflect.isExtensible(object) !== this.extensible)
      return false;
    if (this.isLongList) return hasOnlyElements(object);
    const present = keysOf(object);
    if (present.length !== keys.length) return false;
    for (let at = 0; at < keys.length; at++) if (present[at] !== keys[at]) return false;
    return true;
  }
}
