/**
 * The few runs of each block that go far enough to cross a threshold: many commands, many large values, or a long wait.
 * They have no restart, which would reset a count in memory, and no fault before their end. Each is sized by what the
 * block's earlier runs cost, so a costly system gets short ones.
 */
import { replaces } from "../faults/points";
import { MAX_ADVANCES_IN_WAIT } from "../runner/run-loop";
import type { RunOutcome } from "../types/outcome";
import type { Step } from "../types/plan";
import type { RandomSource } from "../types/random";
import type { Settings } from "../types/settings";
import { stores } from "./call-profile";
import { isTakenCommand } from "./effort";
import { LargeValues } from "./large-values";
import { openAll } from "./model-steps";
import type { StepDrawer } from "./model-steps";

/** A block's long run may cost this much, times the block's entry in `REACH`. */
const LONG_RUN_EFFORT = 3500;
/** Blocks take these in turn, so that a longer campaign also goes further. */
const REACH = [1, 4, 1, 1, 8, 1, 2, 1];
/** The share of that effort, by what the commands do to the disk. Most thresholds are about something that grows. */
const SHARES = { adding: 1, replacing: 0.35, nothing: 0.2 };
/** The first long run is no longer than this. It shows what a command costs once the state has grown. */
const FIRST_COMMANDS = 120;
const MAX_COMMANDS = 4000;
/** Where a crash may bring back any earlier state, it leaves a candidate for each command, until a view tells them apart. */
const MAX_COMMANDS_WITH_ROLLBACK = { observed: 600, unobserved: 40 };
const MAX_COMMANDS_WITH_LARGE_VALUES = 600;
/** The next long run must be this much longer than the last to be worth making. */
const MIN_GROWTH = 1.5;
const LARGE_ELEMENTS_PER_EFFORT = 25;
/** A timer's task is cheap, and a day has 86,400 seconds. */
const WAIT_EFFORT_FACTOR = 8;
const COMMANDS_BEFORE_WAIT = 6;

interface Habits {
  runs: number;
  /** Of those, how many stored something, and how many also took something away. */
  stored: number;
  tidied: number;
}

function mostCommands({ guarantees, survives }: Settings, observed: boolean): number {
  const most = MAX_COMMANDS_WITH_ROLLBACK[observed ? "observed" : "unobserved"];
  const rollsBack = Object.values(guarantees).includes("prefix") || (survives.corruption?.rollback ?? 0) > most;
  return rollsBack ? most : MAX_COMMANDS;
}

export class LongRuns {
  private readonly habits = new Map<string, Habits>();
  /** The latest long run, or until there is one, the longest of the others. */
  private measured = { commands: 0, effort: 0 };
  private weights: number[] | undefined;
  /** The shortest of the waits that busy timers cut short. */
  private cutWait: { ms: number; effort: number } | undefined;
  private readonly reach: number;

  constructor(
    private readonly drawer: StepDrawer,
    block: number,
  ) {
    this.reach = REACH[block % REACH.length] as number;
  }

  get effort(): number {
    return LONG_RUN_EFFORT * this.reach;
  }

  learn({ steps }: RunOutcome, effort: number, long: boolean): void {
    let commands = 0;
    for (const record of steps) {
      const { step, calls, cutToMs } = record;
      if (cutToMs && cutToMs < (this.cutWait?.ms ?? Infinity) && step.op === "wait" && !step.advances)
        this.cutWait = { ms: cutToMs, effort: MAX_ADVANCES_IN_WAIT + calls.length };
      if (step.op !== "command" || !isTakenCommand(record)) continue;
      commands += 1;
      if (this.weights) continue;
      const habits = this.habits.get(step.name) ?? { runs: 0, stored: 0, tidied: 0 };
      this.habits.set(step.name, habits);
      habits.runs += 1;
      if (calls.some(stores)) habits.stored += 1;
      if (calls.some(replaces)) habits.tidied += 1;
    }
    if (long || (!this.weights && commands > this.measured.commands)) this.measured = { commands, effort };
  }

  /** Nothing, if no run much longer than the last can be afforded. `promising`: the last was still reaching new calls. */
  manyCommands(random: RandomSource, settings: Settings, promising: boolean): Step[] | undefined {
    const { commands, effort } = this.measured;
    const first = !this.weights;
    const weights = (this.weights ??= this.drawWeights(random));
    const favourite = this.drawer.names[weights.indexOf(1)] as string;
    const share =
      SHARES[this.shareStored(favourite) === 0 ? "nothing" : this.tidies(favourite) ? "replacing" : "adding"];
    const allowed = first ? LONG_RUN_EFFORT : this.effort * share * (promising ? 2 : 1);
    const most = Math.min(first ? FIRST_COMMANDS : Infinity, mostCommands(settings, this.drawer.observed));
    const length = Math.min(most, Math.floor((commands * allowed) / Math.max(1, effort)));
    return length < (first ? 1 : MIN_GROWTH * commands) ? undefined : this.draw(random, settings, weights, length);
  }

  /** Nothing, if no argument can be large. */
  largeValues(random: RandomSource, settings: Settings): Step[] | undefined {
    const { drawer, measured } = this;
    if (!drawer.names.some((name) => drawer.canBeLarge(name))) return undefined;
    const weights = drawer.names.map((name) => (drawer.canBeLarge(name) ? 0.2 + this.shareStored(name) : 0.02));
    const large = new LargeValues(random, 1, LARGE_ELEMENTS_PER_EFFORT * this.effort);
    const affordable = Math.ceil((measured.commands * this.effort) / Math.max(1, measured.effort) / 4);
    const length = Math.min(MAX_COMMANDS_WITH_LARGE_VALUES, mostCommands(settings, drawer.observed), affordable);
    return this.draw(random, settings, weights, length, large);
  }

  /** Waits for the slowest timer that can be afforded, if faster ones have kept ordinary waits from reaching it. */
  longWait(random: RandomSource, settings: Settings): Step[] | undefined {
    const { cutWait } = this;
    if (!cutWait) return undefined;
    const affordableMs = (cutWait.ms * WAIT_EFFORT_FACTOR * this.effort) / cutWait.effort;
    const slowestMs = Math.max(0, ...settings.scalesMs.filter((ms) => ms <= affordableMs));
    if (slowestMs <= cutWait.ms) return undefined;
    const ms = Math.ceil(slowestMs + cutWait.ms / 10);
    const advances = Math.ceil((2 * ms) / cutWait.ms) * MAX_ADVANCES_IN_WAIT;
    const weights = this.drawer.names.map((name) => 0.2 + this.shareStored(name));
    return [...this.draw(random, settings, weights, COMMANDS_BEFORE_WAIT), { op: "wait", ms, advances, process: 0 }];
  }

  private shareStored(name: string): number {
    const { stored = 0, runs = 1 } = this.habits.get(name) ?? {};
    return stored / runs;
  }

  private tidies(name: string): boolean {
    const { stored = 0, tidied = 0 } = this.habits.get(name) ?? {};
    return 2 * tidied > stored;
  }

  /** 1 for a favourite, mostly one that stores. One that tidies up, where others do not, may be what keeps a threshold out of reach. */
  private drawWeights(random: RandomSource): number[] {
    const { names } = this.drawer;
    const others = names.filter((name) => !this.tidies(name));
    const chosen = others.length > 0 && random.chance(0.8) ? others : names;
    const adding = chosen.some((name) => this.shareStored(name) > 0);
    // Commands that store nothing may be filling a buffer.
    const pool = adding || random.chance(0.15) ? chosen : names;
    const favourite = random.weighted(pool, (name) => 0.03 + this.shareStored(name));
    // One that often does nothing needs the others to make way for it.
    const company = this.shareStored(favourite) < 0.5 ? 0.9 : random.pick([0, 0.1, 0.5]);
    return names.map((name) =>
      name === favourite ? 1 : pool.includes(name) ? 0.01 + company * this.shareStored(name) : 0,
    );
  }

  private draw(
    random: RandomSource,
    settings: Settings,
    weights: readonly number[],
    commands: number,
    large?: LargeValues,
  ): Step[] {
    const drawCommand = this.drawer.commands(random, large);
    const processes = random.chance(0.5) ? 1 : settings.processes;
    const steps = openAll(random, settings);
    for (let left = commands; left > 0 && !large?.spent; left--)
      steps.push(drawCommand(this.drawer.names[random.weightedIndex(weights)] as string, random.below(processes)));
    return steps;
  }
}
