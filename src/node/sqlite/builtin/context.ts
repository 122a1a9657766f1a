/** What the classes of `node:sqlite` share in one process, and the errors that they throw. The wording is Node 24's. */
import { types } from "node:util";
import type { Scope } from "../../scope";
import type { Driver } from "../connection";
import type { Decoding } from "../values";

export interface Context {
  readonly scope: Scope;
  /** Makes the object by which the program knows a statement, an iterator, a session or a tag store. */
  expose(state: object): object;
}

/** Errors from Node's C++ have a code, but do not show it as text. */
const coded = (error: Error, code: string): Error => Object.assign(error, { code });

export const invalidState = (message: string): Error => coded(new Error(message), "ERR_INVALID_STATE");
export const invalidType = (message: string): Error => coded(new TypeError(message), "ERR_INVALID_ARG_TYPE");
export const invalidValue = (message: string): Error => coded(new TypeError(message), "ERR_INVALID_ARG_VALUE");
export const outOfRange = (message: string): Error => coded(new RangeError(message), "ERR_OUT_OF_RANGE");
export const sqliteError = (message: string): Error => coded(new Error(message), "ERR_SQLITE_ERROR");
export const typeError = (message: string, code: string): Error => coded(new TypeError(message), code);

export const DRIVER: Driver = {
  error: (library, errcode, message) =>
    Object.assign(sqliteError(message), { errcode, errstr: library.errorText(errcode) }),
  lowersSyncInWalMode: false,
  limitsChanges: false,
};

const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);

function toNumber(value: bigint): number {
  // Node takes the absolute value in 64 bits, which lets the lowest integer through.
  if (BigInt.asIntN(64, value < 0n ? -value : value) <= MAX_SAFE) return Number(value);
  throw outOfRange(`Value is too large to be represented as a JavaScript number: ${value}`);
}

const AS_NUMBERS: Decoding = { integer: toNumber, blob: (bytes) => bytes.slice() };
const AS_BIGINTS: Decoding = { ...AS_NUMBERS, integer: (value) => value };

export const decodingOf = (bigInts: boolean): Decoding => (bigInts ? AS_BIGINTS : AS_NUMBERS);

export const isObject = (value: unknown): value is Record<string, unknown> => Object(value) === value;

export const bare = <T extends object>(members: T): T => Object.assign(Object.create(null) as T, members);

export function locationOf(path: unknown): string | Uint8Array {
  if (typeof path === "string" && !path.includes("\0")) return path;
  if (types.isUint8Array(path) && !path.includes(0)) return new Uint8Array(path);
  const href = isObject(path) && !types.isUint8Array(path) ? path.href : undefined;
  if (typeof href !== "string" || href.includes("\0"))
    throw invalidType('The "path" argument must be a string, Uint8Array, or URL without null bytes.');
  if (!href.startsWith("file:")) throw typeError("The URL must be of scheme file:", "ERR_INVALID_URL_SCHEME");
  return href;
}
