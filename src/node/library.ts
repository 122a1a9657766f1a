/**
 * Runs a module of the running Node's own JavaScript library inside a simulated process, as if the process had compiled
 * it. It suits a module that reaches the machine only through public builtins, as `glob` and `Utf8Stream` do: those are
 * then simulated, and the module's every quirk is that version's. Of Node's internals it gets only the stand-ins below.
 */
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";
import { ensure } from "../types/errors";
import type { Callback } from "./callback";
import { codedError, invalidType, invalidValue, requireFunction } from "./errors";
import { MAX_UINT32, toInteger, toObject, toOneOf } from "./fs/arguments";
import { constants } from "./fs/constants";
import { toDirent } from "./fs/stats";
import { memoize } from "./lazy";
import type { Members, Scope } from "./scope";

const MINIMATCH = "internal/deps/minimatch/index";

const sources = memoize(() => (process as unknown as { binding(name: string): Members }).binding("natives"));

/** It is pure, so all processes share it. */
const minimatch = memoize((): unknown => {
  const module = { exports: {} };
  compileFunction(sources()[MINIMATCH] as string, ["module", "exports"])(module, module.exports);
  return module.exports;
});

/** Node's names for the language's builtins, such as `SafeSet`, `MathMax` and `ArrayPrototypePush`. */
function primordial({ kernel }: Scope, name: string): unknown {
  if (name === "AtomicsWait") return (...args: number[]) => kernel.sleep(args[3] as number);
  const builtins = globalThis as unknown as Record<string, Members | undefined>;
  const whole = builtins[name.replace(/^Safe/, "")];
  if (whole !== undefined) return whole;
  const [, owner = "", isMethod, first = "", rest] = /^([A-Z]+[a-z]*)(Prototype)?(.)(.*)$/.exec(name) ?? [];
  const member = ((isMethod ? builtins[owner]?.prototype : builtins[owner]) as Members)?.[first.toLowerCase() + rest];
  if (!isMethod || member === undefined) return member;
  return (self: unknown, ...args: unknown[]) => (member as Callback).apply(self, args);
}

const ofType =
  (type: string) =>
  (value: unknown, name: string): void => {
    if (typeof value !== type) throw invalidType(name, `of type ${type}`, value);
  };

/** Node makes its errors with `new`. */
const constructible = <Args extends unknown[]>(make: (...args: Args) => object): ((...args: Args) => object) =>
  function (...args) {
    return make(...args);
  };

const INTERNALS: Record<string, unknown> = {
  "internal/assert": (holds: unknown) => ensure(holds, "Node's own assertions hold"),
  "internal/url": {
    toPathIfFileURL: (path: unknown) => (path instanceof URL ? fileURLToPath(path, { windows: false }) : path),
  },
  "internal/util": {
    kEmptyObject: Object.freeze(Object.create(null) as object),
    isWindows: false,
    isMacOS: false,
    emitExperimentalWarning() {},
    // It is only slept on.
    constructSharedArrayBuffer: (bytes: number) => new ArrayBuffer(bytes),
  },
  "internal/fs/utils": {
    DirentFromStats: constructible((name: string, { mode }: { mode: number }, parent: string) =>
      toDirent(name, mode & constants.S_IFMT, parent),
    ),
  },
  "internal/errors": {
    hideStackFrames: (fn: unknown) => fn,
    codes: {
      ERR_INVALID_ARG_TYPE: constructible((name: string, types: string | string[], value: unknown) =>
        invalidType(name, `of type ${[types].flat().join(" or ")}`, value),
      ),
      ERR_INVALID_ARG_VALUE: Object.assign(constructible(invalidValue), {
        RangeError: constructible((name: string, value: unknown, reason: string) =>
          codedError("ERR_INVALID_ARG_VALUE", invalidValue(name, value, reason).message, RangeError),
        ),
      }),
      ERR_INVALID_STATE: constructible((text: string) => codedError("ERR_INVALID_STATE", `Invalid state: ${text}`)),
      ERR_OPERATION_FAILED: constructible((text: string) =>
        codedError("ERR_OPERATION_FAILED", `Operation failed: ${text}`),
      ),
    },
  },
  "internal/validators": {
    validateBoolean: ofType("boolean"),
    validateString: ofType("string"),
    validateFunction: requireFunction,
    validateObject: toObject,
    validateUint32: (value: unknown, name: string) => toInteger(value, name, 0, MAX_UINT32),
    validateStringArray(value: unknown, name: string): void {
      if (!Array.isArray(value)) throw invalidType(name, "an instance of Array", value);
      value.forEach((item, index) => ofType("string")(item, `${name}[${index}]`));
    },
    validateOneOf: toOneOf,
  },
};

/** The exports of the module `id`. If a newer Node's needs more than there is here, `feature` is refused. */
export function loadFromLibrary(scope: Scope, id: string, feature: string): unknown {
  const refuse = (): never => scope.kernel.refuse(`${feature} of Node ${process.version}`, "Run powercut on Node 24.");
  const checked = (get: (name: string) => unknown): object =>
    new Proxy({}, { get: (_, name: string) => get(name) ?? refuse() });
  function require(name: string): unknown {
    if (name === MINIMATCH) return minimatch();
    if (!name.startsWith("internal/")) return scope.builtin(name);
    const internal = INTERNALS[name] ?? refuse();
    return typeof internal === "function" ? internal : checked((member) => (internal as Members)[member]);
  }
  const module = { exports: {} };
  const run = scope.modules.Function("module", "require", "primordials", (sources()[id] as string) ?? refuse());
  run(
    module,
    require,
    checked((name) => primordial(scope, name)),
  );
  return module.exports;
}
