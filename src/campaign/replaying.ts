/** Replays one saved plan, inside a worker. It passes because the bug is gone, never because a call has moved. */
import type { Routine } from "../sim/pump";
import { UNREPEATABLE } from "../runner/halts";
import type { LoadedSpec } from "../runner/loaded-spec";
import { asRun } from "../search/shrinker";
import { disturbedSteps, variantsAt, variantsInTurns } from "../search/variants";
import type { DisturbedStep } from "../search/variants";
import type { InconclusiveReason, RunOutcome } from "../types/outcome";
import { familiesOf, isFaultStep, keepFamilies } from "../faults";
import type { Plan, Step } from "../types/plan";
import type { CallDigests } from "../types/result";
import { findingOf, retell } from "./blocks";
import { digestCalls } from "./call-digests";
import type { ReplayResult } from "./jobs";
import { addRun, emptyTally } from "./tally";

const MAX_VARIANT_RUNS = 400;
/**
 * A fix often moves the calls for good, so what a campaign spends on one file is counted, in calls and tasks: up to this
 * much at calls of the same name, and then the second number at other calls.
 */
const MAX_NEAR_EFFORT = 60_000;
const MAX_FAR_EFFORT = 3000;

const stale = (why: string): InconclusiveReason => ({
  problem: `the counterexample is stale: ${why}`,
  remedy: "Edit the file to fit the spec, or delete it and fuzz again.",
});

const nameOf = (step: Step | undefined): string => (step?.op === "command" ? step.name : (step?.op ?? ""));

function misfit(step: Step, { definition, settings }: LoadedSpec): string | undefined {
  const ownOps = definition.kind === "model" ? ["command", "open", "close"] : ["workload", "recover"];
  if (!isFaultStep(step) && ![...ownOps, "wait"].includes(step.op)) return `the spec is now a ${definition.kind}`;
  if ("process" in step && step.process >= settings.processes) return `the spec has no process ${step.process}`;
  if (step.op !== "command" || definition.kind !== "model") return undefined;
  if (!Object.hasOwn(definition.commands, step.name)) return `the model has no command "${step.name}"`;
  if (step.client >= settings.clients) return `the model has no client ${step.client}`;
  const missing = Object.keys(definition.commands[step.name]?.args ?? {}).find((key) => !Object.hasOwn(step.args, key));
  return missing && `"${step.name}" now takes an argument "${missing}", for which no value is saved`;
}

function* variantsOfMoved(plan: Plan, moved: readonly DisturbedStep[], effort: () => number): Generator<Plan> {
  let runs = 0;
  for (const near of [true, false]) {
    const limit = near ? MAX_NEAR_EFFORT : effort() + MAX_FAR_EFFORT;
    for (const variant of variantsInTurns(plan, moved, near)) {
      if (effort() >= limit || runs++ >= MAX_VARIANT_RUNS) break;
      yield variant;
    }
  }
}

export interface Manner {
  /** A plan that fails is not run again for its story, so that a breakpoint is not met twice. */
  once?: boolean | undefined;
  /** A plan that passes is not varied. */
  exact?: boolean | undefined;
  /** What the file records. If it covers every disturbed step, only those whose calls have moved are varied. */
  calls?: CallDigests | undefined;
}

export function* replayPlan(
  loadedSpec: LoadedSpec,
  saved: Plan,
  stopped: () => boolean,
  { once = false, exact: unvaried = false, calls }: Manner = {},
): Routine<ReplayResult> {
  const tally = emptyTally();
  const why = saved.steps.map((step) => misfit(step, loadedSpec)).find(Boolean);
  if (why) return { tally, inconclusive: stale(why), notes: [] };
  const plan = keepFamilies(saved, loadedSpec.settings.families);
  const notes = familiesOf(saved)
    .filter((family) => !loadedSpec.settings.families.includes(family))
    .map((family) => `The spec no longer promises to survive ${family}, so those faults were left out.`);

  function* run(each: Plan, narrate = false): Routine<RunOutcome> {
    const outcome = yield* loadedSpec.run(each, { narrate });
    addRun(tally, outcome);
    return outcome;
  }
  function* report(failing: Plan, more: string[]): Routine<ReplayResult> {
    const finding = yield* retell(loadedSpec, failing);
    return { tally, finding, inconclusive: finding ? undefined : UNREPEATABLE, notes: [...notes, ...more] };
  }

  const exact = yield* run(plan, once);
  if (exact.failure && once) return { tally, finding: findingOf(loadedSpec, plan, exact), notes };
  if (exact.failure) return yield* report(plan, []);
  const skipped = exact.steps.find(({ status }) => status === "skipped");
  const inconclusive =
    exact.inconclusive ??
    exact.unchecked[0] ??
    (skipped && stale(`the when of "${nameOf(skipped.step)}" no longer holds where it is called`));
  if (inconclusive || unvaried) return { tally, inconclusive: inconclusive || undefined, notes };

  const disturbed = yield* disturbedSteps(plan, exact, run);
  // Steps that were left out would shift the positions.
  const recorded = plan.steps.length === saved.steps.length && disturbed.every(({ position }) => calls?.[position]);
  const moved = disturbed.filter((step) => calls?.[step.position] !== digestCalls(step, loadedSpec.source.root));
  let effort = 0;
  const variants = recorded
    ? variantsOfMoved(plan, moved, () => effort)
    : variantsAt(plan, disturbed, MAX_VARIANT_RUNS);
  for (const variant of variants) {
    if (stopped())
      return { tally, inconclusive: { problem: "the replay was interrupted", remedy: "Run it again." }, notes };
    const outcome = yield* run(variant);
    effort += outcome.calls + outcome.tasks;
    if (outcome.failure)
      return yield* report(asRun(variant, outcome), [
        "The saved plan passes, but it fails with its faults or switches moved within their steps.",
      ]);
  }
  for (const { position, calls: made } of disturbed) {
    const step = plan.steps[position];
    if (made.length === 0 && step?.faults?.some(({ at }) => typeof at === "object"))
      notes.push(`"${nameOf(step)}" makes no system call any more, so its fault has nowhere to strike.`);
  }
  return { tally, notes };
}
