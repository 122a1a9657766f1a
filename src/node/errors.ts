/** Errors with the `code`s that Node gives them. */
import { inspect } from "node:util";
import type { Callback } from "./callback";

const TO_STRING: PropertyDescriptor = {
  writable: true,
  configurable: true,
  value: function toString(this: NodeJS.ErrnoException): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  },
};

/** Node's own errors, whose codes begin with `ERR_`, show the code when they are turned into text. */
export function withCode<E extends Error>(error: E, code: string): E & { code: string } {
  if (code.startsWith("ERR_")) Object.defineProperty(error, "toString", TO_STRING);
  return Object.assign(error, { code });
}

export function invalidType(name: string, expected: string, value: unknown): TypeError {
  const received = value == null ? String(value) : `type ${typeof value} (${inspect(value, { depth: -1 })})`;
  const message = `The "${name}" argument must be ${expected}. Received ${received}`;
  return withCode(new TypeError(message), "ERR_INVALID_ARG_TYPE");
}

export function requireFunction(value: unknown, name = "callback"): asserts value is Callback {
  if (typeof value !== "function") throw invalidType(name, "of type function", value);
}

export function abortError(signal: AbortSignal): Error {
  const error = withCode(new Error("The operation was aborted", { cause: signal.reason }), "ABORT_ERR");
  return Object.assign(error, { name: "AbortError" });
}
