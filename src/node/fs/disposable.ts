/** `mkdtempDisposable`: a temporary folder that `using` removes. */
import { callPromise, callSync } from "./drivers";
import { mkdtemp } from "./folders";
import { resolve } from "./paths";
import { rm } from "./remove";
import type { Caller, Steps } from "./steps";

export function* mkdtempDisposable(caller: Caller, prefix: unknown, options: unknown): Steps<object> {
  const path = yield* mkdtemp(caller, prefix, options);
  // The working folder may change before it is removed.
  const args = [resolve(caller, path.toString()), { recursive: true, force: true }];
  const sync = caller.form === "sync";
  const remove = (): unknown => (sync ? callSync : callPromise)(caller, rm, args);
  return { path, remove, [sync ? Symbol.dispose : Symbol.asyncDispose]: remove };
}
