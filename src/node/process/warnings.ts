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
    const heading = `(node:${scope.kernel.pid}) ${warning.code === undefined ? "" : `[${warning.code}] `}`;
    print(scope, 2, `${heading}${String(warning)}\n${warning.detail === undefined ? "" : `${warning.detail}\n`}`);
    process.emit("warning", warning);
  });
}

/**
 * Takes the place of the host's `emitWarning`, which Node's own modules call. Most of their warnings are given once in
 * a thread, so only the first process would see them: those are dropped.
 */
export function relayHostWarning(scope: Scope, warning: unknown): void {
  if (warning instanceof Error && warning.name === "MaxListenersExceededWarning") emitWarning(scope, warning);
}
