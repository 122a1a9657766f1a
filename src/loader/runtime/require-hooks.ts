/** Files are compiled once for all processes, so a process may hook only the loading of files that powercut does not compile. */
import { statelessProxy } from "../../heap/recording";
import type { ModuleHost } from "../contract";

export const HOOK_REMEDY =
  "Take the hook out of what the spec imports: TypeScript, JSX and tsconfig paths load without one.";

const COMPILED = /^\.(?:[cm]?[jt]s|[jt]sx|json|node)$/;

export type Extensions = Record<string, unknown>;

/** `require.extensions`: new extensions can be added, as template engines do. */
export function createExtensions(host: ModuleHost): Extensions {
  const load = (module: { load(filename: string): void }, filename: string): void => module.load(filename);
  const defineProperty = (hooks: Extensions, key: string | symbol, descriptor: PropertyDescriptor): boolean =>
    COMPILED.test(String(key))
      ? host.refuse(`require.extensions["${String(key)}"]`, HOOK_REMEDY)
      : Reflect.defineProperty(hooks, key, descriptor);
  return statelessProxy<Extensions>({ ".js": load, ".json": load, ".node": load }, { defineProperty });
}

/** The added hook for the longest extension of the file. */
export function hookFor(extensions: Extensions, path: string): ((module: object, path: string) => void) | undefined {
  for (let dot = path.indexOf(".", path.lastIndexOf("/") + 2); dot >= 0; dot = path.indexOf(".", dot + 1)) {
    const extension = path.slice(dot);
    if (COMPILED.test(extension)) return undefined;
    if (extensions[extension]) return extensions[extension] as (module: object, path: string) => void;
  }
  return undefined;
}
