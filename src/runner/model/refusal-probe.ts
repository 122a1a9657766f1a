/**
 * A refusal is allowed at any time, but not for ever. When a command was refused after a fault, it is tried again at the
 * end of the run, after a restart and as time passes. It must be accepted if the same history without faults accepts it.
 */
import { isFaultStep, kindOf, stepKindOf } from "../../faults";
import type { FaultEffect } from "../../sim/events";
import type { Routine } from "../../sim/pump";
import { showError } from "../../oracle/show";
import type { Failure, ThrownError } from "../../types/history";
import type { StepRecord } from "../../types/outcome";
import type { CommandStep, Step } from "../../types/plan";
import { showDuration } from "../../types/duration";
import type { ModelRun } from "./run";

/** Each command that a fault cut short doubles the histories to try. A shorter run will show the same bug. */
const MAX_INDETERMINATE_COMMANDS = 3;
const MAX_STEPS_ROLLED_BACK = 30;
const FIRST_WAIT_MS = 10;
const WAIT_GROWTH = 4;

const isFaulted = ({ step }: StepRecord): boolean => !!step.faults?.length || isFaultStep(step);
const isIndeterminate = ({ step, status }: StepRecord): boolean =>
  step.op === "command" && (status === "cut" || status === "failed");

/** The steps that had an effect, with a clean restart for each crash. Of the indeterminate commands, only those in `done`. */
function historyOf(records: readonly StepRecord[], done: ReadonlySet<StepRecord>, processes: number): Step[] {
  return records.flatMap((record): Step[] => {
    const { faults = [], switches, ...step } = record.step;
    const happened = isIndeterminate(record)
      ? done.has(record)
      : record.status === "returned" || record.status === "threw";
    const effects: FaultEffect[] = isFaultStep(step)
      ? [stepKindOf(step).effect]
      : faults.map((fault) => kindOf(fault).effect);
    const everyone = effects.includes("damage") || effects.includes("powerLoss");
    const killed = "process" in step && effects.includes("crash") ? [step.process] : [];
    const closed = everyone ? Array.from({ length: processes }, (_, process) => process) : killed;
    const own = happened && !isFaultStep(step) ? [step.op === "command" ? { ...step, eager: false } : step] : [];
    return [...own, ...closed.map((process): Step => ({ op: "close", process }))];
  });
}

/** Every history that the faults can have left, or nothing if there are too many. */
function historiesOf({ driver, settings }: ModelRun): Step[][] | undefined {
  const indeterminate = driver.records.filter(isIndeterminate);
  if (indeterminate.length > MAX_INDETERMINATE_COMMANDS) return undefined;
  const histories = Array.from({ length: 2 ** indeterminate.length }, (_, omitted) => {
    const done = new Set(indeterminate.filter((_record, bit) => !(omitted & (1 << bit))));
    return historyOf(driver.records, done, settings.processes);
  });
  const { guarantee = "durable", effects } = driver.verdict;
  if (guarantee === "durable" && !effects.has("damage")) return histories;
  if (driver.records.length > MAX_STEPS_ROLLED_BACK) return undefined;
  // A rollback to any earlier state, after which the run went on.
  const lastFault = historyOf(
    driver.records.slice(0, driver.records.findLastIndex(isFaulted) + 1),
    new Set(indeterminate),
    settings.processes,
  ).length;
  const [whole = []] = histories;
  return [...histories, ...Array.from({ length: lastFault }, (_, kept) => whole.toSpliced(kept, lastFault - kept))];
}

function* acceptedWithoutFaults(run: ModelRun, steps: Step[], probe: CommandStep): Routine<boolean> {
  const control = run.another(steps);
  let accepted = false;
  function* play(): Routine {
    yield* control.driver.takeSteps();
    yield* control.stopAll();
    accepted = (yield* control.attempt(probe)) === "accepted";
  }
  yield* control.driver.run(play());
  return accepted && !control.driver.verdict.failure;
}

function refusedForEver({ name }: CommandStep, refusal: ThrownError, waitedMs: number): Failure {
  return {
    kind: "blocked",
    signature: `refused ${refusal.code ?? refusal.name}`,
    headline: `after the fault, ${name} is refused for ever`,
    allowed: [],
    actual: `still ${showError(refusal)} after a restart and ${showDuration(waitedMs)} of simulated time`,
    stack: refusal.stack,
    notes: [
      "The same history without faults accepts it. Look for a lock or marker that nothing clears.",
      "If recovery may really take longer, raise timing.recoverWithinMs in the spec.",
    ],
  };
}

export function* probeRefusal(run: ModelRun): Routine {
  const { driver } = run;
  const firstFault = driver.records.findIndex(isFaulted);
  const refused = driver.records.findLast(
    ({ step, status }, at) => at >= firstFault && step.op === "command" && status === "refused",
  );
  // The order in which overlapping commands took effect is unknown, and with it the history.
  if (firstFault < 0 || !refused || run.overlapped) return;
  const { faults, switches, ...probe } = { ...(refused.step as CommandStep), eager: false };
  let answer = yield* run.attempt(probe);
  if (typeof answer === "string") return;
  const histories = historiesOf(run);
  if (!histories) return;
  for (const steps of histories) if (!(yield* acceptedWithoutFaults(run, steps, probe))) return;

  // Another process may rightly hold what it needs, and one that has met an error may refuse until it is opened again.
  yield* run.stopAll();
  const limitMs = driver.loop.recoveryLimitMs;
  let waitedMs = 0;
  while (typeof (answer = yield* run.attempt(probe, waitedMs > 0)) !== "string" && waitedMs < limitMs) {
    const ms = Math.min(limitMs - waitedMs, Math.max(FIRST_WAIT_MS, WAIT_GROWTH * waitedMs));
    yield* driver.loop.pass(ms, true);
    waitedMs += ms;
  }
  if (typeof answer === "string") return;
  // Some programs look for a stale lock only as they start.
  driver.remark(undefined, `${showDuration(waitedMs)} pass`);
  yield* run.stopAll();
  if (typeof (answer = yield* run.attempt(probe)) !== "string")
    driver.verdict.stop(refusedForEver(probe, answer, waitedMs));
}
