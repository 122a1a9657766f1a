/** Linux's signals, and what each does to a Node process that has no listener for it. */
import type { Kernel } from "../../sim/kernel";

/** In order, from signal 1. */
export const SIGNAL_NAMES =
  `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU
  URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`
    .split(/\s+/)
    .map((name) => `SIG${name}` as NodeJS.Signals);

export const SIGNALS: Readonly<Record<string, number>> = Object.freeze({
  ...Object.fromEntries(SIGNAL_NAMES.map((name, index) => [name, index + 1])),
  SIGIOT: 6,
  SIGPOLL: 29,
});

const HARMLESS = new Set(["SIGCHLD", "SIGCONT", "SIGPIPE", "SIGURG", "SIGUSR1", "SIGWINCH", "SIGXFSZ"]);
const STOPPING = new Set(["SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU"]);

export function canBeCaught(name: NodeJS.Signals): boolean {
  return name !== "SIGKILL" && name !== "SIGSTOP";
}

export const isFatal = (name: NodeJS.Signals): boolean => !HARMLESS.has(name) && !STOPPING.has(name);

export function doDefaultAction(kernel: Kernel, name: NodeJS.Signals): void {
  if (STOPPING.has(name)) kernel.refuse(`stopping a process with ${name}`);
  if (!HARMLESS.has(name)) kernel.exit(name);
}
