/**
 * The parts of `require` that a process may replace: members of `node:module`, and entries of `require.extensions`. Files are
 * still compiled once for all processes. Text that a hook has changed is compiled as if a program had written it.
 */
import { active } from "../../heap/recording";

export type Hook = (this: unknown, ...args: unknown[]) => unknown;
export type Extensions = Record<string, unknown>;

/** The method of a module behind Node's own entries. */
export const LOAD_FILE = Symbol("load file");
const loadFile = Object.freeze((module: { [LOAD_FILE](filename: string): void }, filename: string): void =>
  module[LOAD_FILE](filename),
);
/** These load without an entry, but not with the one for ".js". */
const COMPILED = /^\.(?:[cm]?ts|[jt]sx|mjs)$/;

export const createExtensions = (): Extensions => ({ ".js": loadFile, ".json": loadFile, ".node": loadFile });

/** Modules that are reused would not pass through it again. */
export function used<T>(hook: T): T {
  active.recording?.refuse("a loader hook");
  return hook;
}

/** The entry for the longest extension of the file, or else that for ".js". Undefined if it is Node's own. */
export function hookFor(extensions: Extensions, path: string): Hook | undefined {
  let hook = extensions[".js"];
  for (let dot = path.indexOf(".", path.lastIndexOf("/") + 2); dot >= 0; dot = path.indexOf(".", dot + 1)) {
    const extension = path.slice(dot);
    if (!extensions[extension] && !COMPILED.test(extension)) continue;
    hook = extensions[extension];
    break;
  }
  return typeof hook === "function" && hook !== loadFile ? used(hook as Hook) : undefined;
}

/** Members of `node:module` and of its prototype, as they were made. */
export class Replaceable {
  private readonly originals: Record<string, unknown>;

  constructor(private readonly holder: Record<string, unknown>) {
    this.originals = { ...holder };
  }

  /** What the process has put in the place of `name`, if anything. */
  replaced(name: string): Hook | undefined {
    const value = this.holder[name];
    return value === this.originals[name] ? undefined : used(value as Hook);
  }
}
