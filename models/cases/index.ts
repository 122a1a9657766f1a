// For behaviour that needs a prepared folder and not a history: bad input, wording, what other programs left behind.
// Each case gets a folder of its own, so it changes nothing that the rest of a model knows of.
import fs from "node:fs";
import { join } from "node:path";
import { fc } from "powercut";

export interface Case {
  run(dir: string): unknown;
  /** With DIR for the case's folder. */
  gives: unknown;
}

/** What the cases bring about themselves. Any other code is an injected error's. */
const NATURAL_CODES: readonly unknown[] = ["ENOENT", "EEXIST", "ENOTEMPTY", "EISDIR"];
const WATCHED = "open close readFile write writeFile fstat stat fsync rename link unlink mkdir rmdir readdir".split(
  " ",
);

type Functions = Record<string, (...args: unknown[]) => unknown>;

/** Calls `action` while `object` has these members in place of its own. */
export function replacing<Target extends object, Result>(
  object: Target,
  members: Partial<Record<keyof Target, unknown>>,
  action: () => Result,
): Result {
  const own = Object.fromEntries(Object.keys(members).map((name) => [name, object[name as keyof Target]]));
  Object.assign(object, members);
  try {
    return action();
  } finally {
    Object.assign(object, own);
  }
}

/** Code may rightly hide an error while it cleans up, and then leave more behind than a case expects. */
function throwingHiddenErrors<Result>(action: () => Result): Result {
  let injected: unknown;
  const watch =
    (call: Functions[string]): Functions[string] =>
    (...args) => {
      try {
        return call(...args);
      } catch (error) {
        const { code, syscall } = error as NodeJS.ErrnoException;
        if (syscall !== undefined && !NATURAL_CODES.includes(code)) injected ??= error;
        throw error;
      }
    };
  const functions = fs as unknown as Functions;
  const watched = WATCHED.map((name) => [`${name}Sync`, watch(functions[`${name}Sync`]!)]);
  const result = replacing(functions, Object.fromEntries(watched), action);
  if (injected) throw injected;
  return result;
}

/** Descriptors are numbered from the lowest that is free, so a leak shows in this. */
function nextDescriptor(dir: string): number {
  const descriptor = fs.openSync(dir, "r");
  fs.closeSync(descriptor);
  return descriptor;
}

function play({ run }: Case, parent: string): unknown {
  const dir = fs.mkdtempSync(join(parent, "case-"));
  const descriptor = nextDescriptor(dir);
  const result = throwingHiddenErrors(() => run(dir));
  if (nextDescriptor(dir) !== descriptor) return "a descriptor was left open";
  // Or damage that is meant for the model's own files would often strike these.
  fs.rmSync(dir, { recursive: true });
  return JSON.parse(JSON.stringify(result).replaceAll(dir, "DIR"));
}

/** The definition of a command that plays one of `cases`. */
export const anyOf = (cases: Record<string, Case>) => ({
  args: { name: fc.noBias(fc.constantFrom(...Object.keys(cases))) },
  run: (_system: unknown, { name }: { name: string }, { dir }: { dir: string }) => play(cases[name]!, dir),
  model: (_state: unknown, { name }: { name: string }) => cases[name]!.gives,
});

/** What `call` returns, or the error with which it refuses, as text. */
export function outcomeOf(call: () => unknown): unknown {
  try {
    return call() ?? "done";
  } catch (error) {
    const { name, code, message, syscall } = error as NodeJS.ErrnoException;
    if (syscall !== undefined && !NATURAL_CODES.includes(code)) throw error;
    return syscall === undefined ? `${name} ${code}: ${message}` : code;
  }
}

export function writeAll(dir: string, files: Record<string, string | null>): void {
  for (const [name, text] of Object.entries(files)) {
    const path = join(dir, name);
    if (text === null) fs.rmSync(path, { recursive: true });
    else if (name.endsWith("/")) fs.mkdirSync(path);
    else fs.writeFileSync(path, text);
  }
}
