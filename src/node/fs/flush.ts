/** What Node makes of the `flush` option of `writeFile` and `appendFile`. */
import { writeFileSync } from "node:fs";
import type { IgnoredFlush } from "../../types/syscall";
import { MAX_INT32, type Options, toBoolean } from "./arguments";
import type { Caller } from "./steps";

export type Flush = "no" | "yes" | IgnoredFlush;

/**
 * Node's sync forms have a fast path for UTF-8 strings that leaves the fsync out. This asks the running Node whether it
 * does: with nothing to write and a descriptor that cannot be open, only an fsync can fail.
 */
function flushesUtf8(): boolean {
  try {
    writeFileSync(MAX_INT32, "", { encoding: "utf8", flush: true });
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).syscall === "fsync";
  }
}

const FLUSHES_UTF8 = flushesUtf8();

const isAsked = (options: Options): boolean => toBoolean(options.flush ?? undefined, "options.flush");

export function flushOf({ form }: Caller, data: unknown, options: Options): Flush {
  if (!isAsked(options)) return "no";
  const isUtf8 = typeof data === "string" && (options.encoding === "utf8" || options.encoding === "utf-8");
  return form === "sync" && isUtf8 && !FLUSHES_UTF8 ? "utf8" : "yes";
}

/** On a FileHandle, Node checks the option and then ignores it. */
export const flushOfHandle = (options: Options): Flush => (isAsked(options) ? "handle" : "no");
