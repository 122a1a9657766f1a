/** A planner draws the plans of one block of runs, and learns from their outcomes where faults can strike. */
import type { RunOutcome } from "../types/outcome";
import type { Family, Plan } from "../types/plan";
import type { FsProfile } from "../types/machine";

/** What a campaign asks of every plan. */
export interface CampaignConfig {
  seed: number;
  fs: FsProfile;
  families: readonly Family[];
}

/** Makes the plans of one block of runs. What it learns stays in the block, so the number of workers changes nothing. */
export interface Planner {
  /** `run` counts from 0 over the whole campaign. */
  plan(run: number): Plan;
  learn(outcome: RunOutcome): void;
}
