/** Puts a verdict into words. */
import { showDuration } from "../types/duration";
import { ensure } from "../types/errors";
import type { Failure, Operation, ThrownError } from "../types/history";
import { same } from "./compare";
import { showDifference } from "./difference";
import type { Mismatch } from "./effects";
import type { Expectation } from "./rules";
import { show, showError } from "./show";

const MAX_ALLOWED_SHOWN = 6;
const MAX_REASONS_SHOWN = 2;

/** The signature of every wrong view of the whole state. Shrinking may turn a wrong result into one. */
export const WRONG_VIEW = "mismatch";

/** The signature of a hang that used up one of the limits. */
export const ENDLESS_WORK = "endless";

const identity = (error: ThrownError): string => error.code ?? error.name;

export function threw(who: string, error: ThrownError, notes: string[] = []): Failure {
  return {
    kind: "unexpected-throw",
    signature: `threw ${identity(error)}`,
    headline: `${who} threw`,
    allowed: [],
    actual: showError(error),
    stack: error.stack,
    notes,
  };
}

export function unhandled(error: ThrownError): Failure {
  const headline = "an error that nothing handled ended the process";
  return { ...threw("", error), kind: "unhandled-error", signature: `unhandled ${identity(error)}`, headline };
}

export function hang(headline: string, actual: string, notes: string[] = [], stack?: string): Failure {
  return { kind: "hang", signature: "hang", headline, allowed: [], actual, stack, notes };
}

export const neverSettles = (who: string): Failure =>
  hang(`${who} never finishes`, "a promise that nothing is left to settle: no call is pending and no timer is set");

export const neverFinishes = (who: string, waitedMs: number): Failure =>
  hang(`${who} never finishes`, `still waiting after ${showDuration(waitedMs)} of simulated time`, [
    "If it may really take that long, raise timing.recoverWithinMs in the spec.",
  ]);

export function objected(
  kind: "invariant" | "check-failed",
  headline: string,
  error: ThrownError,
  actual: string,
): Failure {
  return { kind, signature: kind, headline, allowed: [], actual, stack: error.stack, notes: [showError(error)] };
}

/** `allowed` may hold one value several times, and more than anyone would read. */
export function abridge(allowed: Failure["allowed"]): Failure["allowed"] {
  const unique = allowed.filter(({ value }, index) => allowed.findIndex((other) => other.value === value) === index);
  const rest = unique.length - MAX_ALLOWED_SHOWN;
  return rest > 1 ? [...unique.slice(0, MAX_ALLOWED_SHOWN), { value: `or one of ${rest} more` }] : unique;
}

/** Equal values can read differently, as when their keys are in another order. Gives each the text of the first. */
export function showingAlike(): (value: unknown) => string {
  const seen: unknown[] = [];
  return (value) => {
    const at = seen.findIndex((other) => same(other, value));
    if (at < 0 && seen.length <= MAX_ALLOWED_SHOWN) seen.push(value);
    return show(at < 0 ? value : seen[at]);
  };
}

function describe(expected: Expectation, showValue: (value: unknown) => string): string {
  if ("returns" in expected) return showValue(expected.returns);
  if ("throws" in expected) return `a throw of ${showError(expected.throws)}`;
  return `what accept takes${expected.rejects ? `, but it threw ${showError(expected.rejects)}` : ""}`;
}

export function mismatch(
  { call, end }: Operation,
  mismatches: readonly Mismatch[],
  facts: { wasOnceRight: boolean; overlapped: boolean },
): Failure {
  const result = end?.result;
  ensure(result?.status === "returned" || result?.status === "threw", "only a result can contradict the model");
  const who = call.kind === "command" ? call.name : "observe";
  const options = mismatches.slice(0, 100 * MAX_ALLOWED_SHOWN).map(({ expected, reasons }) => ({
    expected,
    ...(reasons.length > 0 && { when: `if ${reasons.slice(-MAX_REASONS_SHOWN).join(" and ")}` }),
  }));
  const showValue = showingAlike();
  const allowed = abridge(options.map(({ expected, ...rest }) => ({ value: describe(expected, showValue), ...rest })));
  const notes = facts.overlapped ? ["No order of the overlapping calls explains all of their results."] : [];
  if (result.status === "threw") {
    const remedy = 'If this throw means "I did nothing", list its code or name in refusals.';
    return { ...threw(who, result.error, [...notes, ...(result.error.code ? [remedy] : [])]), allowed };
  }
  const values = options.flatMap(({ expected, when }) =>
    "returns" in expected ? { value: expected.returns, when } : [],
  );
  notes.push(...showDifference(values, result.value));
  const whole = call.kind === "observe";
  const lost = facts.wasOnceRight && !facts.overlapped;
  const wrong = whole ? "the state is one that the model does not allow" : `${who} returned a wrong result`;
  return {
    kind: lost ? "lost-write" : whole ? "wrong-state" : "wrong-result",
    signature: whole ? WRONG_VIEW : `${WRONG_VIEW} in ${who}`,
    headline: lost ? "acknowledged data lost" : wrong,
    allowed,
    actual: show(result.value),
    notes,
  };
}
