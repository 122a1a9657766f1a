/** `glob` and `Utf8Stream`, which are Node's own code over the simulated `fs`. */
import { requireFunction } from "../errors";
import { loadFromLibrary } from "../library";
import type { Scope } from "../scope";

interface Glob {
  globSync(): unknown[];
  glob(): AsyncGenerator<unknown>;
}

function loadGlob(scope: Scope): new (pattern: unknown, options: unknown) => Glob {
  const { os } = scope.kernel;
  if (!os.isPosix)
    scope.kernel.refuse(`fs.glob on ${os.title}`, "Use a package such as glob, or leave this system out.");
  return (loadFromLibrary(scope, "internal/fs/glob", "fs.glob") as { Glob: ReturnType<typeof loadGlob> }).Glob;
}

export const loadUtf8Stream = (scope: Scope): unknown =>
  loadFromLibrary(scope, "internal/streams/fast-utf8-stream", "fs.Utf8Stream");

async function collect(matches: AsyncIterable<unknown>): Promise<unknown[]> {
  const all: unknown[] = [];
  for await (const match of matches) all.push(match);
  return all;
}

export function addGlob(scope: Scope, fs: object, promises: object): void {
  const start = (pattern: unknown, options: unknown): Glob => new (scope.get(loadGlob))(pattern, options);
  Object.assign(fs, {
    glob(pattern: unknown, options: unknown, callback: unknown): void {
      if (typeof options === "function") [options, callback] = [undefined, options];
      requireFunction(callback, "cb");
      collect(start(pattern, options).glob()).then((matches) => callback(null, matches), callback);
    },
    globSync: (pattern: unknown, options: unknown) => start(pattern, options).globSync(),
  });
  Object.assign(promises, {
    async *glob(pattern: unknown, options: unknown): AsyncGenerator<unknown> {
      yield* start(pattern, options).glob();
    },
  });
}
