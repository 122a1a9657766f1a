/** What the main thread asks of a mutation worker, and what comes back. */
import type { Patch } from "../loader";
import type { Block } from "../campaign/jobs";
import type { Kill } from "./result";

/** A plan, from `v8.serialize`: thousands are kept, and a `Buffer` among their arguments must stay one. */
export type PackedPlan = Uint8Array;

export interface DrawnBlock {
  plans: PackedPlan[];
  /** All that has been loaded, by any process. */
  files: string[];
  /** The scripts that stand in for programs. */
  standIns: string[];
}

/** What a plan does when no mutant is on. */
export interface Reach {
  /** One bit for each mutant. */
  mutants: Uint8Array;
  /** A share of the spec's limits that is enough for it. */
  share: number;
}

export const hasBit = (bits: Uint8Array, index: number): boolean => ((bits[index >> 3]! >> (index & 7)) & 1) === 1;

/** A mutant is given up on after this many runs that could not be judged: each has used up a limit. */
export const MAX_INCONCLUSIVE_RUNS = 3;

export interface TrialResult {
  runs: number;
  /** The last run was the killer. */
  kill?: Pick<Kill, "kind" | "message">;
  /** Why each of the runs that could not be judged could not. */
  inconclusive: string[];
  /** The mutant made a call that the unmutated code never makes, and so one that none of its plans injects a fault at. */
  madeNewCall: boolean;
}

interface Attempt {
  mutant: number;
  /** A real time, as from `Date.now()`. */
  deadline: number;
}

export interface MutationJobs {
  /** Draws a block's plans, on the code as it is. */
  draw: [Block, DrawnBlock];
  /** No reach for a plan that does not pass. `knownCalls` names each call that a step has made. */
  reach: [{ plans: PackedPlan[] }, { reaches: (Reach | undefined)[]; knownCalls: Set<string> }];
  trial: [Attempt & { plans: { plan: PackedPlan; share: number }[]; knownCalls: ReadonlySet<string> }, TrialResult];
  /** A campaign on the mutant itself, from its first run. */
  campaign: [Attempt & { config: Block["config"]; runs: number; share: number }, TrialResult];
}

export interface MutationSetup {
  patch: Patch | undefined;
  mutants: number;
}

export type MutationJobName = keyof MutationJobs;

export interface MutationRequest {
  name: MutationJobName;
  spec: string;
  input: unknown;
}
