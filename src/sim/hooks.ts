/** How the runner steers a simulation. What happened in it is told by `events.ts`. */
import type { Limits } from "../types/limits";
import type { Syscall, SyscallResult } from "../types/syscall";
import type { Process } from "./process";

/** What is to happen around one system call. */
export interface CallDirective {
  /** The process stops before the call, and every other goes first. */
  preempt?: boolean;
  /** The process stops before the call while this much time passes. */
  pauseMs?: number;
  /** A call on the thread pool lets this many tasks pass before it takes effect, or before its result is delivered. */
  delayEffect?: number;
  delayResult?: number;
}

export interface Hooks {
  /** Sees each call once, when its turn has first come. */
  direct(process: Process, call: Syscall): CallDirective;
  /** Carries the call out with `process.execute`, fails it or kills its process. `stack` is a stack, when narrating. */
  perform(process: Process, call: Syscall, directive: CallDirective, stack: string | undefined): SyscallResult;
  /** Whether a fault may yet strike at a call, so that it is worth noting where calls on the thread pool come from. */
  readonly expectsFault?: boolean;
  /** The process read the clock or drew a random number. */
  sensed?(what: "the clock" | "randomness"): void;
  /** The process set a timer. */
  timerSet?(delayUs: number): void;
  /** Gives the stack of the running code, when a failure is being retold. */
  locate?(): string | undefined;
}

/** Why a machine stopped before its run was over. */
export type Halt =
  | { kind: "limit"; limit: keyof Limits; process: Process | undefined; stack: string | undefined }
  | { kind: "refused"; feature: string; remedy: string | undefined; stack: string | undefined }
  | { kind: "unrepeatable" }
  | { kind: "error"; error: unknown };

export const NO_DIRECTIVE: CallDirective = Object.freeze({});

/** Every call is carried out as it is. */
export const NO_FAULTS: Hooks = { direct: () => NO_DIRECTIVE, perform: (process, call) => process.execute(call) };

const STACK_FRAMES = 60;

/** The stack of the running code, whatever that code has done to `Error`. */
export function captureStack(): string | undefined {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Object.assign(Error, { stackTraceLimit: STACK_FRAMES, prepareStackTrace: undefined });
  const { stack } = new Error();
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return stack;
}
