/** The four variables that every piece of instrumented code can see, so that its text can move between them. */
export const GLOBAL = "__pcGlobal";
export const FUEL_COUNTER = "__pcFuel";
/** The process's `Runtime`. */
export const RUNTIME = "__pcRuntime";
/** The module's `ModuleContext`. */
export const MODULE = "__pcModule";

/** Set only while modules load for a checkpoint. */
export const RECORDING = `${RUNTIME}.recording`;
export const RESERVED = [GLOBAL, FUEL_COUNTER, RUNTIME, MODULE];

/** Holds the value of `export default`. */
export const DEFAULT_EXPORT = "__pcDefault";

export const COMMONJS_VARIABLES = ["exports", "require", "module", "__filename", "__dirname"];

/** Free identifiers that are never looked up in the process's global. */
export const UNTOUCHED = new Set(["undefined", "NaN", "Infinity", "arguments", ...RESERVED]);

/** Globals of the language itself, which are read with no test that they exist. */
export const ALWAYS_DEFINED = new Set(
  `Array ArrayBuffer BigInt Boolean DataView Date Error Float64Array Int32Array JSON Map Math Number Object Promise Proxy
  RangeError Reflect RegExp Set String Symbol SyntaxError TypeError Uint32Array Uint8Array WeakMap WeakSet`.split(
    /\s+/,
  ),
);
