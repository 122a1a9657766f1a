/** Files are compiled once for all processes, so no process may hook their loading. */
import { statelessProxy } from "../../heap/recording";
import type { ModuleHost } from "../contract";

export const HOOK_REMEDY =
  "Take the hook out of what the spec imports: TypeScript, JSX and tsconfig paths load without one.";

/** `require.extensions`: it can be read and called, but not changed. */
export function refusingHooks(host: ModuleHost): object {
  const load = (module: { load(filename: string): void }, filename: string): void => module.load(filename);
  const refuse = (): never => host.refuse("require.extensions", HOOK_REMEDY);
  return statelessProxy({ ".js": load, ".json": load, ".node": load }, { set: refuse, defineProperty: refuse });
}
