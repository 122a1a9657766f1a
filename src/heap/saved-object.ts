/** The prototype and the own properties of one object, as they were at a checkpoint. */

type Keyed = Record<PropertyKey, unknown>;

/** Taken before the write barrier replaces them. */
const { defineProperty, deleteProperty, setPrototypeOf, getOwnPropertyDescriptor, ownKeys } = Reflect;

/** The elements of a typed array are its contents, and a function's `arguments` and `caller` only show the stack. */
function keysOf(object: object): PropertyKey[] {
  if (ArrayBuffer.isView(object)) {
    const keys = ownKeys(object);
    return keys.slice((object as Partial<Uint8Array>).length ?? 0);
  }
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

export class SavedObject {
  readonly prototype: object | null;
  readonly keys: readonly PropertyKey[];
  readonly descriptors: readonly PropertyDescriptor[];
  private readonly extensible: boolean;

  constructor(readonly object: object) {
    this.prototype = Reflect.getPrototypeOf(object);
    this.extensible = Reflect.isExtensible(object);
    this.keys = keysOf(object);
    this.descriptors = this.keys.map((key) => getOwnPropertyDescriptor(object, key) as PropertyDescriptor);
  }

  get isUnchanged(): boolean {
    const { object, keys, descriptors } = this;
    return (
      this.hasSameShape && keys.every((key, at) => isSame(descriptors[at]!, getOwnPropertyDescriptor(object, key)))
    );
  }

  /** Quicker, and blind only to attributes, which change through `defineProperty` and so pass the write barrier. */
  get hasSameValues(): boolean {
    if (!this.hasSameShape) return false;
    const { object, keys, descriptors } = this;
    for (let at = 0; at < keys.length; at++) {
      const saved = descriptors[at]!;
      const same =
        saved.writable === undefined
          ? isSame(saved, getOwnPropertyDescriptor(object, keys[at]!))
          : Object.is((object as Keyed)[keys[at]!], saved.value);
      if (!same) return false;
    }
    return true;
  }

  /** False if the language forbids it, as it does for an object that has since been frozen. */
  restore(): boolean {
    const { object, keys, descriptors } = this;
    if (Reflect.isExtensible(object) !== this.extensible || !setPrototypeOf(object, this.prototype)) return false;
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

  private get hasSameShape(): boolean {
    const { object, keys } = this;
    if (Reflect.getPrototypeOf(object) !== this.prototype || Reflect.isExtensible(object) !== this.extensible)
      return false;
    const present = keysOf(object);
    if (present.length !== keys.length) return false;
    for (let at = 0; at < keys.length; at++) if (present[at] !== keys[at]) return false;
    return true;
  }
}
