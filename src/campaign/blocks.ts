/** The work on one block of runs, inside a worker. */
import type { Routine } from "../sim/pump";
import { ENDLESS_WORK } from "../oracle/failures";
import { UNREPEATABLE } from "../runner/halts";
import type { LoadedSpec } from "../runner/loaded-spec";
import type { Explorer } from "../search/explorer";
import { shrink } from "../search/shrinker";
import type { InconclusiveReason, RunOutcome } from "../types/outcome";
import { FAMILIES, familyNamed } from "../faults";
import type { Plan } from "../types/plan";
import type { Finding } from "../types/result";
import { recordCalls } from "./call-digests";
import { marksOf } from "./coverage";
import type { Block, BlockResult, UnshrunkFailure } from "./jobs";
import { addRun, emptyTally } from "./tally";

/** One run in this many is made twice, to see that it repeats itself. */
const REPEAT_EVERY_RUNS = 32;
/** A block gives up after this many runs that had no end or could not be judged: each has used up a limit. */
const MAX_COSTLY_RUNS = 3;

const repeats = (a: RunOutcome, b: RunOutcome): boolean => a.hash[0] === b.hash[0] && a.hash[1] === b.hash[1];

export function* explore(
  explorer: Explorer,
  { from, to }: Block,
  keepGoing: boolean,
  stopped: () => boolean,
  onFailure?: (unshrunk: UnshrunkFailure) => void,
): Routine<BlockResult> {
  const { loadedSpec } = explorer;
  const planner = yield* explorer.planner(from);
  const tally = emptyTally();
  if (explorer.vacuity) tally.unchecked.set(explorer.vacuity.remedy, explorer.vacuity);
  const unshrunkFailures: UnshrunkFailure[] = [];
  let endless = 0;
  const spent = (): boolean => tally.inconclusiveRuns + endless >= MAX_COSTLY_RUNS;
  for (let run = from; run < to && !spent() && !stopped(); run++) {
    const plan = planner.plan(run);
    const outcome = yield* loadedSpec.run(plan);
    planner.learn(outcome);
    const doubled = !outcome.failure && !outcome.inconclusive && (run - from) % REPEAT_EVERY_RUNS === 0;
    addRun(
      tally,
      doubled && !repeats(outcome, yield* loadedSpec.run(plan)) ? { ...outcome, inconclusive: UNREPEATABLE } : outcome,
    );
    if (!outcome.failure) continue;
    if (outcome.failure.signature === ENDLESS_WORK) endless += 1;
    const key = `${outcome.failure.signature} ${FAMILIES.filter((family) => outcome.fired[family]).join()}`;
    if (!unshrunkFailures.some((unshrunk) => unshrunk.key === key)) {
      const unshrunk = {
        run,
        key,
        finding: findingOf(loadedSpec, plan, outcome) as Finding,
        trimmed: trim(plan, outcome),
      };
      unshrunkFailures.push(unshrunk);
      onFailure?.(unshrunk);
    }
    if (!keepGoing) break;
  }
  tally.files = marksOf(loadedSpec, tally);
  return { tally, unshrunkFailures, abandoned: spent(), exhaustiveAt: explorer.exhaustiveAt };
}

function trim(plan: Plan, { steps }: RunOutcome): Plan {
  const taken = steps.filter(({ status }) => status !== "skipped" && status !== "unreached");
  return { ...plan, steps: taken.map(({ step }) => step) };
}

/** Nothing, if it was hurried before the plan had been drawn again. */
export function* shrinkLastRun(
  explorer: Explorer,
  { from, to }: Block,
  hurried: () => boolean,
): Routine<{ finding: Finding } | { inconclusive: InconclusiveReason } | undefined> {
  const { loadedSpec, args } = explorer;
  const planner = yield* explorer.planner(from);
  args.shrinkable = true;
  for (let run = from; run < to - 1 && !hurried(); run++) planner.learn(yield* loadedSpec.run(planner.plan(run)));
  if (hurried()) {
    args.shrinkable = false;
    return undefined;
  }
  const plan = planner.plan(to - 1);
  const { failure, ...outcome } = yield* loadedSpec.run(plan);
  const finding =
    failure && (yield* retell(loadedSpec, yield* shrink(loadedSpec, plan, { ...outcome, failure }, { args, hurried })));
  args.shrinkable = false;
  if (!finding) return { inconclusive: UNREPEATABLE };
  return { finding: hurried() ? finding : { ...finding, calls: yield* recordCalls(loadedSpec, finding.plan) } };
}

/** Runs a failing plan once more, with a narrator. Nothing, if it does not fail again. */
export function* retell(loadedSpec: LoadedSpec, plan: Plan): Routine<Finding | undefined> {
  return findingOf(loadedSpec, plan, yield* loadedSpec.run(plan, { narrate: true }));
}

export function findingOf(
  loadedSpec: LoadedSpec,
  plan: Plan,
  { failure, story, fired }: RunOutcome,
): Finding | undefined {
  if (!failure) return undefined;
  const promised = promisesOf(loadedSpec);
  const struck = FAMILIES.filter((family) => fired[family]);
  return {
    failure,
    plan,
    story,
    promises: Object.fromEntries(struck.map((family) => [family, promised[family] ?? ""])),
  };
}

function promisesOf({ definition, settings }: LoadedSpec): Finding["promises"] {
  // A scenario's `check` takes the place of every guarantee: `survives` then only says what is injected.
  if (definition.kind === "scenario" && definition.check) return {};
  const { families, guarantees, survives } = settings;
  return Object.fromEntries(
    families.map((name) => [name, familyNamed(name).describePromise?.(survives) ?? guarantees[name]]),
  );
}
