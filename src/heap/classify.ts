/** Says of an object who can change it, and whether it has state that a checkpoint cannot see. */
import { AsyncLocalStorage } from "node:async_hooks";
import { TextDecoder, TextEncoder, inspect, types } from "node:util";

/**
 * - `loaded`: only loaded code changes its properties, through the write barrier.
 * - `foreign`: its class is Node's or the engine's, whose code has no write barrier.
 * - `opaque`: it has internal state, as an iterator, a pending promise or a native handle has.
 */
export type Kind = "loaded" | "foreign" | "opaque";

/** On the prototype of a class of the engine whose private fields never change, or are captured. */
export const NO_HIDDEN_STATE = Symbol("no hidden state");

/** On the prototype of a class of the engine that calls `written` before it changes an instance, which then need not be compared. */
export const REPORTS_WRITES = Symbol("reports writes");

/** Every loaded function has a guard, and every loaded class a static block. */
const LOADED_CODE = "__pc";

/** Their instances have no internal state, or none that `contents.ts` and the write barrier do not cover. */
const PLAIN_BUILTINS =
  /^(Object|Function|Array|\w+Array|\w*ArrayBuffer|DataView|(Weak)?(Map|Set)|RegExp|Date|\w*Error|Promise|Number|String|Boolean|Symbol|BigInt|\w*Function|Collator|\w+Format|PluralRules|Segmenter|Locale)$/;

const KNOWN_PROTOTYPES = new Map<object, Kind>([
  [Buffer.prototype, "loaded"],
  [TextEncoder.prototype, "loaded"],
  [AsyncLocalStorage.prototype, "foreign"],
]);

/** `contents.ts` restores these, and what they hold is of no concern. */
export const isSelfContained = (prototype: object | null): boolean =>
  prototype === URL.prototype || prototype === TextDecoder.prototype;

export const reportsWrites = (prototype: object): boolean =>
  !types.isProxy(prototype) && Object.hasOwn(prototype, REPORTS_WRITES);

const textOf = (fn: unknown): string => Function.prototype.toString.call(fn);
export const isNative = (fn: unknown): boolean => textOf(fn).endsWith("{ [native code] }");
export const isLoadedCode = (fn: unknown): boolean => textOf(fn).includes(LOADED_CODE);
const ownValue = (object: object, key: PropertyKey): unknown => Reflect.getOwnPropertyDescriptor(object, key)?.value;

function kindOfClass(prototype: object): Kind {
  if (types.isProxy(prototype)) return "opaque";
  if (Object.hasOwn(prototype, NO_HIDDEN_STATE)) return "foreign";
  const constructor = ownValue(prototype, "constructor");
  if (typeof constructor !== "function")
    return /Iterator/.test(String(ownValue(prototype, Symbol.toStringTag))) && "next" in prototype
      ? "opaque"
      : "loaded";
  if (isNative(constructor)) return PLAIN_BUILTINS.test(constructor.name) ? "loaded" : "opaque";
  return isLoadedCode(constructor) ? "loaded" : textOf(constructor).includes(".#") ? "opaque" : "foreign";
}

const inherited = new WeakMap<object, Kind>();

function kindOfInstances(prototype: object | null): Kind {
  if (prototype === null) return "loaded";
  let kind = inherited.get(prototype);
  if (kind === undefined) {
    const own = KNOWN_PROTOTYPES.get(prototype) ?? kindOfClass(prototype);
    const above = own === "opaque" ? own : kindOfInstances(Reflect.getPrototypeOf(prototype));
    inherited.set(prototype, (kind = above === "loaded" ? own : above));
  }
  return kind;
}

/** There is no other way to look into a promise. */
const holdsPrimitive = (promise: object): boolean =>
  /^Promise \{\s+(undefined|null|true|false|-?\d|['"`])/.test(inspect(promise, { depth: 0, customInspect: false }));

/** For an object that is no function and no proxy. */
export function kindOf(object: object, prototype: object | null): Kind {
  if (types.isGeneratorObject(object) || types.isExternal(object)) return "opaque";
  if (types.isPromise(object)) return holdsPrimitive(object) ? "foreign" : "opaque";
  if (isSelfContained(prototype)) return "loaded";
  const constructor = ownValue(object, "constructor");
  if (typeof constructor === "function" && ownValue(constructor, "prototype") === object) return "loaded";
  const kind = kindOfInstances(prototype);
  if (kind !== "loaded" || Array.isArray(object) || ArrayBuffer.isView(object)) return kind;
  // The methods of EventEmitter and of Array work on any object.
  return Object.hasOwn(object, "_events") || Object.hasOwn(object, "length") ? "foreign" : kind;
}
