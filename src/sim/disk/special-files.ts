/** The calls on files that the kernel makes up as they are read, such as those of /proc. No disk holds them. */
import { EPOCH_MS } from "../../types/machine";
import { Errno, type DirectoryEntry, type FileSyscall, type SyscallResult } from "../../types/syscall";
import * as attributes from "./attribute-calls";
import { Inode } from "./inode";
import { O_ACCMODE, O_DIRECTORY, O_RDONLY, R_OK, ROOT, S_IFLNK, W_OK, type User } from "./linux";
import { OpenFile } from "./open-file";
import type { PathWalker } from "./path-walker";

export interface SpecialFile {
  /** Free of symlinks. */
  path: string;
  mode: number;
  owner?: User;
  /** What the path that was asked for holds, if it names a symlink to this file. */
  link?: string | undefined;
  /** A regular file's contents, as they are when it is opened. */
  text?(): string;
  /** A device's next bytes. */
  generate?(length: number): Uint8Array;
  list?(): DirectoryEntry[];
}

/** Undefined for a path that is left to the disk. */
export type SpecialFiles = (path: string) => SpecialFile | Errno | undefined;

const SPECIAL_INO = 1;

const inodeOf = (file: SpecialFile, mode = file.mode): Inode =>
  Object.assign(new Inode(SPECIAL_INO, mode, file.owner ?? ROOT, "special", EPOCH_MS), { links: 1 });

export function openSpecial(paths: PathWalker, file: SpecialFile, flags: number): OpenFile | Errno {
  const inode = inodeOf(file);
  if (flags & O_DIRECTORY && !inode.isDirectory()) return new Errno("ENOTDIR");
  if (!inode.allows(paths.user, (flags & O_ACCMODE) === O_RDONLY ? R_OK : W_OK)) return new Errno("EACCES");
  if (file.text) inode.put(Buffer.from(file.text()), 0);
  return OpenFile.unnamed(paths, inode, file.path, flags, file.generate);
}

/** Any call on a path but `open`. */
export function callOnSpecial(paths: PathWalker, file: SpecialFile, call: FileSyscall): SyscallResult {
  switch (call.name) {
    case "stat":
      return attributes.stat(paths, inodeOf(file));
    case "lstat":
      return attributes.stat(paths, inodeOf(file, file.link === undefined ? file.mode : S_IFLNK | 0o777));
    case "access":
      return attributes.access(paths, inodeOf(file), call.mode);
    case "realpath":
      return file.path;
    case "readlink":
      return file.link ?? new Errno("EINVAL");
    case "readdir":
      return file.list?.().sort((a, b) => (a.name < b.name ? -1 : 1)) ?? new Errno("ENOTDIR");
    default:
      return new Errno(call.name === "mkdir" ? "EEXIST" : "EACCES");
  }
}
