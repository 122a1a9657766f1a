/** `node:path` and `node:url`, where relative paths start from the simulated working folder. */
import { posix, win32, type PlatformPath } from "node:path";
import { pathToFileURL } from "node:url";
import { copiedModule } from "./host-modules";
import { setMember } from "./lazy";
import type { Members, Scope } from "./scope";

/** Node asks `process.cwd`, which a program may have replaced. */
function cwd({ kernel, lifecycle }: Scope): string {
  return lifecycle.process === undefined ? kernel.cwd() : (lifecycle.process.cwd as () => string)();
}

function anchored(scope: Scope, host: PlatformPath): Members {
  // What is not a string is left where it is, for the host to name in its error.
  const needsCwd = (path: unknown): boolean => typeof path === "string" && !host.isAbsolute(path);
  const anchor = (path: string): string => (needsCwd(path) ? host.resolve(cwd(scope), path) : path);
  const path: Members = { ...host };
  return Object.assign(path, {
    resolve: (...paths: string[]) =>
      paths.every(needsCwd) ? host.resolve(cwd(scope), ...paths) : host.resolve(...paths),
    relative: (from: string, to: string) => host.relative(anchor(from), anchor(to)),
  });
}

export function createPath(scope: Scope): Members {
  const path = anchored(scope, posix);
  const windows = anchored(scope, win32);
  path.posix = windows.posix = path;
  path.win32 = windows.win32 = windows;
  return path;
}

const copyUrl = copiedModule("url");

export function createUrl(scope: Scope): Members {
  return setMember(copyUrl(scope), "pathToFileURL", (path: string, options?: { windows?: boolean }): URL => {
    const isRelative = typeof path === "string" && !options?.windows && !posix.isAbsolute(path);
    return pathToFileURL(isRelative ? `${cwd(scope)}/${path || "."}` : path, options);
  });
}
