/** The threads that run mutants. A mutant may take its thread down: the next job then gets a new one. */
import path from "node:path";
import { Worker } from "node:worker_threads";
import { BeyondLimits, EngineBug, UsageError, ensure } from "../types/errors";
import type { MutationJobName, MutationJobs, MutationReply, MutationSetup } from "./jobs";

const MAX_HEAP_MB = 2048;
/** For work that is not counted, such as a regular expression that backtracks. */
const MAX_SILENCE_MS = 60_000;

const beyond = (problem: string): Error => new BeyondLimits(problem, 'Look into it with "powercut fuzz".');

export class Crew {
  private readonly idle: Worker[] = [];
  private readonly all = new Set<Worker>();
  private closed = false;

  /** Aborting `signal` ends every job at once, with its reason. */
  constructor(
    readonly size: number,
    private readonly setup: MutationSetup,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** Calls `work` on each item, on as many at once as there are threads. The results are in the items' order. */
  async map<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
    const results: Result[] = [];
    const waiting = items.entries();
    const lane = async (): Promise<void> => {
      for (const [index, item] of waiting) results[index] = await work(item);
    };
    await Promise.all(Array.from({ length: this.size }, lane));
    return results;
  }

  /** For the `work` of `map`, one job at a time. */
  async run<Name extends MutationJobName>(
    name: Name,
    spec: string,
    input: MutationJobs[Name][0],
  ): Promise<MutationJobs[Name][1]> {
    this.signal?.throwIfAborted();
    const worker = this.idle.pop() ?? this.start();
    worker.postMessage({ name, spec, input });
    try {
      const value = await this.answerOf(worker);
      this.idle.push(worker);
      return value as MutationJobs[Name][1];
    } catch (error) {
      void worker.terminate();
      throw error;
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.all].map((worker) => worker.terminate()));
  }

  private start(): Worker {
    ensure(!this.closed, "no job starts after the last has ended");
    const worker = new Worker(path.join(__dirname, "worker.js"), {
      workerData: this.setup,
      resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
    });
    this.all.add(worker);
    return worker.on("error", () => undefined).on("exit", () => this.all.delete(worker));
  }

  private answerOf(worker: Worker): Promise<unknown> {
    const { signal } = this;
    let release: () => void;
    return new Promise((resolve, reject) => {
      const silence = setTimeout(
        () => reject(beyond(`a run took over ${MAX_SILENCE_MS / 1000} s without reaching any limit`)),
        MAX_SILENCE_MS,
      );
      const hear = (reply: MutationReply): void => {
        if (reply === "running") silence.refresh();
        else if ("value" in reply) resolve(reply.value);
        else reject("usage" in reply ? new UsageError(...reply.usage) : new EngineBug(reply.crash));
      };
      const fail = ({ code, stack }: NodeJS.ErrnoException): void =>
        reject(
          code === "ERR_WORKER_OUT_OF_MEMORY" ? beyond(`a run used over ${MAX_HEAP_MB} MB`) : new EngineBug(stack),
        );
      const exit = (code: number): void => reject(new EngineBug(`a worker exited with code ${code}`));
      const abort = (): void => reject(signal?.reason);
      worker.on("message", hear).on("error", fail).on("exit", exit);
      signal?.addEventListener("abort", abort);
      release = () => {
        clearTimeout(silence);
        worker.off("message", hear).off("error", fail).off("exit", exit);
        signal?.removeEventListener("abort", abort);
      };
    }).finally(() => release());
  }
}

export async function withCrew<Result>(crew: Crew, work: (crew: Crew) => Promise<Result>): Promise<Result> {
  try {
    return await work(crew);
  } finally {
    await crew.close();
  }
}
