/** The system calls that read, make and remove names. The order of the checks in each is that of Linux. */
import { type DirectoryEntry, Errno } from "../../types/syscall";
import type { Entry, Inode } from "./inode";
import { MAX_HARD_LINKS, R_OK, S_IFDIR, S_IFLNK, S_IFMT, S_ISGID, S_ISVTX, W_OK, X_OK } from "./linux";
import { namesIn } from "./path-names";
import { absolutePath, isPlainName, type PathWalker, receivePath, type NameInFolder } from "./path-walker";

export function mayCreate({ user }: PathWalker, { folder }: NameInFolder): boolean {
  return folder.allows(user, W_OK | X_OK);
}

/** Makes a new inode under a name that is free. */
export function create(paths: PathWalker, site: NameInFolder, mode: number): Inode | Errno {
  if (!mayCreate(paths, site)) return new Errno("EACCES");
  const { volume, user } = paths;
  const { folder, name } = site;
  if (volume.refusesEntry(folder)) return new Errno("ENOSPC");
  const inherits = (folder.mode & S_ISGID) !== 0;
  const inode = volume.newInode(mode, inherits ? { uid: user.uid, gid: folder.owner.gid } : user);
  inode.device = folder.device;
  if (inherits && inode.isDirectory()) inode.mode |= S_ISGID;
  volume.change({ folder, name, before: undefined, after: inode });
  return inode;
}

export function freeSite(paths: PathWalker, path: string, forFolder: boolean): NameInFolder | Errno {
  const site = paths.site(path);
  if (site instanceof Errno) return site;
  const existing = paths.child(site);
  if (existing) return existing instanceof Errno ? existing : new Errno("EEXIST");
  return site.trailingSlash && !forFolder ? new Errno("ENOENT") : site;
}

export function mkdir(paths: PathWalker, path: string, mode: number): Errno | undefined {
  const site = freeSite(paths, path, true);
  const made = site instanceof Errno ? site : create(paths, site, S_IFDIR | (mode & 0o1777));
  return made instanceof Errno ? made : undefined;
}

export function symlink(paths: PathWalker, path: string, target: string): Errno | undefined {
  const text = receivePath(target);
  if (text instanceof Errno) return text;
  const site = freeSite(paths, path, false);
  const made = site instanceof Errno ? site : create(paths, site, S_IFLNK | 0o777);
  if (made instanceof Errno) return made;
  made.symlink = text;
  return undefined;
}

/** The file and its new name, if nothing but a full disk can stop the link. */
export function checkLink(paths: PathWalker, path: string, to: string): { inode: Inode; site: NameInFolder } | Errno {
  const inode = paths.find(path, false);
  if (inode instanceof Errno) return inode;
  const site = freeSite(paths, to, false);
  if (site instanceof Errno) return site;
  if (inode.isCharacterDevice() || inode.device !== site.folder.device) return new Errno("EXDEV");
  if (!mayCreate(paths, site)) return new Errno("EACCES");
  if (inode.isDirectory()) return new Errno("EPERM");
  if (inode.links >= MAX_HARD_LINKS) return new Errno("EMLINK");
  return { inode, site };
}

export function link(paths: PathWalker, path: string, to: string): Errno | undefined {
  const checked = checkLink(paths, path, to);
  if (checked instanceof Errno) return checked;
  if (!paths.volume.preallocated && paths.volume.refusesEntry(checked.site.folder)) return new Errno("ENOSPC");
  const { inode, site } = checked;
  paths.volume.change({ folder: site.folder, name: site.name, before: undefined, after: inode });
  return undefined;
}

function refuseRemoval({ user }: PathWalker, folder: Inode, removed: Inode, asFolder: boolean): Errno | undefined {
  if (!folder.allows(user, W_OK | X_OK)) return new Errno("EACCES");
  if (folder.mode & S_ISVTX && !removed.isOwnedBy(user) && !folder.isOwnedBy(user)) return new Errno("EPERM");
  if (removed.isDirectory() !== asFolder) return new Errno(asFolder ? "ENOTDIR" : "EISDIR");
  return removed.isMountPoint ? new Errno("EBUSY") : undefined;
}

function remove(paths: PathWalker, site: NameInFolder, asFolder: boolean): Errno | undefined {
  const removed = paths.child(site) ?? new Errno("ENOENT");
  if (removed instanceof Errno) return removed;
  if (site.trailingSlash && !asFolder) return new Errno(removed.isDirectory() ? "EISDIR" : "ENOTDIR");
  const refusal = refuseRemoval(paths, site.folder, removed, asFolder);
  if (refusal) return refusal;
  if (asFolder && !paths.volume.isEmpty(removed)) return new Errno("ENOTEMPTY");
  paths.volume.change({ folder: site.folder, name: site.name, before: removed, after: undefined });
  return undefined;
}

export function unlink(paths: PathWalker, path: string): Errno | undefined {
  const site = paths.site(path);
  if (site instanceof Errno) return site;
  return isPlainName(site.name) ? remove(paths, site, false) : new Errno("EISDIR");
}

export function rmdir(paths: PathWalker, path: string): Errno | undefined {
  const site = paths.site(path);
  if (site instanceof Errno) return site;
  if (isPlainName(site.name)) return remove(paths, site, true);
  return new Errno(site.name === ".." ? "ENOTEMPTY" : site.name === "." ? "EINVAL" : "EBUSY");
}

function encloses(outer: Inode | undefined, folder: Inode): boolean {
  if (!outer?.isDirectory()) return false;
  for (let entry: Entry | undefined = folder.entry; entry; entry = entry.parent) {
    if (entry.node === outer) return true;
  }
  return false;
}

export function rename(paths: PathWalker, path: string, toPath: string): Errno | undefined {
  const from = paths.site(path);
  if (from instanceof Errno) return from;
  const to = paths.site(toPath);
  if (to instanceof Errno) return to;
  if (from.folder.device !== to.folder.device) return new Errno("EXDEV");
  if (!isPlainName(from.name) || !isPlainName(to.name)) return new Errno("EBUSY");
  const moved = paths.child(from) ?? new Errno("ENOENT");
  if (moved instanceof Errno) return moved;
  let replaced = paths.child(to);
  if (replaced instanceof Errno) return replaced;

  const isFolder = moved.isDirectory();
  if (!isFolder && (from.trailingSlash || to.trailingSlash)) return new Errno("ENOTDIR");
  if (encloses(moved, to.folder)) return new Errno("EINVAL");
  if (encloses(replaced, from.folder)) return new Errno("ENOTEMPTY");
  // The name takes the new spelling, even if that is all that changes.
  const name = namesIn(toPath.toWellFormed()).at(-1) as string;
  if (moved === replaced) {
    if (name === to.name || from.folder !== to.folder || from.name !== to.name) return undefined;
    replaced = undefined;
  }

  const refusal =
    refuseRemoval(paths, from.folder, moved, isFolder) ??
    (replaced && refuseRemoval(paths, to.folder, replaced, isFolder));
  if (refusal) return refusal;
  if (!mayCreate(paths, to)) return new Errno("EACCES");
  // A folder that changes its parent has its `..` rewritten.
  if (isFolder && from.folder !== to.folder && !moved.allows(paths.user, W_OK)) return new Errno("EACCES");
  if (isFolder && replaced && !paths.volume.isEmpty(replaced)) return new Errno("ENOTEMPTY");

  const departure = { folder: from.folder, name: from.name, before: moved, after: undefined };
  const arrival = { folder: to.folder, name, before: replaced, after: moved };
  if (name === to.name || !replaced) paths.volume.change(departure, arrival);
  else
    paths.volume.change(departure, { ...arrival, name: to.name, after: undefined }, { ...arrival, before: undefined });
  paths.volume.attributes.renamed(moved);
  return undefined;
}

export function readlink(paths: PathWalker, path: string): string | Errno {
  const inode = paths.find(path, false);
  if (inode instanceof Errno) return inode;
  return inode.isSymlink() ? inode.symlink : new Errno("EINVAL");
}

export function realpath(paths: PathWalker, path: string): string | Errno {
  const place = paths.canonicalPlace(path);
  if (place instanceof Errno) return place;
  return place.inode && place.inode.links > 0 ? absolutePath(place) : new Errno("ENOENT");
}

const ABOVE_SURROGATES = /[\ue000-\uffff]/;

export function readdir(paths: PathWalker, path: string): DirectoryEntry[] | Errno {
  const folder = paths.find(path, true);
  if (folder instanceof Errno) return folder;
  if (!folder.isDirectory()) return new Errno("ENOTDIR");
  if (!folder.allows(paths.user, R_OK)) return new Errno("EACCES");
  const entries = paths.volume.listing(folder).map(({ name, node }) => ({ name, type: node.mode & S_IFMT }));
  // UTF-16 and UTF-8 sort alike but for these characters.
  return entries.some(({ name }) => ABOVE_SURROGATES.test(name))
    ? entries.sort((a, b) => Buffer.compare(Buffer.from(a.name), Buffer.from(b.name)))
    : entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}
