/** Properties that cost nothing until they are read, and can be assigned and patched like plain ones. */
import { exported } from "../heap/recording";
import type { Factory, Scope } from "./scope";

const OWNER = Symbol("owner");

interface Owned {
  [OWNER]: { scope: Scope; object: object };
}

/** The process whose code runs now. */
export const entered: { scope: Scope | undefined } = { scope: undefined };

function settle(object: object, key: string, value: unknown, enumerable = true): void {
  Reflect.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

/** The accessors are shared by all processes, which keeps their objects in one shape. They work on what `own` marked. */
export function lazyProperties(factories: Record<string, Factory>, enumerable = true): PropertyDescriptorMap {
  const descriptors: PropertyDescriptorMap = {};
  for (const [key, factory] of Object.entries(factories)) {
    descriptors[key] = {
      enumerable,
      configurable: true,
      get(this: Partial<Owned> | undefined): unknown {
        const owner = this?.[OWNER];
        // The getter was taken from its descriptor, or copied to another object.
        if (owner === undefined) return exported(entered.scope?.get(factory));
        const { scope, object } = owner;
        const value = exported(scope.get(factory));
        settle(object, key, value, enumerable);
        return value;
      },
      set(this: object, value: unknown): void {
        settle(this, key, value, enumerable);
      },
    };
  }
  return descriptors;
}

/** Marks `object` as belonging to a process, and gives it `properties`. */
export function own<T extends object>(scope: Scope, object: T, properties?: PropertyDescriptorMap): T {
  Object.defineProperty(object, OWNER, { value: { scope, object } });
  return properties === undefined ? object : Object.defineProperties(object, properties);
}

/** Of an object that `own` has marked. */
export const scopeOf = (object: object): Scope => (object as Owned)[OWNER].scope;

/** A lazy property for an object that is too rare to be worth sharing accessors. */
export function defineLazy(object: object, key: string, create: () => unknown): void {
  Object.defineProperty(object, key, {
    enumerable: true,
    configurable: true,
    get(): unknown {
      const value = create();
      settle(object, key, value);
      return value;
    },
    set: (value: unknown): void => settle(object, key, value),
  });
}

/** For what all processes share but few need. */
export function memoize<T>(create: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= create());
}

/** One result for each key, shared by every process. */
export function memoizeBy<Key extends object, T>(make: (key: Key) => T): (key: Key) => T {
  const made = new WeakMap<Key, T>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key));
    return made.get(key) as T;
  };
}
