/** A planner draws the plans of one block of runs, and learns from their outcomes where faults can strike. */
import type { RunOutcome } from "../types/outcome";
import type { Family, Plan } from "../types/plan";
import type { FsProfile } from "../types/machine";

/** A planner lives for this many runs. */
export const BLOCK_RUNS = 100;

/** What a campaign asks of every plan. */
export interface CampaignConfig {
  seed: number;
  fs: FsProfile;
  /** Overrides the spec's `machine.os`. */
  os?: readonly string[] | undefined;
  families: readonly Family[];
  /** A scenario with one process is swept whole: each of its listed runs branches into all that can follow its fault. */
  sweep?: boolean | undefined;
}

/** The plans of a run that branches. Each is answered with its outcome. Gives whether a bound left any out. */
export type Branches = Generator<Plan, boolean, RunOutcome>;

/** Makes the plans of one block of runs. What it learns stays in the block, so the number of workers changes nothing. */
export interface Planner {
  /** `run` counts from 0 over the whole campaign. */
  plan(run: number): Plan;
  /** In a whole sweep, these take the place of the run's `plan`. */
  branches?(run: number): Branches | undefined;
  learn(outcome: RunOutcome): void;
}
