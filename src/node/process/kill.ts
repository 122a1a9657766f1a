/** `process.kill`. */
import type { Kernel } from "../../sim/kernel";
import { Errno } from "../../types/syscall";
import { invalidType, withCode } from "../errors";
import type { Scope } from "../scope";
import { doDefaultAction, SIGNAL_NAMES, SIGNALS } from "./signals";

const KILL_ERRNOS: Record<string, number> = { EPERM: -1, ESRCH: -3, EINVAL: -22 };

function killError({ os }: Kernel, code: string): Error {
  const errno = os.errorNumbers?.[code] ?? KILL_ERRNOS[code];
  return Object.assign(new Error(`kill ${code}`), { errno, code, syscall: "kill" });
}

export function kill({ kernel, lifecycle }: Scope, target: unknown, given: unknown): true {
  const pid = Number(target);
  if (target == null || pid !== (pid | 0)) throw invalidType("pid", "of type number", target);
  const number = Number.isInteger(given)
    ? (given as number)
    : (kernel.os.signals ?? SIGNALS)[String(given || "SIGTERM")];
  if (number === undefined) throw withCode(new TypeError(`Unknown signal: ${String(given)}`), "ERR_UNKNOWN_SIGNAL");
  const signal = number === 0 ? 0 : SIGNAL_NAMES[number - 1];
  if (signal === undefined) throw killError(kernel, "EINVAL");

  const result = kernel.call({ name: "kill", pid, signal });
  if (result instanceof Errno) throw killError(kernel, result.code);
  // Linux acts on a process's signal to itself before `kill` returns.
  const isOwn = (pid === kernel.pid || pid === 0) && !kernel.inherited?.thread;
  if (isOwn && signal !== 0 && !lifecycle.catches(signal)) doDefaultAction(kernel, signal);
  return true;
}
