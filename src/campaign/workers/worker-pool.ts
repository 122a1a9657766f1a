/**
 * The pool of worker threads, for campaigns and mutants alike. It hands each job to an idle worker, in the order asked,
 * but that a worker stays with the topic that it has loaded while there are jobs of that.
 *
 * It knows nothing of what the jobs do. A subclass names the workers' entry file and gives its jobs their types. A job
 * that takes its worker down costs only that job: it throws `BeyondLimits` or `EngineBug`, and the thread is replaced.
 */
import { CUT_OFF } from "./limits";
import { PooledWorker } from "./pooled-worker";
import type { PoolState, WorkerOptions } from "./pooled-worker";
import { toError } from "./protocol";

export interface SubmitOptions {
  /** Aborting it asks the job to end early. One that has not begun throws `BeyondLimits`. */
  signal?: AbortSignal | undefined;
  onPartial?: (partial: unknown) => void;
  /** What a worker has to load for the job, and then has at hand for the next. */
  topic?: string;
}

interface Waiting {
  topic: string | undefined;
  start: (worker: PooledWorker) => void;
}

export class WorkerPool<Request> implements PoolState {
  private interruptedAt: number | undefined;
  private closed = false;
  private readonly workers: PooledWorker[];
  private readonly idle: PooledWorker[];
  private readonly waiting: Waiting[] = [];
  private readonly topics = new Map<PooledWorker, string | undefined>();
  private assigning = false;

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
  async submit(request: Request, { signal, onPartial, topic }: SubmitOptions = {}): Promise<unknown> {
    const worker = await new Promise<PooledWorker>((start) => {
      this.waiting.push({ topic, start });
      this.assignSoon();
    });
    try {
      const unwanted = this.overdue || this.closed || signal?.aborted;
      if (!unwanted) this.topics.set(worker, topic);
      const reply = unwanted ? { inconclusive: CUT_OFF } : await worker.run(request, signal, onPartial);
      if ("value" in reply) return reply.value;
      throw toError(reply);
    } finally {
      this.idle.push(worker);
      this.assignSoon();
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

  /** Not at once, so that the caller who has just got a result can ask for the job that follows from it. */
  private assignSoon(): void {
    if (this.assigning) return;
    this.assigning = true;
    setImmediate(() => {
      this.assigning = false;
      this.assign();
    });
  }

  private assign(): void {
    const { idle, waiting } = this;
    const served = new Map(
      this.workers.flatMap((worker) => (idle.includes(worker) ? [] : [[worker, this.topics.get(worker)]])),
    );
    const give = (worker: PooledWorker, job: Waiting | undefined): void => {
      if (!job) return;
      idle.splice(idle.indexOf(worker), 1);
      waiting.splice(waiting.indexOf(job), 1);
      served.set(worker, job.topic);
      job.start(worker);
    };
    const loaded = (worker: PooledWorker) => (job: Waiting) => worker.started && job.topic === this.topics.get(worker);
    for (const worker of idle.toReversed()) give(worker, waiting.find(loaded(worker)));
    const unserved = (job: Waiting): boolean => ![...served.values()].includes(job.topic);
    for (const worker of idle.toReversed()) give(worker, waiting.find(unserved) ?? waiting[0]);
  }
}
