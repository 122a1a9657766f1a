/** What a campaign really looked at. */
import type { Family } from "./plan";
import type { Place } from "./story";

export interface CommandCoverage {
  name: string;
  /** It returned, or threw what the model expected. */
  completed: number;
  refused: number;
  /** A fault cut it short, or made it throw. */
  disturbed: number;
  skipped: number;
}

export interface FaultSite {
  family: Family;
  /** The system call that was struck, or for a fault between calls what it followed. */
  call: string;
  /** The innermost line of the code under test, if it is known. */
  place?: Place | undefined;
  count: number;
}

/** Lines that never ran. */
export interface Gap extends Place {
  lastLine: number;
  kind: "catch" | "branch" | "function";
  /** The first of them, trimmed. */
  text: string;
}

/** One block of a file. The first is the whole file. */
export interface BlockLayout extends Omit<Gap, "file"> {
  /** The number of the block that it is in. */
  parent: number;
  /** A compiler added it, as it does the helpers of decorators. It does not count. */
  generated?: true;
}

export interface Coverage {
  commands: CommandCoverage[];
  /** The most frequent first. */
  faults: FaultSite[];
  /** The blocks of the code under test, and how many of them ran. */
  blocks: number;
  blocksRun: number;
  /** `catch` blocks first. */
  gaps: Gap[];
  /** In how many runs each of the spec's `sometimes` occurred. */
  situations: { name: string; runs: number }[];
}

/** Simulated time from the start of an `open` or `recover` after a crash to its end. */
export interface RecoveryTimes {
  count: number;
  meanMs: number;
  maxMs: number;
}
