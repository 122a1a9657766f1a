/** The worker pool as `fuzz` and `replay` use it: it runs the jobs of jobs.ts, and notes what they load of the patch. */
import path from "node:path";
import type { Patch } from "../loader";
import { BeyondLimits } from "../types/errors";
import type { JobName, JobResult, Jobs, PartialResult, Request, UnshrunkFailure, WorkerSetup } from "./jobs";
import type { RunCount } from "./tally";
import type { WorkerLimits } from "./workers/limits";
import { WorkerPool } from "./workers/worker-pool";

export { CUT_OFF } from "./workers/limits";

const LIMITS: WorkerLimits = { heapMb: 3072, stallMs: 90_000, graceMs: 3000 };

interface JobOptions {
  /** Aborting it makes a block end early. */
  signal?: AbortSignal | undefined;
  onFailure?: (unshrunk: UnshrunkFailure) => void;
  onCount?: (count: RunCount) => void;
}

export class Pool extends WorkerPool<Request> {
  /** The files of the patch that some job has loaded. */
  readonly patchedFilesLoaded = new Set<string>();
  /** Whether any job has come to its end. */
  used = false;
  private generation = 0;

  constructor(
    size: number,
    readonly patch: Patch | undefined,
  ) {
    super(size, { entry: path.join(__dirname, "worker.js"), setup: { patch } satisfies WorkerSetup, limits: LIMITS });
  }

  /** Throws the worker's `UsageError`, `BeyondLimits` or `EngineBug`. */
  async run<Name extends JobName>(
    name: Name,
    spec: string,
    input: Jobs[Name][0],
    { signal, onFailure, onCount }: JobOptions = {},
  ): Promise<Jobs[Name][1]> {
    const request = { name, spec, input, generation: this.generation };
    const onPartial = (message: unknown): void => {
      const partial = message as PartialResult;
      if ("failure" in partial) onFailure?.(partial.failure);
      else onCount?.(partial.count);
    };
    const { value, patchedFiles } = (await this.submit(request, { signal, onPartial, topic: spec })) as JobResult<Name>;
    this.used = true;
    for (const file of patchedFiles) this.patchedFilesLoaded.add(file);
    return value;
  }

  /** Later jobs read their code from the disk again. */
  forgetCode(): void {
    this.generation += 1;
  }
}

/** A job that hit a limit of the engine gives the reason in place of its result. */
export async function orInconclusive<T>(
  job: Promise<T>,
): Promise<T | { inconclusive: { problem: string; remedy: string } }> {
  try {
    return await job;
  } catch (error) {
    if (error instanceof BeyondLimits) return { inconclusive: { problem: error.problem, remedy: error.remedy } };
    throw error;
  }
}
