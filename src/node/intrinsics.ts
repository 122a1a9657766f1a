/**
 * The properties of shared objects that every process has for itself. They are swapped twice for each command, so each
 * is written out by name: V8 makes that many times faster than a loop over a table.
 */
import { UsageError } from "../types/errors";
import { streamBlob } from "./background";
import { createDate } from "./date";
import { entered as current, memoize } from "./lazy";
import { DEFINERS } from "./polyfills";
import { relayHostWarning } from "./process/warnings";
import type { Toggle } from "./realm";
import type { Scope } from "./scope";
import { createFunction, guardFunctionKinds } from "./vm";

/** Methods that no program patches are replaced once, by ones that ask whose turn it is. */
const turn = memoize(() => {
  const { stream: hostStream } = Blob.prototype;
  const { emitWarning } = process;
  Blob.prototype.stream = function stream(this: Blob) {
    return current.scope ? streamBlob(current.scope.kernel, this) : hostStream.call(this);
  };
  process.emitWarning = (...args: unknown[]) =>
    current.scope ? relayHostWarning(current.scope, args[0]) : Reflect.apply(emitWarning, process, args);
  guardFunctionKinds(current);
  return current;
});

const host = memoize(() => ({
  date: Date.prototype.constructor,
  function: Function.prototype.constructor,
  defineProperty: Object.defineProperty,
  defineProperties: Object.defineProperties,
  prepareStackTrace: Error.prepareStackTrace,
  stackTraceLimit: Error.stackTraceLimit,
}));

type Values = ReturnType<typeof host>;

function install(values: Values): void {
  try {
    assign(values);
  } catch {
    throw new UsageError(
      "the code froze Object, Error, Date.prototype or Function.prototype, which simulated processes share",
      "Leave the module that hardens the builtins out of what the spec imports.",
    );
  }
}

function assign(values: Values): void {
  Date.prototype.constructor = values.date;
  Function.prototype.constructor = values.function;
  Object.defineProperty = values.defineProperty;
  Object.defineProperties = values.defineProperties;
  if (Error.prepareStackTrace !== values.prepareStackTrace) Error.prepareStackTrace = values.prepareStackTrace;
  if (Error.stackTraceLimit !== values.stackTraceLimit) Error.stackTraceLimit = values.stackTraceLimit;
}

export class Intrinsics implements Toggle {
  private readonly own: Values;

  constructor(private readonly scope: Scope) {
    this.own = {
      date: scope.get(createDate),
      function: scope.get(createFunction) as Values["function"],
      defineProperty: DEFINERS.defineProperty as Values["defineProperty"],
      defineProperties: DEFINERS.defineProperties as Values["defineProperties"],
      prepareStackTrace: host().prepareStackTrace,
      stackTraceLimit: host().stackTraceLimit,
    };
    // Before the process is first entered, or the replacements would be taken for its polyfills.
    turn();
  }

  enter(): void {
    turn().scope = this.scope;
    install(this.own);
  }

  leave(): void {
    const { own } = this;
    own.date = Date.prototype.constructor;
    own.function = Function.prototype.constructor;
    own.defineProperty = Object.defineProperty;
    own.defineProperties = Object.defineProperties;
    own.prepareStackTrace = Error.prepareStackTrace;
    own.stackTraceLimit = Error.stackTraceLimit;
    install(host());
    turn().scope = undefined;
  }
}
