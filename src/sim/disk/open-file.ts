/** An open file: how it comes to be opened, and the system calls that move its bytes. */
import { Errno, type RangeLock } from "../../types/syscall";
import { checkFileSize, MAX_FILE_BYTES } from "./contents";
import { joinPath } from "./host-files";
import type { Inode } from "./inode";
import * as linux from "./linux";
import { create } from "./name-calls";
import type { PathWalker, Place } from "./path-walker";

export function placeToOpen(paths: PathWalker, path: string, flags: number): Place | Errno {
  const creating = (flags & linux.O_CREAT) !== 0;
  if (creating && flags & linux.O_DIRECTORY) return new Errno("EINVAL");
  const followLast = !(flags & linux.O_NOFOLLOW) && !(creating && flags & linux.O_EXCL);
  return paths.place(path, followLast, creating);
}

function reopen({ volume, user }: PathWalker, inode: Inode, flags: number): Inode | Errno {
  const accessMode = flags & linux.O_ACCMODE;
  const reads = accessMode !== linux.O_WRONLY;
  const writes = accessMode !== linux.O_RDONLY || (flags & linux.O_TRUNC) !== 0;
  if (flags & linux.O_CREAT && flags & linux.O_EXCL) return new Errno("EEXIST");
  if (flags & linux.O_DIRECTORY && !inode.isDirectory()) return new Errno("ENOTDIR");
  if (inode.isSymlink()) return new Errno("ELOOP");
  if (inode.isDirectory() && (writes || flags & linux.O_CREAT)) return new Errno("EISDIR");
  if (!inode.allows(user, (reads ? linux.R_OK : 0) | (writes ? linux.W_OK : 0))) return new Errno("EACCES");
  if ((inode.mode & linux.S_IFMT) === linux.S_IFSOCK) return new Errno("ENXIO");
  if (!volume.load(inode)) return new Errno("EACCES");
  if (flags & linux.O_TRUNC && inode.isFile()) {
    volume.edit(inode, user).resize(0);
    inode.mapped = undefined;
    volume.watches?.changed(inode);
  }
  return inode;
}

export class OpenFile {
  /** The folder in which it was opened; or itself, if it is one or has no name. */
  folder: Inode;
  private offset = 0;

  private constructor(
    private readonly paths: PathWalker,
    readonly inode: Inode,
    /** The path of its folder when it was opened, and its name there, which a folder has not. */
    private readonly folderPath: string,
    private readonly name: string | undefined,
    readonly flags: number,
    private readonly generate?: (length: number) => Uint8Array,
  ) {
    this.folder = inode;
  }

  get path(): string {
    return this.name === undefined ? this.folderPath : joinPath(this.folderPath, this.name);
  }

  static open(paths: PathWalker, path: string, flags: number, mode: number, umask: number): OpenFile | Errno {
    const place = placeToOpen(paths, path, flags);
    if (place instanceof Errno) return place;
    if (!place.inode && !(flags & linux.O_CREAT)) return new Errno("ENOENT");
    const requestedMode = linux.S_IFREG | (mode & 0o7777);
    const inode = place.inode ? reopen(paths, place.inode, flags) : create(paths, place, requestedMode & ~umask);
    if (inode instanceof Errno) return inode;
    if (!place.inode) inode.requestedMode = requestedMode;
    if (inode.isDirectory()) return new OpenFile(paths, inode, inode.entry.getPath(), undefined, flags);
    const file = new OpenFile(paths, inode, place.folder.entry.getPath(), place.name, flags);
    file.folder = place.folder;
    return file;
  }

  /** For an inode that no folder holds. With `generate`, reads come from that. */
  static unnamed(
    paths: PathWalker,
    inode: Inode,
    path: string,
    flags: number,
    generate?: (length: number) => Uint8Array,
  ): OpenFile {
    return new OpenFile(paths, inode, path, undefined, flags, generate);
  }

  read(length: number, position: number | null): Uint8Array | Errno {
    if (!this.isOpenFor(linux.O_RDONLY)) return new Errno("EBADF");
    if (this.inode.isDirectory()) return new Errno("EISDIR");
    if (this.generate) return this.generate(length);
    const start = isOwnPosition(position) ? this.offset : position!;
    const bytes = this.inode.slice(start, start + length);
    if (isOwnPosition(position)) this.offset += bytes.length;
    return bytes;
  }

  /** Undefined unless this is a regular file that is open for writing. */
  writeOffset(position: number | null): number | undefined {
    if (!this.isOpenFor(linux.O_WRONLY) || !this.inode.isFile()) return undefined;
    // Linux appends even when it is given a position.
    if (this.flags & linux.O_APPEND) return this.inode.getSize();
    return isOwnPosition(position) ? this.offset : position!;
  }

  write(data: Uint8Array, position: number | null): number | Errno {
    if (!this.isOpenFor(linux.O_WRONLY)) return new Errno("EBADF");
    const offset = this.writeOffset(position);
    if (offset === undefined || data.length === 0) return data.length;
    const { volume, user } = this.paths;
    const room = volume.roomFor(this.inode);
    const { count, taken } = this.inode.fit(offset, data.length, room, volume.preallocated);
    if (count < data.length) volume.shortages++;
    if (count === 0 || (count < data.length && volume.os.writesWhole)) return new Errno("ENOSPC");
    if (offset + count > MAX_FILE_BYTES) checkFileSize(offset + count, this.path);

    if (room < Infinity) volume.room -= taken;
    volume.edit(this.inode, user).put(count < data.length ? data.subarray(0, count) : data, offset);
    volume.watches?.changed(this.inode);
    if (isOwnPosition(position)) this.offset = offset + count;
    if (this.flags & linux.O_SYNC) {
      volume.sync(this.inode, (this.flags & linux.O_SYNC) === linux.O_DSYNC ? "fdatasync" : "fsync", "newestWrite");
    }
    return count;
  }

  truncate(length: number): Errno | undefined {
    if (length < 0 || !this.isOpenFor(linux.O_WRONLY) || !this.inode.isFile()) return new Errno("EINVAL");
    checkFileSize(length, this.path);
    this.paths.volume.edit(this.inode, this.paths.user).resize(length);
    this.inode.mapped?.forEach((bytes, offset, mapped) => offset + bytes.length > length && mapped.delete(offset));
    this.paths.volume.watches?.changed(this.inode);
    return undefined;
  }

  sync(kind: "fsync" | "fdatasync"): Errno | undefined {
    if (this.inode.isCharacterDevice() || this.inode.origin === "special") return new Errno("EINVAL");
    this.paths.volume.sync(this.inode, kind, "all");
    return undefined;
  }

  mayLock({ type }: RangeLock): boolean {
    return type === "unlock" || this.isOpenFor(type === "read" ? linux.O_RDONLY : linux.O_WRONLY);
  }

  private isOpenFor(oneWay: typeof linux.O_RDONLY | typeof linux.O_WRONLY): boolean {
    const accessMode = this.flags & linux.O_ACCMODE;
    return accessMode === oneWay || accessMode === linux.O_RDWR;
  }
}

/** libuv takes any negative position to mean the descriptor's own. */
function isOwnPosition(position: number | null): boolean {
  return position === null || position < 0;
}
