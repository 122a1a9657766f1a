/** What passes between the main thread and a worker, whatever its jobs are. Messages are plain data. */
import { inspect } from "node:util";
import { BeyondLimits, EngineBug, UsageError } from "../../types/errors";
import type { InconclusiveReason } from "../../types/outcome";

/** An error loses its class on the way to another thread, so it travels as one of these. */
export type ErrorReply =
  | { usage: { problem: string; remedy: string; place: string | undefined } }
  | { inconclusive: InconclusiveReason }
  | { crash: string };

export type Reply = { value: unknown } | ErrorReply;

/** A job sends any number of partial results, and then one reply. */
export type WorkerMessage = Reply | { partial: unknown };

export interface WorkerData<Setup> {
  setup: Setup;
  /** Shared memory, indexed by the constants below. A job that is computing reads no messages. */
  flags: Int32Array;
}

/** Set once the user has pressed Ctrl-C. */
export const INTERRUPTED = 0;
/** Set while the worker's job is no longer needed. */
export const CANCELLED = 1;
/** Rises with every run. */
export const HEARTBEAT = 2;
export const FLAG_COUNT = 3;

export function toReply(error: unknown): ErrorReply {
  if (error instanceof UsageError)
    return { usage: { problem: error.problem, remedy: error.remedy, place: error.place } };
  if (error instanceof BeyondLimits) return { inconclusive: { problem: error.problem, remedy: error.remedy } };
  return { crash: inspect(error) };
}

export function toError(reply: ErrorReply): Error {
  if ("usage" in reply) return new UsageError(reply.usage.problem, reply.usage.remedy, reply.usage.place);
  return "inconclusive" in reply
    ? new BeyondLimits(reply.inconclusive.problem, reply.inconclusive.remedy)
    : new EngineBug(reply.crash);
}
