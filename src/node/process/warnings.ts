import { posix } from "node:path";
import { restorable } from "../../heap/recording";
import { invalidType } from "../errors";
import { createNextTick } from "../microtasks";
import type { Scope } from "../scope";
import type { ProcessObject } from "./lifecycle";
import { print } from "./stdio";

interface Details {
  type?: string;
  code?: string;
  detail?: string;
}

interface Warnings {
  /** Those of Node's that it gives only once, and has given. */
  readonly given: Set<string>;
  /** The names and codes of those that are not printed. */
  muted: readonly string[] | "all";
  hinted: boolean;
}

export const createWarnings = (): Warnings => restorable({ given: new Set(), muted: [], hinted: false });

function printWarning(scope: Scope, process: ProcessObject, warning: Error & Details): void {
  const state = scope.get(createWarnings);
  const { name, code, detail } = warning;
  if (state.muted === "all" || state.muted.some((muted) => muted === name || muted === code)) return;
  const lines = [`(node:${scope.kernel.pid}) ${code === undefined ? "" : `[${code}] `}${String(warning)}`];
  if (detail !== undefined) lines.push(detail);
  const flag = name === "DeprecationWarning" ? "--trace-deprecation" : "--trace-warnings";
  const program = posix.basename(process.argv0 as string);
  if (!state.hinted) lines.push(`(Use \`${program} ${flag} ...\` to show where the warning was created)`);
  state.hinted = true;
  print(scope, 2, `${lines.join("\n")}\n`);
}

/** `process.emitWarning`. */
export function emitWarning(scope: Scope, given: unknown, type?: unknown, code?: unknown): void {
  const process = scope.builtin("process") as ProcessObject;
  let warning: Error & Details;
  if (given instanceof Error) warning = given;
  else if (typeof given !== "string") throw invalidType("warning", "of type string or an instance of Error", given);
  else {
    const details = (typeof type === "object" && type !== null ? type : { type, code }) as Details;
    warning = new Error(given);
    warning.name = typeof details.type === "string" ? details.type : "Warning";
    if (typeof details.code === "string") warning.code = details.code;
    if (typeof details.detail === "string") warning.detail = details.detail;
  }

  const isDeprecation = warning.name === "DeprecationWarning";
  if (isDeprecation && process.noDeprecation) return;
  scope.get(createNextTick)(() => {
    if (isDeprecation && process.throwDeprecation) throw warning;
    printWarning(scope, process, warning);
    process.emit("warning", warning);
  });
}

/** For a warning of Node's own. A `kind` such as "DEP0147" is the code of a deprecation, and any other is a name. */
export function warnOnce(scope: Scope, kind: string, message: string): void {
  const { given } = scope.get(createWarnings);
  if (given.has(kind)) return;
  given.add(kind);
  emitWarning(scope, message, kind.startsWith("DEP") ? { type: "DeprecationWarning", code: kind } : kind);
}

/**
 * Takes the place of the host's `emitWarning`, which Node's own modules call. Most of their warnings are given once in
 * a thread, so only the first process would see them: those are dropped.
 */
export function relayHostWarning(scope: Scope, warning: unknown): void {
  if (warning instanceof Error && warning.name === "MaxListenersExceededWarning") emitWarning(scope, warning);
}
