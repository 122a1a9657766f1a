/** Worker threads, started when first needed. One that runs out of memory or stalls is replaced, and its job is inconclusive. */
import path from "node:path";
import { Worker } from "node:worker_threads";
import type { Patch } from "../loader";
import { BeyondLimits, EngineBug, UsageError } from "../types/errors";
import { CANCELLED, HEARTBEAT, INTERRUPTED } from "./jobs";
import type { JobName, Jobs, Reply, Request, Sighting, WorkerMessage, WorkerSetup } from "./jobs";

const MAX_HEAP_MB = 3072;
/** Code that cannot be counted, such as a regular expression, is given up on after this long in one run. */
const MAX_STALL_MS = 90_000;
/** After Ctrl-C, jobs have this long to end by themselves. */
const MAX_WAIT_WHEN_INTERRUPTED_MS = 3000;
/** The last resort, for memory that a run's own checks do not see in time. It is measured for the whole process. */
const MAX_RESIDENT_MB_PER_THREAD = 4096;
const WATCH_EVERY_MS = 100;
const SIGNALS = 3;

export interface JobOptions {
  /** Aborting it makes a block end early. */
  signal?: AbortSignal | undefined;
  onSighting?: (sighting: Sighting) => void;
}

class Seat {
  readonly signals = new Int32Array(new SharedArrayBuffer(SIGNALS * Int32Array.BYTES_PER_ELEMENT));
  private worker: Worker | undefined;

  constructor(private readonly pool: Pool) {}

  get started(): boolean {
    return this.worker !== undefined;
  }

  start(): Worker {
    const workerData: WorkerSetup = { patch: this.pool.patch, signals: this.signals };
    const resourceLimits = { maxOldGenerationSizeMb: MAX_HEAP_MB };
    this.worker ??= new Worker(path.join(__dirname, "worker.js"), { workerData, resourceLimits }).on(
      "error",
      () => undefined,
    );
    return this.worker;
  }

  async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    await worker?.terminate();
  }

  ask(request: Request, onSighting: JobOptions["onSighting"]): Promise<Reply> {
    const worker = this.start();
    Atomics.store(this.signals, CANCELLED, 0);
    return new Promise((resolve) => {
      const finish = (reply: Reply): void => {
        clearInterval(watchdog);
        worker.off("message", hear).off("error", failed).off("exit", exited);
        resolve(reply);
      };
      const hear = (message: WorkerMessage): void =>
        "sighted" in message ? onSighting?.(message.sighted) : finish(message);
      const giveUp = (reply: Reply): void => {
        void this.stop();
        finish(reply);
      };
      const failed = (error: NodeJS.ErrnoException): void =>
        giveUp(error.code === "ERR_WORKER_OUT_OF_MEMORY" ? { doubt: OUT_OF_MEMORY } : { crash: String(error.stack) });
      const exited = (code: number): void => giveUp({ crash: `a worker exited with code ${code}` });
      const watchdog = this.watch(giveUp);
      worker.on("message", hear).on("error", failed).on("exit", exited).postMessage(request);
    });
  }

  private watch(giveUp: (reply: Reply) => void): NodeJS.Timeout {
    let beat = -1;
    let stalledMs = 0;
    let residentMb = Infinity;
    return setInterval(() => {
      const now = Atomics.load(this.signals, HEARTBEAT);
      stalledMs = now === beat ? stalledMs + WATCH_EVERY_MS : 0;
      beat = now;
      const beforeMb = residentMb;
      residentMb = process.memoryUsage.rss() / 2 ** 20;
      // A thread that was just stopped may still hold its memory, so only growth counts.
      if (residentMb > beforeMb && residentMb > this.pool.threads * MAX_RESIDENT_MB_PER_THREAD)
        giveUp({ doubt: TOO_LARGE });
      else if (stalledMs >= MAX_STALL_MS) giveUp({ doubt: STALLED });
      else if (this.pool.overdue) giveUp({ doubt: CUT_OFF });
    }, WATCH_EVERY_MS);
  }
}

const OUT_OF_MEMORY = {
  problem: `a run used more than ${MAX_HEAP_MB} MB of memory`,
  remedy: "Look for code that allocates without end; lower limits.work in the spec to have it reported as a hang.",
};
const TOO_LARGE = {
  ...OUT_OF_MEMORY,
  problem: `the runs used more than ${MAX_RESIDENT_MB_PER_THREAD} MB of memory for each worker`,
};
const STALLED = {
  problem: `one run took more than ${MAX_STALL_MS / 1000} s of real time without reaching any limit`,
  remedy:
    "Look for a slow regular expression, or a loop around costly native calls; lower limits.work in the spec to have such a loop reported as a hang.",
};
export const CUT_OFF = { problem: "it was interrupted", remedy: "Run it again, to its end." };

export class Pool {
  /** The files of the patch that some job has loaded. */
  readonly patchedFilesLoaded = new Set<string>();
  /** Whether any job has come to its end. */
  used = false;
  private interruptedAt: number | undefined;
  private generation = 0;
  private readonly seats: Seat[];
  private readonly free: Seat[];
  private readonly waiting: ((seat: Seat) => void)[] = [];

  constructor(
    readonly size: number,
    readonly patch: Patch | undefined,
  ) {
    this.seats = Array.from({ length: size }, () => new Seat(this));
    this.free = this.seats.toReversed();
  }

  get interrupted(): boolean {
    return this.interruptedAt !== undefined;
  }

  /** It was interrupted so long ago that no job is waited for any more. */
  get overdue(): boolean {
    return performance.now() - (this.interruptedAt ?? Infinity) >= MAX_WAIT_WHEN_INTERRUPTED_MS;
  }

  get threads(): number {
    return this.seats.filter((seat) => seat.started).length;
  }

  /** Throws the worker's `UsageError`, `BeyondLimits` or `EngineBug`. */
  async run<Name extends JobName>(
    name: Name,
    spec: string,
    input: Jobs[Name][0],
    { signal, onSighting }: JobOptions = {},
  ): Promise<Jobs[Name][1]> {
    const seat = this.free.pop() ?? (await new Promise<Seat>((resolve) => this.waiting.push(resolve)));
    const cancel = (): void => void Atomics.store(seat.signals, CANCELLED, 1);
    const asked: Reply | Promise<Reply> = this.overdue
      ? { doubt: CUT_OFF }
      : seat.ask({ name, spec, input, generation: this.generation }, onSighting);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    const reply = await asked;
    signal?.removeEventListener("abort", cancel);
    const next = this.waiting.shift();
    if (next) next(seat);
    else this.free.push(seat);
    if ("value" in reply) {
      this.used = true;
      for (const file of reply.patchedFiles) this.patchedFilesLoaded.add(file);
      return reply.value as Jobs[Name][1];
    }
    if ("usage" in reply) throw new UsageError(reply.usage.problem, reply.usage.remedy, reply.usage.place);
    throw "doubt" in reply ? new BeyondLimits(reply.doubt.problem, reply.doubt.remedy) : new EngineBug(reply.crash);
  }

  /** Later jobs read their code from the disk again. */
  forgetCode(): void {
    this.generation += 1;
  }

  /** Asks every job to end soon, with what it has. */
  interrupt(): void {
    this.interruptedAt ??= performance.now();
    for (const seat of this.seats) Atomics.store(seat.signals, INTERRUPTED, 1);
  }

  async close(): Promise<void> {
    await Promise.all(this.seats.map((seat) => seat.stop()));
  }
}

/** A job that hit a limit of the engine gives the doubt in place of its result. */
export async function orDoubt<T>(job: Promise<T>): Promise<T | { doubt: { problem: string; remedy: string } }> {
  try {
    return await job;
  } catch (error) {
    if (error instanceof BeyondLimits) return { doubt: { problem: error.problem, remedy: error.remedy } };
    throw error;
  }
}
