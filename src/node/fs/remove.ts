/** `rm` and `rmdir`. A tree goes one name at a time, and in the async forms a folder's children go at the same time. */
import { Errno } from "../../types/syscall";
import { MAX_INT32, MAX_UINT32, toBoolean, toInteger, toObject, toPath } from "./arguments";
import { codeOf, refusal, systemError } from "./errors";
import { list } from "./folders";
import { isDirectory } from "./stats";
import { attempt, perform, type Caller, type Steps } from "./steps";

const DEFAULT_RETRY_DELAY_MS = 100;
const TRANSIENT = new Set(["EBUSY", "EMFILE", "ENFILE", "ENOTEMPTY", "EPERM"]);
const MAY_HAVE_CHILDREN = new Set(["ENOTEMPTY", "EEXIST", "EPERM"]);
const RECURSIVE_RMDIR_WARNING =
  "In future versions of Node.js, fs.rmdir(path, { recursive: true }) will be removed. Use fs.rm(path, { recursive: true }) instead";

interface Removal {
  sync: boolean;
  recursive: boolean;
  force: boolean;
  maxRetries: number;
  retryDelayMs: number;
}

function toRemoval(caller: Caller, given: unknown): Removal {
  const { recursive, force, maxRetries = 0, retryDelay = DEFAULT_RETRY_DELAY_MS } = toObject(given);
  return {
    sync: caller.form === "sync",
    recursive: toBoolean(recursive, "options.recursive"),
    force: toBoolean(force, "options.force"),
    maxRetries: toInteger(maxRetries, "options.maxRetries", 0, MAX_UINT32),
    retryDelayMs: toInteger(retryDelay, "options.retryDelay", 0, MAX_INT32),
  };
}

export function* rm(caller: Caller, given: unknown, options: unknown): Steps<void> {
  const path = toPath(given);
  const removal = toRemoval(caller, options);
  if (!(removal.sync && removal.force && removal.recursive)) {
    const status = yield* attempt({ name: "lstat", path });
    if (status instanceof Errno) {
      if (!removal.force || status.code !== "ENOENT") throw systemError(status.code, "lstat", path);
    } else if (isDirectory(status) && !removal.recursive) {
      throw refusal("ERR_FS_EISDIR", "rm", "EISDIR", "is a directory", path);
    }
  }
  yield* removeTree(path, removal);
}

export function* rmdir(caller: Caller, given: unknown, options: unknown): Steps<void> {
  const path = toPath(given);
  const removal = toRemoval(caller, options);
  if (removal.recursive) caller.warn?.("DEP0147", RECURSIVE_RMDIR_WARNING);
  const look = caller.form === "promise" ? "stat" : "lstat";
  if (removal.recursive && isDirectory(yield* perform({ name: look, path }))) yield* removeTree(path, removal);
  else yield* perform({ name: "rmdir", path });
}

/** The async forms retry a whole entry; the sync form retries only its last call, but after any error. */
function* removeTree(path: string, removal: Removal): Steps<void> {
  for (let retries = 0; ; retries++) {
    try {
      return yield* removeEntry(path, removal);
    } catch (error) {
      const code = codeOf(error) ?? "";
      if (code === "ENOENT") return;
      if (removal.sync || !TRANSIENT.has(code) || retries === removal.maxRetries) throw error;
    }
    yield { name: "sleep", ms: (retries + 1) * removal.retryDelayMs };
  }
}

function* removeName(name: "unlink" | "rmdir", path: string, removal: Removal): Steps<void> {
  for (let retries = 0; ; retries++) {
    const result = yield* attempt({ name, path });
    if (!(result instanceof Errno)) return;
    if (!removal.sync || result.code === "ENOENT" || retries === removal.maxRetries) {
      throw systemError(result.code, name, path);
    }
    if (TRANSIENT.has(result.code)) yield { name: "sleep", ms: (retries + 1) * removal.retryDelayMs };
  }
}

function* removeEntry(path: string, removal: Removal): Steps<void> {
  const status = yield* attempt({ name: "lstat", path });
  if (status instanceof Errno && status.code === "ENOENT") return;
  if (!(status instanceof Errno) && isDirectory(status)) return yield* removeFolder(path, removal, undefined);
  try {
    yield* removeName("unlink", path, removal);
  } catch (error) {
    if (codeOf(error) !== "EISDIR" && codeOf(error) !== "EPERM") throw error;
    yield* removeFolder(path, removal, error);
  }
}

function* removeFolder(path: string, removal: Removal, unlinkError: unknown): Steps<void> {
  const result = yield* attempt({ name: "rmdir", path });
  if (!(result instanceof Errno)) return;
  if (MAY_HAVE_CHILDREN.has(result.code)) {
    const entries = yield* list(path);
    yield { name: "all", branches: entries.map(({ name }) => removeTree(`${path}/${name}`, removal)) };
    return yield* removeName("rmdir", path, removal);
  }
  // Windows says ENOENT of a file, which is still there.
  if (result.code === "ENOENT" && codeOf(unlinkError) === "EPERM") throw unlinkError;
  const error = systemError(result.code, "rmdir", path);
  if (removal.sync) throw result.code === "ENOENT" ? error : (unlinkError ?? error);
  if (result.code !== "ENOTDIR") throw error;
  if (unlinkError !== undefined) throw unlinkError;
}
