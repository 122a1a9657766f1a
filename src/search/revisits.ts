/**
 * Goes back to new calls with faults. A revisit repeats the steps that led there, and then the step itself several times,
 * each time with the next fault: what a crash cut short is usually begun again, so one prefix serves them all.
 */
import { kindOf } from "../faults";
import type { FaultFamily } from "../faults/family";
import { replaces } from "../faults/points";
import { same } from "../oracle/compare";
import { hits } from "../runner/activity";
import type { CallRecord, RunOutcome } from "../types/outcome";
import { withFault } from "../types/plan";
import type { Fault, SpecStep, Step } from "../types/plan";
import type { RandomSource } from "../types/random";
import type { Settings } from "../types/settings";
import type { ModelPlanDraft } from "./model-draft";
import { restartOf } from "./model-steps";
import type { StepDrawer } from "./model-steps";
import { untriedAt } from "./new-calls";
import type { Discovery, NewCalls } from "./new-calls";

const FAULTS_IN_REVISIT = [1, 2, 2, 3, 3];
const MAX_FAULTS_IN_DEEP_REVISIT = 6;
const COMMANDS_AFTERWARDS = [0, 1, 1, 2, 4];
/** Damage is aimed at no call, and so has no revisits of its own. It ends this share of the others. */
const DAMAGED_AFTERWARDS = 0.5;
/** Each fault on the way makes a discovery this much less worth going back to, since there is no end of such paths. */
const WEIGHT_PER_EARLIER_FAULT = 0.6;
const WEIGHT_PER_OWN_FAULT = 0.15;
const WEIGHT_OF_READS = 0.2;

export interface Revisit {
  discovery: Discovery;
  family: FaultFamily;
  /** The list that its faults come from. */
  untried: Fault[];
  /** Each fault, and the position of its step. */
  tried: Map<Fault, number>;
}

const faultsIn = (steps: readonly Step[]): number => steps.reduce((sum, { faults }) => sum + (faults?.length ?? 0), 0);

/** Every fault gets its turn. The first turns go to those that leave something half done. */
function worthOf({ at }: Fault, calls: readonly CallRecord[]): number {
  const index = calls.findIndex((call) => hits(at, call));
  const call = calls[index];
  if (!call) return 1;
  const before = calls.findLast((other, place) => place < index && other.writes);
  return before && replaces(before) ? 3 : call.bytes > 1 ? 2 : call.writes ? 1 : 0.2;
}

/** One of these `families` at one of these `discoveries`: rather a rare one, a cheap one and one with much left to try. */
export function chooseRevisit(
  random: RandomSource,
  settings: Settings,
  newCalls: NewCalls,
  discoveries: readonly Discovery[],
  families: readonly FaultFamily[],
): Revisit | undefined {
  const options = discoveries
    .flatMap((discovery) =>
      families.map((family) => ({ discovery, family, untried: untriedAt(discovery, family, random, settings) })),
    )
    .filter(({ untried }) => untried.length > 0);
  if (options.length === 0) return undefined;
  const chosen = random.weighted(options, ({ discovery, untried }) => {
    const { prefix, step, calls, effort } = discovery;
    const discount = WEIGHT_PER_EARLIER_FAULT ** faultsIn(prefix) * WEIGHT_PER_OWN_FAULT ** faultsIn([step]);
    return (
      (discount * untried.length * (calls.some(({ writes }) => writes) ? 1 : WEIGHT_OF_READS)) /
      Math.sqrt(effort * newCalls.sightings(discovery))
    );
  });
  return { ...chosen, tried: new Map() };
}

/** Fills an empty draft. Gives the position from which its steps are new. */
export function draftRevisit(
  draft: ModelPlanDraft,
  drawer: StepDrawer,
  { discovery, family, untried, tried }: Revisit,
): number {
  const { steps, random, settings } = draft;
  const { prefix, step, calls, deep } = discovery;
  // A wait costs as much the second time as the first.
  const count = step.op === "wait" ? 1 : deep ? MAX_FAULTS_IN_DEEP_REVISIT : random.pick(FAULTS_IN_REVISIT);
  const weights = untried.map((fault) => worthOf(fault, calls));
  const chosen = new Set(Array.from({ length: count }, () => untried[random.weightedIndex(weights)]));
  const faults = untried.filter((fault) => chosen.has(fault));
  const drawCommand = drawer.commands(random);
  // With the same arguments, a command that was lost could not be told from one that was not.
  const again = (): SpecStep => (step.op === "command" ? { ...step, args: drawCommand(step.name, 0).args } : step);

  for (const earlier of prefix) steps.push(earlier);
  for (const [index, fault] of faults.entries()) {
    const struck = index === 0 ? step : again();
    tried.set(fault, steps.length);
    if (index === faults.length - 1) {
      steps.push(struck, ...drawer.mixed(random, settings, random.pick(COMMANDS_AFTERWARDS)));
      draft.place(family, fault, tried.get(fault) as number, calls, 0);
      break;
    }
    steps.push(withFault(struck, fault));
    // What an error did to the disk shows only after a restart, and the next try might mend it.
    if (kindOf(fault).effect === "error" && random.chance(0.6)) steps.push({ op: "close", process: step.process });
    if (step.op !== "open") steps.push({ op: "open", process: step.process });
  }
  // Likewise what was written on top of a recovery.
  if (deep) steps.push(...restartOf(step.process));
  else draft.drawNext("crash", DAMAGED_AFTERWARDS, 0)?.addToModel?.(draft, { position: steps.length, depth: 1 });
  return prefix.length + 1;
}

/** A fault whose call did not come again is kept for another revisit, unless it had the first turn. */
export function settleRevisit({ untried, tried }: Revisit, { steps }: RunOutcome): void {
  for (const [turn, [fault, position]] of [...tried].entries()) {
    const record = steps[position];
    const struck = record?.step.faults?.some(({ kind, at }) => kind === fault.kind && same(at, fault.at));
    // Every step returns, whether or not it made the new calls.
    if (turn === 0 || (struck && typeof fault.at === "object")) untried.splice(untried.indexOf(fault), 1);
  }
}
