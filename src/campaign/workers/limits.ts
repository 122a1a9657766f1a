/** What a worker may use, and what the user is told when a job has gone beyond that. */
import type { InconclusiveReason } from "../../types/outcome";

export interface WorkerLimits {
  heapMb: number;
  /** Code that cannot be counted, such as a regular expression, is given up on after this long in one run. */
  stallMs: number;
  /** After Ctrl-C, jobs have this long to end by themselves. */
  graceMs: number;
}

/** The last resort, for memory that a run's own checks do not see in time. It is measured for the whole process. */
export const MAX_RESIDENT_MB_PER_WORKER = 4096;

const MEMORY_REMEDY =
  "Look for code that allocates without end; lower limits.work in the spec to have it reported as a hang.";

export const outOfHeap = ({ heapMb }: WorkerLimits): InconclusiveReason => ({
  problem: `a run used more than ${heapMb} MB of memory`,
  remedy: MEMORY_REMEDY,
});

export const OUT_OF_RESIDENT_MEMORY: InconclusiveReason = {
  problem: `the runs used more than ${MAX_RESIDENT_MB_PER_WORKER} MB of memory for each worker`,
  remedy: MEMORY_REMEDY,
};

export const stalled = ({ stallMs }: WorkerLimits): InconclusiveReason => ({
  problem: `one run took more than ${stallMs / 1000} s of real time without reaching any limit`,
  remedy:
    "Look for a slow regular expression, or a loop around costly native calls; lower limits.work in the spec to have such a loop reported as a hang.",
});

export const CUT_OFF: InconclusiveReason = { problem: "it was interrupted", remedy: "Run it again, to its end." };
