import type { ThrownError } from "../types/history";

const PROGRAMMING_ERRORS = ["TypeError", "ReferenceError", "RangeError", "SyntaxError"];

/**
 * Whether an injected error can account for a throw. One during the call accounts for any. One earlier in the life of the
 * process accounts for a store that refuses to go on, or reports a failed background write, but not for a slip in its code.
 */
export function faultBehind(error: ThrownError, during: boolean, earlier: boolean): "during" | "earlier" | undefined {
  if (during) return "during";
  return earlier && !PROGRAMMING_ERRORS.includes(error.name) ? "earlier" : undefined;
}
