import type { RunOutcome } from "../types/outcome";
import type { Family, Plan } from "../types/plan";
import type { FsProfile } from "../types/world";

/** The parts of the search for a model's bugs. Each can be turned off, so that the benchmark can show what it gains. */
export interface Guidance {
  /** Each run favours some commands and some families of faults. */
  swarm: boolean;
  /** Runs of up to 150 commands, and not of up to ten. */
  depth: boolean;
  /** Faults go for steps that write, for rare paths and for recovery, and follow one another closely. */
  aim: boolean;
}

export const GUIDED: Guidance = { swarm: true, depth: true, aim: true };

/** What a campaign asks of every plan. */
export interface Brief {
  seed: number;
  fs: FsProfile;
  families: readonly Family[];
  guidance?: Guidance;
}

/** Makes the plans of one block of runs. What it learns stays in the block, so the number of workers changes nothing. */
export interface Planner {
  /** `run` counts from 0 over the whole campaign. */
  plan(run: number): Plan;
  learn(outcome: RunOutcome): void;
}
