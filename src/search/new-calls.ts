/**
 * Notices calls that this block has not seen before, and keeps the faults that have yet to be tried there.
 *
 * A call site is told by what is cheap to know: the kind of step, the call's name and number, and the name of the call before.
 */
import { isFaultStep, kindOf } from "../faults";
import type { FaultFamily } from "../faults/family";
import { stemOf } from "../faults/points";
import type { CallRecord, RunOutcome, StepRecord } from "../types/outcome";
import type { Fault, Plan, SpecStep, Step } from "../types/plan";
import type { RandomSource } from "../types/random";
import type { Settings } from "../types/settings";
import { keyOf, stores } from "./call-profile";

/** Past this many calls of one name, a step is in a loop, and the file's name says more than the number. */
const MAX_NUMBERED_CALLS = 16;
/** The neighbours of a new call, which get its faults too. */
const CALLS_BEFORE = 1;
const CALLS_AFTER = 6;
const MAX_STRETCH_CALLS = 80;
const MAX_DISCOVERIES = 200;
/** A step that stores in a new way after so many of its kind in one run has crossed a threshold. */
const THRESHOLD_REPEATS = 20;
const MAX_WAYS_OF_STEADY_STEP = 5;

/** A step that made new calls, and how to get there again. */
export interface Discovery {
  seed: number;
  /** The steps before it, as they were carried out. */
  prefix: readonly Step[];
  step: SpecStep;
  /** The new calls and their neighbours. */
  calls: readonly CallRecord[];
  sites: readonly number[];
  /** About what the prefix costs. */
  effort: number;
  /** No fault leads there, but only a long history or a long wait, so ordinary runs will not. */
  deep: boolean;
  /** Its kind of step has gone in so many ways already that one more is likelier to be chance than a threshold. */
  doubtful: boolean;
  /** For each family, in the order of the calls. Listed when they are first wanted. */
  untried: Map<FaultFamily, Fault[]>;
}

function digest(text: string, hash: number): number {
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

function siteOf(
  step: number,
  { syscall, nth, path, writes, pages }: CallRecord,
  before: CallRecord | undefined,
): number {
  const kind = digest(syscall, step * 4 + (writes ? 2 : 0) + (pages > 0 ? 1 : 0));
  const place =
    nth <= MAX_NUMBERED_CALLS ? kind + nth : digest(stemOf(path?.slice(path.lastIndexOf("/") + 1) ?? ""), kind);
  // Small integers are the fastest keys.
  return digest(before?.syscall ?? "", place) >> 1;
}

function stretchAround(calls: readonly CallRecord[], fresh: readonly number[]): CallRecord[] {
  const stretch: CallRecord[] = [];
  let end = 0;
  for (const index of fresh) {
    const start = Math.max(end, index - CALLS_BEFORE);
    end = index + 1 + CALLS_AFTER;
    stretch.push(...calls.slice(start, end));
  }
  return stretch;
}

const isFaulted = (step: Step): boolean => isFaultStep(step) || !!step.faults?.length;

function isLate(records: readonly StepRecord[], position: number): boolean {
  const { step } = records[position] as StepRecord;
  if (step.op === "wait") return step.advances !== undefined;
  const key = keyOf(step, false);
  const repeats = records.filter(
    (other, at) => at < position && other.status === "returned" && keyOf(other.step, false) === key,
  );
  return repeats.length >= THRESHOLD_REPEATS;
}

/** A crash only ended the step, while an error or a pause may be what led to the new calls. */
function withoutCrashes(step: SpecStep): SpecStep {
  return step.faults ? { ...step, faults: step.faults.filter((fault) => !("interrupt" in kindOf(fault))) } : step;
}

export class NewCalls {
  readonly discoveries: Discovery[] = [];
  private readonly seen = new Map<number, number>();
  /** For each kind of step, how often it has stored something in a new way. */
  private readonly ways = new Map<string, number>();

  /** The first `replayed` steps were copied from an earlier run, so they say nothing of how rare a call is. */
  learn({ seed }: Plan, { steps }: RunOutcome, effort: number, replayed: number, random: RandomSource): void {
    for (let position = replayed; position < steps.length; position++) {
      const record = steps[position] as StepRecord;
      const { fresh, sites } = this.count(record);
      if (fresh.length === 0 || this.discoveries.length >= MAX_DISCOVERIES) continue;
      const prefix = steps.slice(0, position).map(({ step }) => step);
      const step = withoutCrashes(record.step as SpecStep);
      const stretch = stretchAround(record.calls, fresh);
      const from = random.below(Math.max(1, stretch.length - MAX_STRETCH_CALLS));
      const storesAnew = !isFaulted(step) && fresh.some((index) => stores(record.calls[index] as CallRecord));
      const key = keyOf(step, false);
      const ways = (this.ways.get(key) ?? 0) + (storesAnew ? 1 : 0);
      this.ways.set(key, ways);
      this.discoveries.push({
        seed,
        prefix,
        step,
        calls: stretch.slice(from, from + MAX_STRETCH_CALLS),
        sites,
        effort: (effort * (position + 1)) / steps.length,
        deep: storesAnew && isLate(steps, position) && !prefix.some(isFaulted),
        doubtful: ways > MAX_WAYS_OF_STEADY_STEP,
        untried: new Map(),
      });
    }
  }

  /** Gives up the latest discoveries, from the `first` on, that cost too much to reach. A cheaper way there will be new again. */
  forgetCostly(first: number, mostEffort: number): void {
    for (const discovery of this.discoveries.splice(first)) {
      if (discovery.deep || discovery.effort <= mostEffort) this.discoveries.push(discovery);
      else for (const site of discovery.sites) this.seen.delete(site);
    }
  }

  /** How often the rarest of its new calls has been made by now. */
  sightings({ sites }: Discovery): number {
    return sites.reduce((least, site) => Math.min(least, this.seen.get(site) ?? 1), Infinity);
  }

  private count({ step, recovering, calls }: StepRecord): { fresh: number[]; sites: number[] } {
    const [fresh, sites]: [number[], number[]] = [[], []];
    const key = calls.length > 0 ? digest(keyOf(step, recovering), 0) : 0;
    for (let index = 0; index < calls.length; index++) {
      const site = siteOf(key, calls[index] as CallRecord, index > 0 ? calls[index - 1] : undefined);
      const times = this.seen.get(site) ?? 0;
      this.seen.set(site, times + 1);
      if (times > 0) continue;
      fresh.push(index);
      sites.push(site);
    }
    return { fresh, sites };
  }
}

/** The faults of one family that have yet to be tried at a discovery. Whoever tries one takes it out. */
export function untriedAt(
  discovery: Discovery,
  family: FaultFamily,
  random: RandomSource,
  settings: Settings,
): Fault[] {
  const { untried, calls } = discovery;
  if (!untried.has(family)) untried.set(family, family.everyFault?.(random, calls, settings) ?? []);
  return untried.get(family) as Fault[];
}
