/** `SHARE_ENV`. Once a thread shares its environment, its `process.env` asks the machine at each use. */
import { restorable } from "../../heap/recording";
import type { Callback } from "../callback";
import type { Scope } from "../scope";

type Variables = Record<string, string>;

const READING_TRAPS = ["get", "has", "ownKeys", "getOwnPropertyDescriptor"] as const;
const WRITING_TRAPS = ["set", "defineProperty", "deleteProperty"] as const;

/** The handler of the proxy that `process.env` is. */
export const createEnvHandler = (): ProxyHandler<Variables> => restorable({});

/** In a thread that was started with `SHARE_ENV`, the variables are already there. */
export function shareEnv(scope: Scope, joins = false): void {
  const { threads } = scope.kernel;
  const { env } = scope.builtin("process") as NodeJS.Process;
  const handler = scope.get(createEnvHandler) as Record<string, Callback | undefined>;
  if (handler.ownKeys) return;
  let known = joins ? undefined : threads.sharedEnv({ ...env } as Variables);
  for (const name of [...READING_TRAPS, ...WRITING_TRAPS]) {
    const trap = handler[name] ?? (Reflect[name] as Callback);
    const writes = (WRITING_TRAPS as readonly string[]).includes(name);
    handler[name] = (target, ...args) => {
      const [own, latest] = [target as Variables, threads.sharedEnv()];
      if (latest !== known) {
        for (const key of Object.keys(own)) delete own[key];
        Object.assign(own, (known = latest));
      }
      const result = trap(own, ...args);
      if (writes) known = threads.sharedEnv({ ...own });
      return result;
    };
  }
}
