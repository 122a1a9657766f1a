/** Errors with the `code`s that Node gives them. */
import { inspect } from "node:util";
import type { Callback } from "./callback";

/** Node cuts a value that it quotes in a message. */
const MAX_SHOWN_CHARACTERS = 128;
const MAX_TYPED_STRING_CHARACTERS = 28;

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

export function codedError(code: string, message: string, Kind: ErrorConstructor = Error): NodeJS.ErrnoException {
  return withCode(new Kind(message), code);
}

function show(value: unknown): string {
  const text = inspect(value);
  return text.length > MAX_SHOWN_CHARACTERS ? `${text.slice(0, MAX_SHOWN_CHARACTERS)}...` : text;
}

function describe(value: unknown): string {
  if (value == null) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object")
    return value.constructor ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  const isLong = typeof value === "string" && value.length > MAX_TYPED_STRING_CHARACTERS;
  return `type ${typeof value} (${show(isLong ? `${value.slice(0, MAX_TYPED_STRING_CHARACTERS - 3)}...` : value)})`;
}

const role = (name: string): string => (name.includes(".") ? "property" : "argument");

export function invalidType(name: string, expected: string, value: unknown): Error {
  const message = `The "${name}" ${role(name)} must be ${expected}. Received ${describe(value)}`;
  return codedError("ERR_INVALID_ARG_TYPE", message, TypeError);
}

export function invalidValue(name: string, value: unknown, reason = "is invalid"): Error {
  const message = `The ${role(name)} '${name}' ${reason}. Received ${show(value)}`;
  return codedError("ERR_INVALID_ARG_VALUE", message, TypeError);
}

export function outOfRange(name: string, range: string, value: unknown): Error {
  const isLong = (typeof value === "bigint" || Number.isInteger(value)) && Math.abs(Number(value)) > 2 ** 32;
  const shown = isLong ? show(value).replace(/\B(?=(\d{3})+n?$)/g, "_") : show(value);
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`;
  return codedError("ERR_OUT_OF_RANGE", message, RangeError);
}

export function requireFunction(value: unknown, name = "callback"): asserts value is Callback {
  if (typeof value !== "function") throw invalidType(name, "of type function", value);
}

export function abortError(signal: AbortSignal): Error {
  const error = withCode(new Error("The operation was aborted", { cause: signal.reason }), "ABORT_ERR");
  return Object.assign(error, { name: "AbortError" });
}
