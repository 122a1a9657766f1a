/**
 * One worker, as the main thread sees it. It does one job at a time, and always gives a reply, even if its thread dies.
 *
 * The thread is started by the first job. It is stopped when a job stalls, runs out of memory or breaks off in the middle
 * of a run, since the engine may then be in any state. The next job starts a new one.
 */
import { Worker } from "node:worker_threads";
import type { InconclusiveReason } from "../../types/outcome";
import { CUT_OFF, MAX_RESIDENT_MB_PER_WORKER, OUT_OF_RESIDENT_MEMORY, outOfHeap, stalled } from "./limits";
import type { WorkerLimits } from "./limits";
import { CANCELLED, FLAG_COUNT, HEARTBEAT, INTERRUPTED } from "./protocol";
import type { Reply, WorkerData, WorkerMessage } from "./protocol";

const WATCH_EVERY_MS = 100;
/** Large enough that a run's objects die before they are first copied. */
const YOUNG_GENERATION_MB = 96;

export interface WorkerOptions {
  /** The path of a script that calls `serveJobs`. */
  entry: string;
  /** Plain data, which each thread gets when it starts. */
  setup: unknown;
  limits: WorkerLimits;
}

/** What a worker has to know of its pool. */
export interface PoolState {
  readonly threads: number;
  readonly overdue: boolean;
}

export class PooledWorker {
  private readonly flags = new Int32Array(new SharedArrayBuffer(FLAG_COUNT * Int32Array.BYTES_PER_ELEMENT));
  private thread: Worker | undefined;

  constructor(
    private readonly options: WorkerOptions,
    private readonly pool: PoolState,
  ) {}

  get started(): boolean {
    return this.thread !== undefined;
  }

  interrupt(): void {
    Atomics.store(this.flags, INTERRUPTED, 1);
  }

  async stop(): Promise<void> {
    const { thread } = this;
    this.thread = undefined;
    await thread?.terminate();
  }

  run(request: unknown, signal?: AbortSignal, onPartial?: (partial: unknown) => void): Promise<Reply> {
    const thread = (this.thread ??= this.start());
    const cancel = (): void => void Atomics.store(this.flags, CANCELLED, 1);
    Atomics.store(this.flags, CANCELLED, Number(signal?.aborted === true));
    thread.postMessage(request);
    return new Promise((resolve) => {
      const finish = (reply: Reply): void => {
        clearInterval(watchdog);
        signal?.removeEventListener("abort", cancel);
        thread.off("message", onMessage).off("error", onError).off("exit", onExit);
        if ("inconclusive" in reply || "crash" in reply) void this.stop();
        resolve(reply);
      };
      const onMessage = (message: WorkerMessage): void =>
        "partial" in message ? onPartial?.(message.partial) : finish(message);
      const onError = ({ code, stack }: NodeJS.ErrnoException): void =>
        finish(
          code === "ERR_WORKER_OUT_OF_MEMORY"
            ? { inconclusive: outOfHeap(this.options.limits) }
            : { crash: String(stack) },
        );
      const onExit = (code: number): void => finish({ crash: `a worker exited with code ${code}` });
      const watchdog = this.watch((inconclusive) => finish({ inconclusive }));
      signal?.addEventListener("abort", cancel);
      thread.on("message", onMessage).on("error", onError).on("exit", onExit);
    });
  }

  private start(): Worker {
    const { entry, setup, limits } = this.options;
    const workerData: WorkerData<unknown> = { setup, flags: this.flags };
    const thread = new Worker(entry, {
      workerData,
      resourceLimits: { maxOldGenerationSizeMb: limits.heapMb, maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    // A thread that dies between two jobs is nobody's failure, and is replaced like any other.
    return thread
      .on("error", () => undefined)
      .on("exit", () => {
        if (this.thread === thread) this.thread = undefined;
      });
  }

  private watch(giveUp: (reason: InconclusiveReason) => void): NodeJS.Timeout {
    const { limits } = this.options;
    let beat = -1;
    let stalledMs = 0;
    let residentMb = Infinity;
    return setInterval(() => {
      const now = Atomics.load(this.flags, HEARTBEAT);
      stalledMs = now === beat ? stalledMs + WATCH_EVERY_MS : 0;
      beat = now;
      const beforeMb = residentMb;
      residentMb = process.memoryUsage.rss() / 2 ** 20;
      // A thread that was just stopped may still hold its memory, so only growth counts.
      if (residentMb > beforeMb && residentMb > this.pool.threads * MAX_RESIDENT_MB_PER_WORKER)
        giveUp(OUT_OF_RESIDENT_MEMORY);
      else if (stalledMs >= limits.stallMs) giveUp(stalled(limits));
      else if (this.pool.overdue) giveUp(CUT_OFF);
    }, WATCH_EVERY_MS);
  }
}
