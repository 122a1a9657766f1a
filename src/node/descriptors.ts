/** Saves, compares and puts back the properties of shared objects. */

/** Undefined for a property that is not there. */
export type Descriptor = PropertyDescriptor | undefined;

export function isSame(a: Descriptor, b: Descriptor): boolean {
  if (a === undefined || b === undefined) return a === b;
  return Object.is(a.value, b.value) && a.get === b.get && a.set === b.set;
}

export function put({ object, key }: { object: object; key: PropertyKey }, descriptor: Descriptor): void {
  if (descriptor === undefined) Reflect.deleteProperty(object, key);
  else Reflect.defineProperty(object, key, descriptor);
}

export function describe(object: object): Map<PropertyKey, Descriptor> {
  return new Map(Reflect.ownKeys(object).map((key) => [key, Reflect.getOwnPropertyDescriptor(object, key)]));
}
