/** Errors in the shapes that Node gives them. */
export { codedError, invalidType, invalidValue, outOfRange } from "../errors";

export type FsError = Error & { code?: string; errno?: number; syscall?: string; path?: string; dest?: string };

/** Linux's numbers and libuv's words. */
const ERRNOS: Readonly<Record<string, readonly [number, string]>> = {
  EPERM: [1, "operation not permitted"],
  ENOENT: [2, "no such file or directory"],
  EINTR: [4, "interrupted system call"],
  EIO: [5, "i/o error"],
  ENXIO: [6, "no such device or address"],
  EBADF: [9, "bad file descriptor"],
  EAGAIN: [11, "resource temporarily unavailable"],
  ENOMEM: [12, "not enough memory"],
  EACCES: [13, "permission denied"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EXDEV: [18, "cross-device link not permitted"],
  ENODEV: [19, "no such device"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  ENFILE: [23, "file table overflow"],
  EMFILE: [24, "too many open files"],
  ETXTBSY: [26, "text file is busy"],
  EFBIG: [27, "file too large"],
  ENOSPC: [28, "no space left on device"],
  ESPIPE: [29, "invalid seek"],
  EROFS: [30, "read-only file system"],
  EMLINK: [31, "too many links"],
  EPIPE: [32, "broken pipe"],
  ENAMETOOLONG: [36, "name too long"],
  ENOSYS: [38, "function not implemented"],
  ENOTEMPTY: [39, "directory not empty"],
  ELOOP: [40, "too many symbolic links encountered"],
  EOVERFLOW: [75, "value too large for defined data type"],
  ENOTSUP: [95, "operation not supported on socket"],
};
/** libuv has no name for these, so a program that looks for `error.code === "EDQUOT"` never finds it. */
const UNNAMED_ERRNOS: Readonly<Record<string, number>> = { ESTALE: 116, EDQUOT: 122 };
const UNKNOWN = [4094, "unknown error"] as const;

/** A failed system call. It has no stack, which would cost ten times as much as the rest. */
export function systemError(name: string, syscall: string, path?: string, dest?: string): FsError {
  const unnamed = UNNAMED_ERRNOS[name];
  const code = unnamed === undefined ? name : `Unknown system error -${unnamed}`;
  const [errno, description] = unnamed === undefined ? (ERRNOS[name] ?? UNKNOWN) : [unnamed, code];
  let message = `${code}: ${description}, ${syscall}`;
  if (path !== undefined) message += ` '${path}'`;
  if (dest !== undefined) message += ` -> '${dest}'`;
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 0;
  const error: FsError = new Error(message);
  Error.stackTraceLimit = limit;
  error.errno = -errno;
  error.code = code;
  error.syscall = syscall;
  if (path !== undefined) error.path = path;
  if (dest !== undefined) error.dest = dest;
  return error;
}

const REFUSALS = {
  ERR_FS_EISDIR: "Path is a directory",
  ERR_FS_CP_EINVAL: "Invalid src or dest",
  ERR_FS_CP_EEXIST: "Target already exists",
  ERR_FS_CP_DIR_TO_NON_DIR: "Cannot overwrite non-directory with directory",
  ERR_FS_CP_NON_DIR_TO_DIR: "Cannot overwrite directory with non-directory",
  ERR_FS_CP_SOCKET: "Cannot copy a socket file",
  ERR_FS_CP_SYMLINK_TO_SUBDIRECTORY: "Cannot overwrite symlink in subdirectory of self",
};

/** Node's `SystemError`: `rm` or `cp` itself refuses, though no system call failed. */
export function refusal(
  code: keyof typeof REFUSALS,
  syscall: "rm" | "cp",
  errnoName: string,
  message: string,
  path: string,
): FsError {
  const [errno] = ERRNOS[errnoName] ?? UNKNOWN;
  const error = new Error(`${REFUSALS[code]}: ${syscall} returned ${errnoName} (${message}) ${path}`);
  Object.defineProperty(error, "name", { value: "SystemError", writable: true, configurable: true });
  return Object.assign(error, { code, info: { code: errnoName, message, path, syscall, errno }, errno, syscall, path });
}

export function codeOf(error: unknown): string | undefined {
  return (error as FsError | null | undefined)?.code;
}

/** The errno that `systemError` was given. */
export function errnoOf(error: unknown): string | undefined {
  const errno = (error as FsError | null | undefined)?.errno;
  if (errno === undefined) return undefined;
  return Object.keys(UNNAMED_ERRNOS).find((name) => UNNAMED_ERRNOS[name] === -errno) ?? codeOf(error);
}

/** Whether a callback form throws it at once, and does not pass it to the callback. */
export function isArgumentError(error: unknown): boolean {
  const name = (error as Error | null | undefined)?.name;
  return name === "TypeError" || name === "RangeError" || codeOf(error) === "ERR_FS_INVALID_SYMLINK_TYPE";
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (!signal?.aborted) return;
  const error = new Error("The operation was aborted", { cause: signal.reason });
  throw Object.assign(error, { code: "ABORT_ERR", name: "AbortError" });
}

/** What the async forms report when an operation fails and then so does its `close`. */
export function aggregate(first: unknown, second: FsError): FsError {
  return Object.assign(new AggregateError([first, second], (first as Error).message), { code: codeOf(first) });
}
