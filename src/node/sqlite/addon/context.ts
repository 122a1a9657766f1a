/** What the classes of better-sqlite3's addon share in one process, and how they check and convert values. */
import type { Scope } from "../../scope";
import type { Driver } from "../connection";
import type { Library } from "../library";
import { fitsInt64, isSqlValue, setResult } from "../values";
import type { Decoding } from "../values";

export interface Context {
  readonly scope: Scope;
  readonly driver: Driver;
  /** Whether the package is of version 13, whose addon differs in small ways from that of 11 and 12. */
  readonly usesNodeApi: boolean;
  /** Makes the object by which the package knows a statement, an iterator or a backup. */
  expose(state: object, constants: object): object;
}

const AS_NUMBERS: Decoding = {
  integer: Number,
  blob(bytes) {
    const copy = Buffer.alloc(bytes.length);
    copy.set(bytes);
    return copy;
  },
};
const AS_BIGINTS: Decoding = { ...AS_NUMBERS, integer: (value) => value };

export const decodingOf = (safeIntegers: boolean): Decoding => (safeIntegers ? AS_BIGINTS : AS_NUMBERS);

/** The argument of a method such as `pluck`, which is true if left out. */
export function toggleIn(args: readonly unknown[]): boolean {
  if (args.length === 0) return true;
  if (typeof args[0] !== "boolean") throw new TypeError("Expected first argument to be a boolean");
  return args[0];
}

export function requireString(value: unknown, ordinal = "first"): string {
  if (typeof value !== "string") throw new TypeError(`Expected ${ordinal} argument to be a string`);
  return value;
}

/** Hands SQLite what a function or a table gave. `who` begins the message if that is no SQL value. */
export function answer(library: Library, context: number, who: string, value: unknown = null): void {
  if (!isSqlValue(value)) throw new TypeError(`${who} an invalid value`);
  if (typeof value === "bigint" && !fitsInt64(value)) throw new RangeError(`${who} a bigint that was too big`);
  setResult(library, context, value);
}
