/** The members of `process` that monitors, and code that drops privileges, ask for. The process is an ordinary user's. */
import { format } from "node:util";
import { USER } from "../../types/machine";
import type { Callback } from "../callback";
import type { Factory, Scope } from "../scope";

const EPERM = -1;
const DEBUG_PORT = 9229;

/** It may become only who it is. */
const become =
  (syscall: string, own?: number): Factory =>
  () =>
  (id: unknown): void => {
    if (own !== undefined && (id === own || id === USER.name)) return;
    throw Object.assign(new Error("EPERM, Operation not permitted"), { errno: EPERM, code: "EPERM", syscall });
  };

/** Nothing is ever collected, so each callback runs at its event. */
function createFinalization(scope: Scope): object {
  const process = scope.builtin("process") as NodeJS.Process;
  const REGISTERED = Symbol("registered");
  const register = (event: "exit" | "beforeExit") => (target: object, callback: Callback) =>
    void process.once(
      event as "exit",
      Object.assign(() => void callback(target, event), { [REGISTERED]: target }),
    );
  function unregister(target: object): void {
    for (const event of ["exit", "beforeExit"] as "exit"[]) {
      for (const listener of process.listeners(event))
        if (Reflect.get(listener, REGISTERED) === target) process.off(event, listener);
    }
  }
  return { register: register("exit"), registerBeforeExit: register("beforeExit"), unregister };
}

const referencing =
  (method: string): Factory =>
  () =>
  (target?: Record<string | symbol, Callback | undefined>) =>
    void (target?.[Symbol.for(`nodejs.${method}`)] ?? target?.[method])?.call(target);

export const PROBES: Record<string, Factory> = {
  setuid: become("setuid", USER.uid),
  seteuid: become("seteuid", USER.uid),
  setgid: become("setgid", USER.gid),
  setegid: become("setegid", USER.gid),
  setgroups: become("setgroups"),
  initgroups: become("initgroups"),
  finalization: createFinalization,
  ref: referencing("ref"),
  unref: referencing("unref"),
  getActiveResourcesInfo: () => () => [],
  _getActiveHandles: () => () => [],
  _getActiveRequests: () => () => [],
  _rawDebug:
    ({ kernel }) =>
    (...args: unknown[]) =>
      kernel.print(2, `${format(...args)}\n`),
  debugPort: () => DEBUG_PORT,
  moduleLoadList: () => [],
  sourceMapsEnabled: () => false,
};
