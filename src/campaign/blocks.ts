/** The work on one block of runs, inside a worker. */
import type { Routine } from "../machine/pump";
import { ENDLESS_WORK } from "../oracle/failures";
import { UNREPEATABLE } from "../runner/halts";
import type { Subject } from "../runner/subject";
import type { Explorer } from "../search/explorer";
import { shrink } from "../search/shrinker";
import type { Doubt, RunOutcome } from "../types/outcome";
import { FAMILIES, familyNamed } from "../faults";
import type { Plan } from "../types/plan";
import type { Finding } from "../types/result";
import { marksOf } from "./coverage";
import type { Block, BlockResult, Sighting } from "./jobs";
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
  onSighting?: (sighting: Sighting) => void,
): Routine<BlockResult> {
  const { subject } = explorer;
  const planner = yield* explorer.planner(from);
  const tally = emptyTally();
  if (explorer.vacuity) tally.unchecked.set(explorer.vacuity.remedy, explorer.vacuity);
  const sightings: Sighting[] = [];
  let endless = 0;
  const spent = (): boolean => tally.doubtful + endless >= MAX_COSTLY_RUNS;
  for (let run = from; run < to && !spent() && !stopped(); run++) {
    const plan = planner.plan(run);
    const outcome = yield* subject.run(plan);
    planner.learn(outcome);
    const doubled = !outcome.failure && !outcome.doubt && (run - from) % REPEAT_EVERY_RUNS === 0;
    addRun(
      tally,
      doubled && !repeats(outcome, yield* subject.run(plan)) ? { ...outcome, doubt: UNREPEATABLE } : outcome,
    );
    if (!outcome.failure) continue;
    if (outcome.failure.signature === ENDLESS_WORK) endless += 1;
    const key = `${outcome.failure.signature} ${FAMILIES.filter((family) => outcome.fired[family]).join()}`;
    if (!sightings.some((sighting) => sighting.key === key)) {
      const sighting = {
        run,
        key,
        finding: findingOf(subject, plan, outcome) as Finding,
        trimmed: trim(plan, outcome),
      };
      sightings.push(sighting);
      onSighting?.(sighting);
    }
    if (!keepGoing) break;
  }
  tally.files = marksOf(subject, tally);
  return { tally, sightings, abandoned: spent(), exhaustiveAt: explorer.exhaustiveAt };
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
): Routine<{ finding: Finding } | { doubt: Doubt } | undefined> {
  const { subject, args } = explorer;
  const planner = yield* explorer.planner(from);
  args.shrinkable = true;
  for (let run = from; run < to - 1 && !hurried(); run++) planner.learn(yield* subject.run(planner.plan(run)));
  if (hurried()) {
    args.shrinkable = false;
    return undefined;
  }
  const plan = planner.plan(to - 1);
  const { failure, ...outcome } = yield* subject.run(plan);
  const finding =
    failure && (yield* retell(subject, yield* shrink(subject, plan, { ...outcome, failure }, { args, hurried })));
  args.shrinkable = false;
  return finding ? { finding } : { doubt: UNREPEATABLE };
}

/** Runs a failing plan once more, with a narrator. Nothing, if it does not fail again. */
export function* retell(subject: Subject, plan: Plan): Routine<Finding | undefined> {
  return findingOf(subject, plan, yield* subject.run(plan, { narrate: true }));
}

export function findingOf(subject: Subject, plan: Plan, { failure, story, fired }: RunOutcome): Finding | undefined {
  if (!failure) return undefined;
  const promised = promisesOf(subject);
  const struck = FAMILIES.filter((family) => fired[family]);
  return {
    failure,
    plan,
    story,
    promises: Object.fromEntries(struck.map((family) => [family, promised[family] ?? ""])),
  };
}

function promisesOf({ definition, settings }: Subject): Finding["promises"] {
  // A scenario's `check` takes the place of every guarantee: `survives` then only says what is injected.
  if (definition.kind === "scenario" && definition.check) return {};
  const { families, guarantees, survives } = settings;
  return Object.fromEntries(
    families.map((name) => [name, familyNamed(name).describePromise?.(survives) ?? guarantees[name]]),
  );
}
