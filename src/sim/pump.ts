/**
 * Drives a simulation from the host's event loop, one simulated task in each real macrotask. Between two of them the
 * host drains every tick and microtask, so whatever goes unhandled belongs to the one process that just ran.
 */
import { ensure } from "../types/errors";

/**
 * A routine yields after each task, or yields a promise of host work that must settle first. It may also yield another
 * routine. That acts as `yield*` does, but the other's tasks need not pass through every caller on their way here.
 */
export type Routine<Result = void> = Generator<Promise<unknown> | Routine | undefined, Result, void>;

type ErrorOrigin = "uncaughtException" | "unhandledRejection";

export interface CurrentProcess {
  enter(): void;
  leave(): void;
  uncaught(error: unknown, origin: ErrorOrigin, promise?: Promise<unknown>): void;
}

/** Immediates queued together cost a tenth of those queued one by one. */
const SLOTS_PER_BATCH = 32;

let current: CurrentProcess | undefined;
let busy = false;
let idleSlots = 0;

/** Makes `next` the one whose code runs now, and who answers for what goes unhandled. */
export function makeCurrent(next: CurrentProcess | undefined): void {
  if (next === current) return;
  current?.leave();
  current = next;
  next?.enter();
}

class RoutineStack {
  private readonly callers: Routine<unknown>[] = [];

  constructor(private current: Routine<unknown>) {}

  next(): IteratorResult<Promise<unknown> | undefined, unknown> {
    for (let failure: { error: unknown } | undefined; ;) {
      let step;
      try {
        step = failure ? this.current.throw(failure.error) : this.current.next();
        failure = undefined;
      } catch (error) {
        if (this.callers.length === 0) throw error;
        failure = { error };
      }
      if (!step || step.done) {
        const caller = this.callers.pop();
        if (!caller) return step as IteratorReturnResult<unknown>;
        this.current = caller;
      } else if (step.value && Symbol.iterator in step.value) {
        this.callers.push(this.current);
        this.current = step.value;
      } else return step as IteratorYieldResult<Promise<unknown> | undefined>;
    }
  }
}

export function pump<Result>(routine: Routine<Result>): Promise<Result> {
  ensure(!busy, "one simulation runs at a time in a thread");
  busy = true;
  const stack = new RoutineStack(routine);
  return new Promise((resolve, reject) => {
    let queued = 0;
    let state: "running" | "waiting" | "done" = "running";

    const end = (settle: () => void): void => {
      state = "done";
      busy = false;
      makeCurrent(undefined);
      process.off("uncaughtException", onException).off("unhandledRejection", onRejection);
      settle();
    };
    const blame = (error: unknown, origin: ErrorOrigin, promise?: Promise<unknown>): void => {
      // The ticks behind one that threw run only after the next macrotask.
      idleSlots = 1;
      if (current) current.uncaught(error, origin, promise);
      else end(() => reject(error));
    };
    const onException = (error: unknown): void => blame(error, "uncaughtException");
    const onRejection = (error: unknown, promise: Promise<unknown>): void =>
      blame(error, "unhandledRejection", promise);
    const refill = (): void => {
      if (queued > 0 || state !== "running") return;
      for (; queued < SLOTS_PER_BATCH; queued++) setImmediate(slot);
    };
    const wake = (): void => {
      if (state === "waiting") state = "running";
      refill();
    };
    const advance = (): void => {
      const { done, value } = stack.next();
      if (done) return end(() => resolve(value as Result));
      if (!value) return;
      state = "waiting";
      value.then(wake, wake);
    };
    function slot(): void {
      queued -= 1;
      if (state !== "running") return;
      try {
        if (idleSlots > 0) idleSlots -= 1;
        else advance();
      } catch (error) {
        end(() => reject(error));
      }
      refill();
    }

    process.on("uncaughtException", onException).on("unhandledRejection", onRejection);
    refill();
  });
}
