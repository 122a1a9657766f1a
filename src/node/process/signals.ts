/** Linux's signals, and what each does to a Node process that has no listener for it. */
import type { Kernel } from "../../machine/kernel";
import { Errno } from "../../types/syscall";
import { invalidType, withCode } from "../errors";
import type { Scope } from "../scope";

/** In order, from signal 1. */
const NAMES =
  `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU
  URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`
    .split(/\s+/)
    .map((name) => `SIG${name}` as NodeJS.Signals);

export const SIGNALS: Readonly<Record<string, number>> = Object.freeze({
  ...Object.fromEntries(NAMES.map((name, index) => [name, index + 1])),
  SIGIOT: 6,
  SIGPOLL: 29,
});

const HARMLESS = new Set(["SIGCHLD", "SIGCONT", "SIGPIPE", "SIGURG", "SIGUSR1", "SIGWINCH", "SIGXFSZ"]);
const STOPPING = new Set(["SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU"]);
const KILL_ERRNOS: Record<string, number> = { EPERM: -1, ESRCH: -3, EINVAL: -22 };

export function canBeCaught(name: NodeJS.Signals): boolean {
  return name !== "SIGKILL" && name !== "SIGSTOP";
}

export const isFatal = (name: NodeJS.Signals): boolean => !HARMLESS.has(name) && !STOPPING.has(name);

export function doDefaultAction(kernel: Kernel, name: NodeJS.Signals): void {
  if (STOPPING.has(name)) kernel.refuse(`stopping a process with ${name}`);
  if (!HARMLESS.has(name)) kernel.exit(name);
}

function killError(code: string): Error {
  return Object.assign(new Error(`kill ${code}`), { errno: KILL_ERRNOS[code], code, syscall: "kill" });
}

export function kill({ kernel, lifecycle }: Scope, target: unknown, given: unknown): true {
  const pid = Number(target);
  if (target == null || pid !== (pid | 0)) throw invalidType("pid", "of type number", target);
  const number = Number.isInteger(given) ? (given as number) : SIGNALS[String(given || "SIGTERM")];
  if (number === undefined) throw withCode(new TypeError(`Unknown signal: ${String(given)}`), "ERR_UNKNOWN_SIGNAL");
  const signal = number === 0 ? 0 : NAMES[number - 1];
  if (signal === undefined) throw killError("EINVAL");

  const result = kernel.call({ name: "kill", pid, signal });
  if (result instanceof Errno) throw killError(result.code);
  // Linux acts on a process's signal to itself before `kill` returns.
  if ((pid === kernel.pid || pid === 0) && signal !== 0 && !lifecycle.catches(signal)) doDefaultAction(kernel, signal);
  return true;
}
