/** The system calls that read and set attributes. Each takes what a path or descriptor resolved to, error or not. */
import { Errno, type FileStatus, type VolumeStatus } from "../../types/syscall";
import { PAGE_BYTES, SECTOR_BYTES } from "../../types/machine";
import { pagesFor } from "./holes";
import type { Inode } from "./inode";
import { R_OK, S_IFMT, S_ISGID, type User, W_OK, X_OK } from "./linux";
import type { PathWalker } from "./path-walker";

const DISK_DEVICE = 0x801;
const NULL_DEVICE = 0x103;
const EXT4_MAGIC = 0xef53;
const VOLUME_BLOCKS = 2 ** 26;
const VOLUME_INODES = 2 ** 24;
/** ext4 keeps a shorter link's text in the inode. */
const MIN_BLOCK_SYMLINK_BYTES = 60;

export function stat({ volume }: PathWalker, inode: Inode | Errno): FileStatus | Errno {
  if (inode instanceof Errno) return inode;
  const size = inode.isDirectory() && inode.links > 0 ? PAGE_BYTES : volume.sizeOf(inode);
  const isInline = inode.isSymlink() && size < MIN_BLOCK_SYMLINK_BYTES;
  return {
    dev: DISK_DEVICE + inode.device,
    ino: volume.numberOf(inode),
    mode: inode.mode,
    nlink: inode.links,
    uid: inode.owner.uid,
    gid: inode.owner.gid,
    rdev: inode.isCharacterDevice() ? NULL_DEVICE : 0,
    size,
    blksize: PAGE_BYTES,
    blocks: isInline ? 0 : (pagesFor(size) - (inode.holes?.count ?? 0)) * (PAGE_BYTES / SECTOR_BYTES),
    atimeMs: inode.atimeMs,
    mtimeMs: inode.mtimeMs,
    ctimeMs: inode.ctimeMs,
    birthtimeMs: inode.birthtimeMs,
  };
}

export function statfs({ volume }: PathWalker, inode: Inode | Errno): VolumeStatus | Errno {
  if (inode instanceof Errno) return inode;
  const room = (volume.fullDevice ?? inode.device) === inode.device ? volume.room : Infinity;
  const free = Math.min(Math.floor(room / PAGE_BYTES), VOLUME_BLOCKS / 2);
  return {
    type: EXT4_MAGIC,
    bsize: PAGE_BYTES,
    blocks: VOLUME_BLOCKS,
    bfree: free,
    bavail: free,
    files: VOLUME_INODES,
    ffree: VOLUME_INODES / 2,
  };
}

export function access({ user }: PathWalker, inode: Inode | Errno, mode: number): Errno | undefined {
  if (mode & ~(R_OK | W_OK | X_OK)) return new Errno("EINVAL");
  if (inode instanceof Errno) return inode;
  return inode.allows(user, mode) ? undefined : new Errno("EACCES");
}

export function chmod({ volume, user }: PathWalker, inode: Inode | Errno, mode: number): Errno | undefined {
  if (inode instanceof Errno) return inode;
  if (!inode.isOwnedBy(user)) return new Errno("EPERM");
  volume.setAttributes(inode, () => {
    inode.mode = (inode.mode & S_IFMT) | (mode & 0o7777);
    if (user.uid !== 0 && user.gid !== inode.owner.gid) inode.mode &= ~S_ISGID;
  });
  return undefined;
}

export function chown({ volume, user }: PathWalker, inode: Inode | Errno, wanted: User): Errno | undefined {
  if (inode instanceof Errno) return inode;
  // An id of -1, signed or not, means "as it is".
  const setsUid = (wanted.uid | 0) !== -1;
  const setsGid = (wanted.gid | 0) !== -1;
  const uid = setsUid ? wanted.uid : inode.owner.uid;
  const gid = setsGid ? wanted.gid : inode.owner.gid;
  if (user.uid !== 0 && (setsUid || setsGid)) {
    const keepsToOwn = uid === user.uid && (gid === user.gid || gid === inode.owner.gid);
    if (!inode.isOwnedBy(user) || !keepsToOwn) return new Errno("EPERM");
  }
  volume.setAttributes(inode, () => {
    inode.owner = { uid, gid };
    if (!inode.isDirectory()) inode.dropPrivileges();
  });
  return undefined;
}

export function utimes(
  { volume, user }: PathWalker,
  inode: Inode | Errno,
  times: { atimeMs: number; mtimeMs: number },
): Errno | undefined {
  if (inode instanceof Errno) return inode;
  if (!inode.isOwnedBy(user)) return new Errno("EPERM");
  volume.setAttributes(inode, () => {
    inode.atimeMs = times.atimeMs;
    inode.mtimeMs = times.mtimeMs;
  });
  return undefined;
}
