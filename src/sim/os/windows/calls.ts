/** Where Windows answers otherwise than Linux. A name such as `fs__rename` is that of the function in libuv's src/win/fs.c. */
import { Errno, isFileCall } from "../../../types/syscall";
import type { DirectoryEntry, FileStatus, FileSyscall, Syscall, SyscallResult } from "../../../types/syscall";
import {
  O_ACCMODE,
  O_APPEND,
  O_CREAT,
  O_DIRECTORY,
  O_RDWR,
  O_TRUNC,
  O_WRONLY,
  S_IFDIR,
  S_IFMT,
  W_OK,
} from "../../disk/linux";
import type { Process } from "../../process";
import { ERROR_CODES } from "./errors";
import { hasReservedName, paths } from "./paths";
import { sharingViolation } from "./sharing";

type AsLinux = (call: Syscall) => SyscallResult;

const OWNER_WRITES = 0o200;
const TERMINATING: ReadonlySet<unknown> = new Set(["SIGINT", "SIGTERM", "SIGKILL", "SIGQUIT"]);

/** The flags with which a folder was opened, where Linux would have refused them. */
const folderFlags = new WeakMap<object, number>();
const accessOf = (file: { flags: number }): number => (folderFlags.get(file) ?? file.flags) & O_ACCMODE;

/** All that is left of a mode is the read-only attribute. */
const modeOf = (mode: number): number => (mode & OWNER_WRITES ? 0o666 : 0o444);

const isAscii = (name: string): boolean => Buffer.byteLength(name) === name.length;

/** NTFS compares single UTF-16 units, so ß is not SS. */
export const foldName = (name: string): string =>
  isAscii(name)
    ? name.toUpperCase()
    : name.replace(/[a-z]+|[^\0-\x7f]/g, (part) =>
        part.toUpperCase().length === part.length ? part.toUpperCase() : part,
      );

function toStatus(status: FileStatus): FileStatus {
  const type = status.mode & S_IFMT;
  return {
    ...status,
    mode: type | modeOf(status.mode),
    uid: 0,
    gid: 0,
    ...(type === S_IFDIR && { size: 0, nlink: 1 }),
  };
}

/** `fs__open` can open a folder, even for writing. O_APPEND gives the right to write. */
function open({ files }: Process, call: Syscall<"open">, asLinux: AsLinux): SyscallResult {
  const flags = call.flags & O_APPEND && !(call.flags & O_ACCMODE) ? call.flags | O_RDWR : call.flags;
  const result = asLinux({ ...call, flags, mode: modeOf(call.mode) });
  if (!(result instanceof Errno) || result.code !== "EISDIR") return result;
  if (flags & O_TRUNC) return flags & O_CREAT ? result : new Errno("EEXIST");
  const fd = asLinux({ ...call, flags: 0 });
  if (typeof fd === "number") folderFlags.set(files.file(fd) as object, flags);
  return fd;
}

/** `fs__rename` is MoveFileExW, which replaces no folder, no read-only file and no open file. */
function rename(process: Process, call: Syscall<"rename">, asLinux: AsLinux): SyscallResult {
  const [moved, replaced] = [call.path, call.to].map((path) => process.files.placeOf(path)?.inode);
  if (!moved) return new Errno("ENOENT");
  const violation = sharingViolation(process, call);
  if (hasReservedName(call.to) && violation?.code !== "EBUSY") return new Errno("ENOENT");
  if (violation) return violation;
  const replaces = replaced && moved !== replaced;
  if (replaces && (replaced.isDirectory() || !(replaced.mode & OWNER_WRITES))) return new Errno("EPERM");
  const result = asLinux(call);
  // A folder does replace a file.
  if (!replaces || !(result instanceof Errno) || result.code !== "ENOTDIR") return result;
  return asLinux({ name: "unlink", path: call.to }) ?? asLinux(call);
}

function onFile(process: Process, call: FileSyscall, asLinux: AsLinux): SyscallResult {
  const { files } = process;
  if (call.name === "chown" || call.name === "lchown" || call.name === "fchown") return undefined;
  if (call.name === "rename") return rename(process, call, asLinux);
  if (("path" in call && hasReservedName(call.path)) || ("to" in call && hasReservedName(call.to)))
    return new Errno(call.name === "mkdir" ? "EINVAL" : "ENOENT");
  const file = "fd" in call ? files.file(call.fd) : undefined;
  const isFolder = (path: string): boolean | undefined => files.placeOf(path)?.inode?.isDirectory();
  switch (call.name) {
    case "open":
      return open(process, call, asLinux);
    case "read":
      return file && accessOf(file) === O_WRONLY ? new Errno("EBADF") : asLinux(call);
    case "write":
      return file?.inode.isDirectory() && accessOf(file) ? new Errno("EISDIR") : asLinux(call);
    case "fsync":
    case "fdatasync": {
      // Both are FlushFileBuffers, which needs the right to write. SQLite's spared sync of a folder is not made on Windows.
      const refused = file && !accessOf(file) && !call.spared;
      return refused ? new Errno("EPERM") : asLinux({ ...call, name: "fsync" });
    }
    case "ftruncate":
      // `fs__open` takes FILE_WRITE_DATA away from a file that is opened to append.
      return file && (!accessOf(file) || file.flags & O_APPEND) ? new Errno("EPERM") : asLinux(call);
    case "unlink":
      return isFolder(call.path) ? (sharingViolation(process, call) ?? new Errno("EPERM")) : asLinux(call);
    case "link":
      return isFolder(call.path) && files.placeOf(call.to) ? new Errno("EPERM") : asLinux(call);
    case "rmdir": {
      // A link to a folder is a folder itself.
      const isLink = files.placeOf(call.path)?.inode?.isSymlink() && !files.placeOf(call.path, true)?.inode?.isFile();
      return sharingViolation(process, call) ?? asLinux(isLink ? { ...call, name: "unlink" } : call);
    }
    case "mkdir":
      return asLinux({ ...call, mode: 0o777 });
    case "access":
      return asLinux({ ...call, mode: files.placeOf(call.path, true)?.inode?.isDirectory() ? 0 : call.mode & W_OK });
    case "chmod":
    case "fchmod": {
      const inode = call.name === "chmod" ? files.placeOf(call.path, true)?.inode : file?.inode;
      if (!inode?.isDirectory()) return asLinux({ ...call, mode: modeOf(call.mode) });
      // `fs__fchmod` opens it again, without the flag that a folder needs.
      return call.name === "fchmod" ? new Errno("EPERM") : undefined;
    }
    default:
      return asLinux(call);
  }
}

function toResult({ files }: Process, call: FileSyscall, result: SyscallResult): SyscallResult {
  if (result instanceof Errno) {
    const lists = call.name === "readdir" || (call.name === "open" && (call.flags & O_DIRECTORY) !== 0);
    const listsFile = lists && result.code === "ENOTDIR" && files.placeOf(call.path, true)?.inode;
    const code = listsFile ? undefined : ERROR_CODES[result.code];
    return code ? new Errno(code) : result;
  }
  if (call.name === "stat" || call.name === "lstat" || call.name === "fstat") return toStatus(result as FileStatus);
  if (call.name === "realpath" || call.name === "readlink") return paths.outward(result as string);
  if (call.name !== "readdir") return result;
  // `fs__scandir` does not sort, so the order is that of the folder's index.
  const keyed = (result as DirectoryEntry[]).map((entry) => ({ entry, key: foldName(entry.name) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ entry }) => entry);
}

/** `uv__kill` in src/win/process.c ends a process at once, and no listener runs. There are no process groups. */
function kill(caller: Process, { pid, signal }: Syscall<"kill">): SyscallResult {
  const target = caller.host.processes.find((process) => process.pid === (pid || caller.pid));
  if (!target) return new Errno("ESRCH");
  if (signal === 0) return undefined;
  if (!TERMINATING.has(signal)) return new Errno("ENOSYS");
  // Only Ctrl-C ends a process as SIGINT.
  return void target.signal(signal === "SIGINT" ? "SIGTERM" : signal, false);
}

export function execute(process: Process, call: Syscall, asLinux: AsLinux): SyscallResult {
  if (isFileCall(call)) return toResult(process, call, onFile(process, call, asLinux));
  if (call.name === "kill") return kill(process, call);
  if (!("address" in call) || !("path" in call.address)) return asLinux(call);
  // Node listens on named pipes, and never on a file.
  if (!call.address.path.startsWith("\0")) return new Errno(call.name === "listen" ? "EACCES" : "ENOENT");
  const result = asLinux(call);
  return result instanceof Errno && result.code === "ECONNREFUSED" ? new Errno("ENOENT") : result;
}
