/**
 * Each `fs` operation is written once, as a generator that yields system calls; `drivers.ts` runs it in any of the
 * three forms. A loop that makes a system call on every turn is bounded by the machine's budget of calls.
 */
import type { Kernel } from "../../sim/kernel";
import { Errno, type FileSyscall, type Syscall, type SyscallResult, type SyscallValue } from "../../types/syscall";
import { aggregate, systemError } from "./errors";

/** Who runs an operation. Node's three forms do not always make the same calls. */
export interface Caller {
  readonly kernel: Kernel;
  readonly form: "sync" | "callback" | "promise";
  /** Gives one of Node's warnings, once in a process. */
  readonly warn?: (kind: string, message: string) => void;
}

export type Request =
  | FileSyscall
  | { name: "sleep"; ms: number }
  /** The sync form takes the value as it is. */
  | { name: "await"; value: unknown }
  /** The async forms run the branches at the same time, and go on at the first error or when all are done. */
  | { name: "all"; branches: readonly Steps<unknown>[] };

export type Steps<T> = Generator<Request, T, unknown>;
export type Operation<T = unknown> = (caller: Caller, ...args: unknown[]) => Steps<T>;

type Name = FileSyscall["name"];

/** Makes a call, and returns its errno if it fails. */
export function* attempt<N extends Name>(call: Syscall<N> & { name: N }): Steps<SyscallResult<N>> {
  return (yield call as FileSyscall) as SyscallResult<N>;
}

/** Makes a call, and throws if it fails. `label` is what Node calls it in errors. */
export function* perform<N extends Name>(
  call: Syscall<N> & { name: N },
  label: string = call.name,
): Steps<SyscallValue<N>> {
  const result = yield call as FileSyscall;
  if (!(result instanceof Errno)) return result as SyscallValue<N>;
  const { path, to, target } = call as { path?: string; to?: string; target?: string };
  throw target === undefined
    ? systemError(result.code, label, path, to)
    : systemError(result.code, label, target, path);
}

/** Runs `body`, then closes `fd` whatever happened. */
export function* thenClose<T>(caller: Caller, fd: number, body: Steps<T>): Steps<T> {
  let value: T;
  try {
    value = yield* body;
  } catch (error) {
    const closed = yield* attempt({ name: "close", fd });
    if (!(closed instanceof Errno)) throw error;
    const closeError = systemError(closed.code, "close");
    throw caller.form === "sync" ? closeError : aggregate(error, closeError);
  }
  yield* perform({ name: "close", fd });
  return value;
}

/** Runs two sets of steps, at the same time in the async forms. */
export function* both<A, B>(first: Steps<A>, second: Steps<B>): Steps<[A, B]> {
  const results: unknown[] = [];
  const branches = [first, second].map(function* (steps: Steps<unknown>, index): Steps<void> {
    results[index] = yield* steps;
  });
  yield { name: "all", branches };
  return results as [A, B];
}
