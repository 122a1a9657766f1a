/** Where real Node has no one right answer, and so the comparison has to give way. docs/fs.md lists each of them. */
import { isDeepStrictEqual } from "node:util";
import { Errno } from "../../../types/syscall";
import { BAD_ARGUMENTS, type Call } from "./sequences";
import type { Outcome } from "./side";

const ARGUMENT_ERROR = /^ERR_(INVALID_ARG_|OUT_OF_RANGE)/;

/** What `cp` or an async `rm` leaves of a folder depends on the order of its entries, once something goes wrong. */
export function dependsOnOrder({ name, form }: Call, results: unknown[], actual: Outcome, expected: Outcome): boolean {
  if (!results.some((result) => Array.isArray(result) && result.length > 1)) return false;
  if (name === "cp") return actual.error !== undefined && expected.error !== undefined;
  // `rm` can also succeed after cutting the path that it came by, as in `a/b/..`.
  const stumbled = results.some((result) => result instanceof Errno && result.code !== "ENOTEMPTY");
  return name === "rm" && form !== "sync" && stumbled;
}

function hasTwoBadArguments(args: unknown[]): boolean {
  const values = args.flatMap((value) =>
    value && typeof value === "object" && !("token" in value) ? Object.values(value) : [value],
  );
  return values.filter((value) => BAD_ARGUMENTS.has(value)).length > 1;
}

/** A call can be wrong in two ways at once, with no fixed rule for which is reported. */
export function hasTwoErrors(
  { name, form, args }: Call,
  results: unknown[],
  actual: Outcome,
  expected: Outcome,
): boolean {
  if (!actual.error || !expected.error || isDeepStrictEqual(actual, expected)) return false;
  if ([actual, expected].every(({ error }) => ARGUMENT_ERROR.test(String(error?.code))))
    return hasTwoBadArguments(args);
  // The async forms of `cp` look at both paths at the same time.
  if (name === "cp") {
    const [source, target] = results;
    return form !== "sync" && source instanceof Errno && target instanceof Errno && target.code !== "ENOENT";
  }
  // A file written with a trailing slash and renamed onto a folder above it.
  const { code, path, dest } = actual.error;
  const slash = [path, dest].some((text) => String(text).endsWith("/"));
  return name === "rename" && slash && code === "ENOTDIR" && expected.error.code === "ENOTEMPTY";
}

/** On a Node later than 20, this takes out of a sequence the changes that the simulation does not follow. */
export function forHost(calls: Call[]): Call[] {
  if (process.versions.node.startsWith("20.")) return calls;
  const lastCopy = calls.findLastIndex(({ name }) => name === "cp" || name === "copyFile");
  return calls
    .filter(({ name }, index) => index > lastCopy || !/chown|utimes/.test(name))
    .map((call): Call => {
      const form = call.form === "sync" ? "promise" : call.form;
      if (call.name === "cp")
        return { ...call, form, args: call.args.with(2, { ...(call.args[2] as object), errorOnExist: false }) };
      return call.name === "rm" ? { ...call, form } : call;
    });
}
