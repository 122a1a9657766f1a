/**
 * Decides whether a run failed for want of a program or a native addon. That is no finding, since the user's machine may
 * have it. But much code looks for things that it can do without, and its real bugs must still be reported.
 */
import { posix } from "node:path";
import { keepFamilies } from "../faults";
import { clip } from "../oracle/show";
import type { Routine } from "../sim/pump";
import { type Absence, packageOf, standInRemedy } from "../types/absence";
import { UsageError } from "../types/errors";
import type { Failure, FailureKind } from "../types/history";
import type { RunOutcome } from "../types/outcome";
import type { Plan } from "../types/plan";
import { keyOf, mentions } from "./absences";

type Symptoms = Pick<Failure, "kind" | "headline" | "actual" | "stack" | "notes">;

const MAX_SHOWN_CHARACTERS = 160;
/** The code stopped, as against giving a wrong answer. */
const GAVE_UP: readonly FailureKind[] = ["unexpected-throw", "unhandled-error", "unexpected-exit", "hang"];

function describe({ kind, name, neededBy }: Absence): string {
  const owner = kind === "addon" ? packageOf(name) : undefined;
  const what = kind === "program" ? `program ${JSON.stringify(name)}` : `native addon ${posix.basename(name)}`;
  const asker = neededBy === undefined || neededBy === owner ? "" : ` (wanted by the package ${neededBy})`;
  return `${what}${owner ? ` of the package ${owner}` : ""}${asker}`;
}

/** For the report. */
export const noteOn = (absence: Absence): string =>
  absence.kind === "program"
    ? `The ${describe(absence)} is not installed on the simulated machine. Code that needs it was not tested.`
    : `The ${describe(absence)} cannot be loaded on the simulated machine. Only what runs without it was tested.`;

function remedyFor({ kind, name }: Absence): string {
  if (kind === "addon")
    return "Its system calls cannot be simulated. Use a package written in JavaScript in its place, or keep it out of the spec.";
  return `${standInRemedy(posix.basename(name))} If the code can do without it, one that only exits with 1 will do.`;
}

/** Whether the failure is the very error that the search ended in. */
function isOwnError({ kind, name }: Absence, { actual, stack = "", notes }: Symptoms): boolean {
  const signs = kind === "addon" ? [posix.basename(name)] : [` ${name} ENOENT`, ` ${name}: not found`];
  return [actual, stack, ...notes].some((text) => signs.some((sign) => text.includes(sign)));
}

function mayHaveCaused(absence: Absence, { kind, actual, stack = "", notes }: Symptoms): boolean {
  // A program is run for its effects, and there is no telling what their lack does.
  if (absence.kind === "program" && !absence.probe) return true;
  const texts = [actual, ...notes, absence.kind === "addon" ? stack : ""];
  return texts.some((text) => mentions(text, absence)) || (absence.complained && GAVE_UP.includes(kind));
}

function wantOf(absence: Absence, { headline, actual }: Symptoms): UsageError {
  const problem = `the run failed without the ${describe(absence)}, which the simulated machine lacks`;
  return new UsageError(
    `${problem}: ${headline}, with ${clip(actual, MAX_SHOWN_CHARACTERS)}`,
    remedyFor(absence),
    absence.place,
  );
}

/** For a failure with no fault behind it. */
export function blameAbsence(absences: readonly Absence[], failure: Symptoms): UsageError | undefined {
  const wanted =
    absences.find((absence) => isOwnError(absence, failure)) ??
    absences.find((absence) => mayHaveCaused(absence, failure));
  return wanted && wantOf(wanted, failure);
}

/** Throws if an absence is to blame. It is not, if the plan without its faults and switches meets it too, and passes. */
export function* screenAbsences(
  plan: Plan,
  { failure, absences, steps, fired }: RunOutcome,
  run: (plan: Plan) => Routine<RunOutcome>,
): Routine {
  if (!failure || !absences) return;
  let suspects = absences;
  const disturbed = Object.keys(fired).length > 0 || steps.some(({ step }) => step.switches?.length);
  if (disturbed && blameAbsence(absences, failure)) {
    const calm = keepFamilies(plan, []);
    const control = yield* run({ ...calm, steps: calm.steps.map(({ switches, ...step }) => step) });
    const survived = (absence: Absence): boolean =>
      control.absences?.some((met) => keyOf(met) === keyOf(absence) && (absence.probe || !met.probe)) === true;
    if (!control.failure) suspects = absences.filter((absence) => isOwnError(absence, failure) || !survived(absence));
  }
  const blame = blameAbsence(suspects, failure);
  if (blame) throw blame;
}
