/**
 * The pool of worker threads, for campaigns and mutants alike. It hands each job to an idle worker, in the order asked.
 *
 * It knows nothing of what the jobs do. A subclass names the workers' entry file and gives its jobs their types. A job
 * that takes its worker down costs only that job: it throws `BeyondLimits` or `EngineBug`, and the thread is replaced.
 */
import { CUT_OFF } from "./limits";
import { PooledWorker } from "./pooled-worker";
import type { PoolState, WorkerOptions } from "./pooled-worker";
import { toError } from "./protocol";

export interface SubmitOptions {
  /** Aborting it asks the job to end early. */
  signal?: AbortSignal | undefined;
  onPartial?: (partial: unknown) => void;
}

export class WorkerPool<Request> implements PoolState {
  private interruptedAt: number | undefined;
  private closed = false;
  private readonly workers: PooledWorker[];
  private readonly idle: PooledWorker[];
  private readonly waiting: ((worker: PooledWorker) => void)[] = [];

  constructor(
    readonly size: number,
    private readonly options: WorkerOptions,
  ) {
    this.workers = Array.from({ length: size }, () => new PooledWorker(options, this));
    this.idle = this.workers.toReversed();
  }

  get interrupted(): boolean {
    return this.interruptedAt !== undefined;
  }

  /** It was interrupted so long ago that no job is waited for any more. */
  get overdue(): boolean {
    return performance.now() - (this.interruptedAt ?? Infinity) >= this.options.limits.graceMs;
  }

  get threads(): number {
    return this.workers.filter((worker) => worker.started).length;
  }

  /** Throws the worker's `UsageError`, `BeyondLimits` or `EngineBug`. */
  async submit(request: Request, { signal, onPartial }: SubmitOptions = {}): Promise<unknown> {
    const worker = this.idle.pop() ?? (await new Promise<PooledWorker>((resolve) => this.waiting.push(resolve)));
    try {
      const reply =
        this.overdue || this.closed ? { inconclusive: CUT_OFF } : await worker.run(request, signal, onPartial);
      if ("value" in reply) return reply.value;
      throw toError(reply);
    } finally {
      const next = this.waiting.shift();
      if (next) next(worker);
      else this.idle.push(worker);
    }
  }

  /** Calls `work` on each item, on as many at once as there are workers. The results are in the items' order. */
  async map<Item, Result>(items: readonly Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
    const results: Result[] = [];
    const remaining = items.entries();
    const drain = async (): Promise<void> => {
      for (const [index, item] of remaining) results[index] = await work(item);
    };
    await Promise.all(Array.from({ length: this.size }, drain));
    return results;
  }

  /** Once `signal` is aborted, every job is asked to end soon, with what it has. */
  interruptOn(signal: AbortSignal | undefined): void {
    if (signal?.aborted) this.interrupt();
    else signal?.addEventListener("abort", () => this.interrupt(), { once: true });
  }

  interrupt(): void {
    this.interruptedAt ??= performance.now();
    for (const worker of this.workers) worker.interrupt();
  }

  /** Stops every thread. No job starts afterwards. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all(this.workers.map((worker) => worker.stop()));
  }
}
