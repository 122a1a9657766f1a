/** Resolves paths for one process as Linux does: a name at a time, with the same errors in the same order. */
import { Errno } from "../../types/syscall";
import { joinPath } from "./host-files";
import type { Inode } from "./inode";
import { MAX_NAME_BYTES, MAX_PATH_BYTES, MAX_SYMLINK_HOPS, type User, X_OK } from "./linux";
import { namesIn } from "./path-names";
import type { Volume } from "./volume";

/** The last name of a path, and the folder that it is in. It is spelled as the folder has it. The name of `/` is empty. */
export interface NameInFolder {
  readonly folder: Inode;
  readonly name: string;
  readonly trailingSlash: boolean;
}

export interface Place extends NameInFolder {
  readonly inode: Inode | undefined;
}

const MAX_BYTES_PER_UNIT = 3;

function isLonger(text: string, maxBytes: number): boolean {
  return text.length * MAX_BYTES_PER_UNIT > maxBytes && Buffer.byteLength(text) > maxBytes;
}

/** A path as the kernel would receive it: in UTF-8, where all lone surrogates are the same character. */
export function receivePath(path: string): string | Errno {
  if (path === "") return new Errno("ENOENT");
  if (isLonger(path, MAX_PATH_BYTES)) return new Errno("ENAMETOOLONG");
  return path.toWellFormed();
}

export function isPlainName(name: string): boolean {
  return name !== "" && name !== "." && name !== "..";
}

export function absolutePath({ folder, name, inode }: Place): string {
  return inode?.isDirectory() ? inode.entry.getPath() : joinPath(folder.entry.getPath(), name);
}

export class PathWalker {
  /** Looked up on first use: most processes never use a relative path. */
  private cwdFolder: Inode | undefined;
  private hops = 0;
  private dotsNeedSearch = true;

  constructor(
    readonly volume: Volume,
    readonly user: User,
    private cwdPath: string,
  ) {}

  get cwd(): string {
    return this.cwdFolder?.entry.getPath() ?? this.cwdPath;
  }

  set cwd(path: string) {
    this.cwdPath = path;
    this.cwdFolder = undefined;
  }

  chdir(path: string): Errno | undefined {
    const folder = this.find(path, true);
    if (folder instanceof Errno) return folder;
    if (!folder.isDirectory()) return new Errno("ENOTDIR");
    if (!folder.allows(this.user, X_OK)) return new Errno("EACCES");
    this.cwdFolder = folder;
    return undefined;
  }

  /** Stops short of the last name, for the calls that work on the name itself. */
  site(given: string): NameInFolder | Errno {
    const path = receivePath(given);
    if (path instanceof Errno) return path;
    const start = path.startsWith("/") ? this.volume.root : this.workingFolder();
    if (!start) return new Errno("ENOENT");
    this.hops = 0;
    return this.walk(start, path);
  }

  /** Goes on to what the last name holds, which may be nothing. */
  place(path: string, followLast: boolean, creating = false): Place | Errno {
    return this.arrive(this.site(path), followLast, creating);
  }

  /** As glibc's realpath walks: it deals with `.` and `..` itself, so they need no permission to search. */
  canonicalPlace(path: string): Place | Errno {
    this.dotsNeedSearch = false;
    const place = this.place(path, true);
    this.dotsNeedSearch = true;
    return place;
  }

  find(path: string, followLast: boolean): Inode | Errno {
    const place = this.place(path, followLast);
    return place instanceof Errno ? place : (place.inode ?? new Errno("ENOENT"));
  }

  child({ folder, name }: NameInFolder): Inode | Errno | undefined {
    if (name === "" || name === ".") return folder;
    if (name === "..") return folder.parent;
    if (folder.links === 0) return new Errno("ENOENT");
    // The file systems that fold names count characters, not bytes.
    const isTooLong = this.volume.os.foldName ? name.length > MAX_NAME_BYTES : isLonger(name, MAX_NAME_BYTES);
    return isTooLong ? new Errno("ENAMETOOLONG") : this.volume.lookup(folder, name);
  }

  private workingFolder(): Inode | undefined {
    if (!this.cwdFolder && this.cwdPath.startsWith("/")) {
      const found = this.find(this.cwdPath, true);
      if (!(found instanceof Errno) && found.isDirectory()) this.cwdFolder = found;
    }
    return this.cwdFolder;
  }

  private walk(start: Inode, path: string): NameInFolder | Errno {
    let folder = path.startsWith("/") ? this.volume.root : start;
    let last = "";
    for (const name of namesIn(path)) {
      const known = last === "" ? folder : folder.entry.children.get(last)?.node;
      if (known?.isDirectory()) folder = known;
      else {
        const next = this.arrive({ folder, name: last, trailingSlash: true }, true, false);
        if (next instanceof Errno) return next;
        if (!next.inode) return new Errno("ENOENT");
        folder = next.inode;
      }
      if (!folder.allows(this.user, X_OK) && (this.dotsNeedSearch || isPlainName(name))) return new Errno("EACCES");
      last = this.volume.os.foldName ? this.volume.spelling(folder, name) : name;
    }
    return { folder, name: last, trailingSlash: path.endsWith("/") };
  }

  private arrive(first: NameInFolder | Errno, followLast: boolean, creating: boolean): Place | Errno {
    let trailingSlash = false;
    for (let site = first; this.hops <= MAX_SYMLINK_HOPS;) {
      if (site instanceof Errno) return site;
      trailingSlash ||= site.trailingSlash;
      if (creating && trailingSlash && isPlainName(site.name)) return new Errno("EISDIR");
      const inode = this.child(site);
      if (inode instanceof Errno) return inode;
      if (!inode?.isSymlink() || !(followLast || trailingSlash)) {
        if (inode && trailingSlash && !inode.isDirectory()) return new Errno("ENOTDIR");
        return { folder: site.folder, name: site.name, trailingSlash, inode };
      }
      if (++this.hops <= MAX_SYMLINK_HOPS) site = this.walk(site.folder, inode.symlink);
    }
    return new Errno("ELOOP");
  }
}
