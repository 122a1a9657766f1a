/**
 * Answers the imports of the WebAssembly build with the process's system calls. SQLite's own unix VFS sits on top, so it
 * opens, locks, writes and syncs just as a native build does. Names, errnos and layouts are those of Emscripten's C library.
 */
import { O_ACCMODE, O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_TRUNC } from "../../../sim/disk/linux";
import type { Kernel } from "../../../sim/kernel";
import { Errno } from "../../../types/syscall";
import type { RangeLock, Syscall, SyscallName, SyscallResult } from "../../../types/syscall";
import { refuseIfUtf16 } from "../lacking";
import type { Api } from "./api";
import type { Heap } from "./heap";
import type { Mappings } from "./mappings";

// prettier-ignore
const ERRNOS: Readonly<Record<string, number>> = {
  EACCES: 2, EAGAIN: 6, EBADF: 8, EBUSY: 10, EDQUOT: 19, EEXIST: 20, EFBIG: 22, EINVAL: 28, EIO: 29, EISDIR: 31,
  ELOOP: 32, EMFILE: 33, ENAMETOOLONG: 37, ENFILE: 41, ENOENT: 44, ENOMEM: 48, ENOSPC: 51, ENOSYS: 52, ENOTDIR: 54,
  ENOTEMPTY: 55, ENXIO: 60, EPERM: 63, ERANGE: 68, EROFS: 69,
};
const errnoOf = (code: string): number => ERRNOS[code] ?? (ERRNOS.EIO as number);

const OPEN_FLAGS = O_ACCMODE | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_NOFOLLOW;
const [F_GETLK, F_SETLK, F_SETLKW] = [12, 13, 14];
const LOCK_TYPES: readonly RangeLock["type"][] = ["read", "write", "unlock"];
const AT_REMOVEDIR = 0x200;
const AT_SYMLINK_NOFOLLOW = 0x100;
const WAL_HEADER_BYTES = 32;
const STAT_BYTES = 96;
const DAY_MS = 86_400_000;
const MAX_MEMORY_BYTES = 2 ** 30;
/** In the header of a database, the version that readers need. It is 2 in WAL mode. */
const READ_VERSION_OFFSET = 19;

/** The `-journal` and `-wal` files of a database. */
const BEFORE_DRIVE = /^.*\/(?=[a-z]:(?:[\\/]|$))/i;
const JOURNAL = /-(journal|wal)$/;

interface Descriptor {
  path: string;
  /** The build seeks and then reads. The two become one call, as a native build's `pread` is. */
  offset: number;
  isFolder: boolean;
}

/** A `__syscall_` import fails with a negative errno, and an `fd_` import with a positive one. */
export class SystemCalls {
  /** The paths of the databases whose header, when it was last read or written, said WAL. */
  readonly inWalMode = new Set<string>();
  private readonly descriptors = new Map<number, Descriptor>();
  /** The descriptor, if the last call was a write. */
  private justWritten: number | undefined;
  /** The descriptor of the WAL index, from a commit's fsync to the end of the folder's, which a connection's first commit makes too. */
  private staleIndex: number | undefined;

  constructor(
    private readonly kernel: Kernel,
    private readonly api: Api,
    private readonly heap: Heap,
    private readonly mappings: Mappings,
  ) {}

  __syscall_openat(_folder: number, pathAddress: number, flags: number, more: number): number {
    const path = this.heap.text(pathAddress);
    const mode = flags & O_CREAT ? this.heap.int(more) : 0;
    // Only a folder is opened without O_NOFOLLOW. SQLite goes on if it cannot open or sync one, which no user can prevent.
    const isFolder = !(flags & (O_NOFOLLOW | O_ACCMODE));
    const marks = {
      threadLocks: true,
      spared: isFolder,
      alwaysSyncs: isFolder,
      tearsMapped: isFolder ? this.staleIndex : undefined,
    };
    const fd = this.call({ name: "open", path, flags: flags & OPEN_FLAGS, mode, ...marks });
    if (fd instanceof Errno) return -errnoOf(fd.code);
    this.descriptors.set(fd, { path, offset: 0, isFolder });
    return fd;
  }

  fd_close(fd: number): number {
    const tearsMapped = this.descriptors.get(fd)?.isFolder ? this.staleIndex : undefined;
    this.descriptors.delete(fd);
    return -this.status({ name: "close", fd, tearsMapped });
  }

  fd_seek(fd: number, offset: bigint, _whence: number, result: number): number {
    this.descriptor(fd).offset = Number(offset);
    this.heap.setLong(result, Number(offset));
    return 0;
  }

  /** Its callers pass one buffer. */
  fd_read(fd: number, vector: number, _count: number, result: number): number {
    const file = this.descriptor(fd);
    const bytes = this.call({ name: "read", fd, length: this.heap.int(vector + 4), position: file.offset });
    if (bytes instanceof Errno) return errnoOf(bytes.code);
    if (file.offset === 0) refuseIfUtf16(this.kernel, bytes);
    this.heap.bytes.set(bytes, this.heap.int(vector));
    return this.transferred(file, bytes, result);
  }

  fd_write(fd: number, vector: number, _count: number, result: number): number {
    const file = this.descriptor(fd);
    const data = this.heap.range(this.heap.int(vector), this.heap.int(vector + 4));
    const count = this.call({ name: "write", fd, data, position: file.offset });
    return count instanceof Errno ? errnoOf(count.code) : this.transferred(file, data.subarray(0, count), result);
  }

  fd_sync(fd: number): number {
    const { path, isFolder, offset } = this.descriptor(fd);
    // A torn WAL index is rebuilt by its next reader. A stale one would hide this commit until every connection has gone.
    const commits = this.justWritten === fd && path.endsWith("-wal") && offset > WAL_HEADER_BYTES;
    const index = commits ? path.replace(/wal$/, "shm") : undefined;
    if (!isFolder)
      this.staleIndex = index ? [...this.descriptors].find(([, file]) => file.path === index)?.[0] : undefined;
    // SQLite builds on a commit whose last fsync never succeeded, and does not repeat that. No user can prevent the loss.
    const marks = { spared: isFolder, alwaysSyncs: true, tearsMapped: this.staleIndex };
    // It takes back a commit whose fsync has failed, but would find that in the WAL at the next recovery.
    return -this.status({ name: "fsync", fd, ...marks, failureSpoils: commits ? offset - 1 : undefined });
  }

  __syscall_ftruncate64(fd: number, length: bigint): number {
    return this.status({ name: "ftruncate", fd, length: Number(length) });
  }

  __syscall_fcntl64(fd: number, command: number, more: number): number {
    if (command !== F_GETLK && command !== F_SETLK && command !== F_SETLKW) return 0;
    const { heap } = this;
    const at = heap.int(more);
    const type = LOCK_TYPES[heap.view.getInt16(at, true)] as RangeLock["type"];
    const lock = { type, start: heap.long(at + 8), length: heap.long(at + 16) };
    const conflict = this.call({ name: "fcntl", fd, lock, probe: command === F_GETLK });
    if (conflict instanceof Errno) return -errnoOf(conflict.code);
    if (command === F_GETLK) heap.view.setInt16(at, LOCK_TYPES.indexOf(conflict ?? "unlock"), true);
    return 0;
  }

  __syscall_stat64(pathAddress: number, result: number): number {
    const path = this.heap.text(pathAddress);
    // SQLite takes any error here to mean that there is no journal to recover from, which no user can prevent either.
    return this.stat({ name: "stat", path, spared: JOURNAL.test(path) }, result);
  }

  __syscall_lstat64(path: number, result: number): number {
    return this.stat({ name: "lstat", path: this.heap.text(path) }, result);
  }

  __syscall_fstat64(fd: number, result: number): number {
    return this.stat({ name: "fstat", fd }, result);
  }

  __syscall_newfstatat(_folder: number, path: number, result: number, flags: number): number {
    return flags & AT_SYMLINK_NOFOLLOW ? this.__syscall_lstat64(path, result) : this.__syscall_stat64(path, result);
  }

  __syscall_faccessat(_folder: number, path: number, mode: number): number {
    return this.status({ name: "access", path: this.heap.text(path), mode });
  }

  __syscall_fchmod(fd: number, mode: number): number {
    return this.status({ name: "fchmod", fd, mode });
  }

  __syscall_mkdirat(_folder: number, path: number, mode: number): number {
    return this.status({ name: "mkdir", path: this.heap.text(path), mode });
  }

  __syscall_rmdir(path: number): number {
    return this.status({ name: "rmdir", path: this.heap.text(path) });
  }

  __syscall_unlinkat(_folder: number, path: number, flags: number): number {
    return this.status({ name: flags & AT_REMOVEDIR ? "rmdir" : "unlink", path: this.heap.text(path) });
  }

  /** Only to touch the lock of the `unix-dotfile` VFS. */
  __syscall_utimensat(_folder: number, path: number): number {
    const now = this.emscripten_date_now();
    return this.status({ name: "utimes", path: this.heap.text(path), atimeMs: now, mtimeMs: now });
  }

  __syscall_readlinkat(_folder: number, path: number, result: number, room: number): number {
    const target = this.call({ name: "readlink", path: this.heap.text(path) });
    return target instanceof Errno ? -errnoOf(target.code) : this.heap.bytes.write(target, result, room);
  }

  __syscall_getcwd(result: number, room: number): number {
    const cwd = `${this.kernel.cwd()}\0`;
    return Buffer.byteLength(cwd) > room ? -errnoOf("ERANGE") : this.heap.bytes.write(cwd, result);
  }

  _mmap_js(
    length: number,
    _access: number,
    _flags: number,
    fd: number,
    offset: bigint,
    owned: number,
    result: number,
  ): number {
    const address = this.api.sqlite3_malloc(length);
    this.mappings.add(fd, Number(offset), address, length);
    this.heap.setInt(owned, 0);
    this.heap.setInt(result, address);
    return 0;
  }

  _munmap_js(address: number): number {
    this.mappings.remove(address);
    this.api.sqlite3_free(address);
    return 0;
  }

  emscripten_date_now(): number {
    this.mappings.store();
    const now = this.kernel.wallClock();
    this.mappings.load();
    return Math.floor(now);
  }

  clock_time_get(_clock: number, _precision: bigint, result: number): number {
    this.heap.view.setBigInt64(result, BigInt(this.emscripten_date_now()) * 1_000_000n, true);
    return 0;
  }

  _tzset_js(): void {}

  /** Fills a `struct tm` in the zone that the program's own `Date` has. */
  _localtime_js(seconds: bigint, result: number): number {
    const date = new Date(Number(seconds) * 1000);
    const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
    const dayOfYear = (Date.UTC(year, month, day) - Date.UTC(year, 0, 1)) / DAY_MS;
    const fields = [date.getSeconds(), date.getMinutes(), date.getHours(), day, month, year - 1900];
    [...fields, date.getDay(), dayOfYear].forEach((value, index) => this.heap.setInt(result + 4 * index, value));
    return 0;
  }

  emscripten_get_heap_max(): number {
    return MAX_MEMORY_BYTES;
  }

  emscripten_resize_heap(bytes: number): number {
    // A native build would have had the memory, so SQLITE_NOMEM would accuse the program falsely.
    if (bytes >>> 0 > MAX_MEMORY_BYTES)
      this.kernel.refuse("more than 1 GiB of memory in SQLite", "Look for a query without end, or give it less data.");
    this.heap.grow(bytes, MAX_MEMORY_BYTES);
    return 1;
  }

  private call<Name extends SyscallName>(call: Syscall<Name> & { name: Name }): SyscallResult<Name> {
    this.justWritten = call.name === "write" ? (call as Syscall<"write">).fd : undefined;
    this.staleIndex = call.tearsMapped;
    this.mappings.store();
    // SQLite's unix code takes a path with a drive to be relative, and puts the working folder before it.
    const { path } = call as { path?: string };
    if (path !== undefined && !this.kernel.os.isPosix) call = { ...call, path: path.replace(BEFORE_DRIVE, "") };
    const result = this.kernel.call<Name>(call);
    this.mappings.load();
    return result;
  }

  private status(call: Syscall): number {
    const result = this.call(call);
    return result instanceof Errno ? -errnoOf(result.code) : 0;
  }

  private descriptor(fd: number): Descriptor {
    return this.descriptors.get(fd) as Descriptor;
  }

  private transferred(file: Descriptor, bytes: Uint8Array, result: number): number {
    if (file.offset === 0 && bytes.length > READ_VERSION_OFFSET) {
      if (bytes[READ_VERSION_OFFSET] === 2) this.inWalMode.add(file.path);
      else this.inWalMode.delete(file.path);
    }
    file.offset += bytes.length;
    this.heap.setInt(result, bytes.length);
    return 0;
  }

  /** SQLite reads none of the times. */
  private stat(call: Syscall<"stat" | "lstat" | "fstat">, result: number): number {
    const status = this.call<"stat" | "lstat" | "fstat">(call);
    if (status instanceof Errno) return -errnoOf(status.code);
    const { heap } = this;
    heap.bytes.fill(0, result, result + STAT_BYTES);
    [status.dev, status.mode, status.nlink, status.uid, status.gid].forEach((value, index) =>
      heap.setInt(result + 4 * index, value),
    );
    heap.setLong(result + 24, status.size);
    heap.setInt(result + 32, status.blksize);
    heap.setLong(result + 88, status.ino);
    return 0;
  }
}
