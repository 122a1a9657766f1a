/** The worker pool as `mutate` uses it: it runs the jobs of jobs.ts, with the mutants compiled in. */
import path from "node:path";
import type { WorkerLimits } from "../campaign/workers/limits";
import { WorkerPool } from "../campaign/workers/worker-pool";
import type { MutationJobName, MutationJobs, MutationRequest, MutationSetup } from "./jobs";

/** Lower than a campaign's, since many mutants run into them. A job that is cut short has nothing worth waiting for. */
const LIMITS: WorkerLimits = { heapMb: 2048, stallMs: 60_000, graceMs: 0 };

export class MutantPool extends WorkerPool<MutationRequest> {
  run<Name extends MutationJobName>(
    name: Name,
    spec: string,
    input: MutationJobs[Name][0],
  ): Promise<MutationJobs[Name][1]> {
    return this.submit({ name, spec, input }) as Promise<MutationJobs[Name][1]>;
  }
}

/** Gives nothing if `signal` interrupted the work. */
export async function withMutantPool<Result>(
  setup: MutationSetup,
  { workers, signal }: { workers: number; signal?: AbortSignal | undefined },
  work: (pool: MutantPool) => Promise<Result>,
): Promise<Result | undefined> {
  const pool = new MutantPool(workers, { entry: path.join(__dirname, "worker.js"), setup, limits: LIMITS });
  pool.interruptOn(signal);
  try {
    return await work(pool);
  } catch (error) {
    if (pool.interrupted) return undefined;
    throw error;
  } finally {
    await pool.close();
  }
}
