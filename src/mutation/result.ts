/** What mutation testing found. */
import type { SuiteResult } from "../types/result";
import type { Edit } from "./edits";

/** Whether a mutant changes only the wording of a message, or anything else. */
export type Category = "behaviour" | "message_text";

/** One small change to one file. */
export interface Mutant {
  /** Stays the same while other lines of the file are edited. */
  id: string;
  file: string;
  mutator: string;
  category: Category;
  /** In order, and apart from each other. */
  edits: readonly Edit[];
  /** Lines and columns count from 1. */
  location: Record<"start" | "end", { line: number; column: number }>;
  /** Why a comment in the source says that no spec can kill it. */
  equivalentBecause: string | undefined;
}

export const STATUSES = ["killed", "survived", "uncovered", "inconclusive", "untried", "equivalent"] as const;
export type MutantStatus = (typeof STATUSES)[number];

export interface Kill {
  spec: string;
  /** The run's number in the campaign, from 1, or the path of a saved counterexample. */
  by: number | string;
  /** That of the failure, `endless`, or `cannot-run`. */
  kind: string;
  message: string;
}

export interface Verdict {
  status: MutantStatus;
  /** The runs that reach it, and those made with it. */
  reachedBy: number;
  runs: number;
  kill?: Kill | undefined;
  /** Why it is inconclusive or equivalent. */
  reason?: string | undefined;
  /** It was not run again: an earlier report says that it was killed. */
  carriedOver?: boolean;
}

export type Judged = Mutant & Verdict;

export interface MutationResult {
  /** The campaign on the unmutated code. Unless all of it passed, there are no mutants. */
  baseline: SuiteResult;
  completedAt: Date;
  interrupted: boolean;
  /** The text of each mutated file, by its real path. */
  sources: ReadonlyMap<string, string>;
  mutants: Judged[];
  notes: string[];
}

export interface Score {
  counts: Record<MutantStatus, number>;
  /** The percentage killed of those that are not set aside as equivalent, and of all. */
  score: number;
  scoreOfAll: number;
}

export function scoreOf(mutants: readonly Verdict[]): Score {
  const counts = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Score["counts"];
  for (const { status } of mutants) counts[status] += 1;
  // Rounded down, so that a score never looks as if it met a minimum that it misses.
  const share = (whole: number): number => (whole === 0 ? 0 : Math.floor((10_000 * counts.killed) / whole) / 100);
  return { counts, score: share(mutants.length - counts.equivalent), scoreOfAll: share(mutants.length) };
}

export const inCategory = (mutants: readonly Judged[], category: Category): Judged[] =>
  mutants.filter((mutant) => mutant.category === category);
