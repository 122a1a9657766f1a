/** `node:path` and `node:url`, in the syntax of the simulated system. Relative paths start from the simulated working folder. */
import { posix, win32, type PlatformPath } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { setMember } from "../types/members";
import { copiedModule } from "./host-modules";
import type { Members, Scope } from "./scope";

/** A path that begins with a separator alone is absolute on Windows, but still takes its drive from the working folder. */
const WITH_DRIVE = /^(?:[a-z]:[\\/]|[\\/]{2}[^\\/]+[\\/]+[^\\/])/i;

/** Node asks `process.cwd`, which a program may have replaced. */
function cwd({ kernel, lifecycle }: Scope): string {
  if (lifecycle.process === undefined) return kernel.os.paths.outward(kernel.cwd());
  return (lifecycle.process.cwd as () => string)();
}

function anchored(scope: Scope, host: PlatformPath): Members {
  const { module: own, inward } = scope.kernel.os.paths;
  const isWhole = (path: string): boolean =>
    host === win32 && own === win32 ? WITH_DRIVE.test(path) : host.isAbsolute(path);
  const start = (): string => (host === own ? cwd(scope) : inward(cwd(scope)));
  // What is not a string is left where it is, for the host to name in its error.
  const needsCwd = (path: unknown): boolean => typeof path === "string" && !isWhole(path);
  const anchor = (path: string): string => (needsCwd(path) ? host.resolve(start(), path) : path);
  const path: Members = { ...host };
  if (host === win32 && own === win32)
    path.toNamespacedPath = path._makeLong = (given: string) => host.toNamespacedPath(given && anchor(given));
  return Object.assign(path, {
    resolve: (...paths: string[]) => (paths.every(needsCwd) ? host.resolve(start(), ...paths) : host.resolve(...paths)),
    relative: (from: string, to: string) => host.relative(anchor(from), anchor(to)),
  });
}

export function createPath(scope: Scope): Members {
  const path = anchored(scope, posix);
  const windows = anchored(scope, win32);
  path.posix = windows.posix = path;
  path.win32 = windows.win32 = windows;
  return scope.kernel.os.paths.module === win32 ? windows : path;
}

const copyUrl = copiedModule("url");

type Syntax = { windows?: boolean | undefined };

/** Whether Node keeps a trailing separator, drops it or doubles it depends on the host's own. */
function toFileUrl(absolute: string, windows: boolean): URL {
  const url = pathToFileURL(absolute, { windows });
  const isFolder = absolute.endsWith("/") || (windows && absolute.endsWith("\\"));
  return isFolder ? new URL(url.href.replace(/(?<=^file:\/\/.*?)\/*$/, "/")) : url;
}

export function createUrl(scope: Scope): Members {
  const onWindows = scope.kernel.os.paths.module === win32;
  const url = copyUrl(scope);
  setMember(url, "fileURLToPath", (given: string, options?: Syntax) =>
    fileURLToPath(given, { windows: options?.windows ?? onWindows }),
  );
  return setMember(url, "pathToFileURL", (path: string, options?: Syntax): URL => {
    const windows = options?.windows ?? onWindows;
    if (typeof path !== "string" || windows !== onWindows) return pathToFileURL(path, { windows });
    if (!windows) return toFileUrl(posix.isAbsolute(path) ? path : `${cwd(scope)}/${path || "."}`, false);
    return toFileUrl(
      WITH_DRIVE.test(path) ? path : win32.resolve(cwd(scope), path) + (/[\\/]$/.test(path) ? "\\" : ""),
      true,
    );
  });
}
