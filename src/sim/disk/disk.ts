/**
 * The simulated disk.
 *
 * It may fill up, may lose at a power loss what its profile lets it lose, and may be damaged when it is told to. It
 * never loses what was synced, never reads a real clock or a random number, and never writes to the real disk.
 *
 * It holds one tree, which is what programs see (volume.ts), and each process reaches it through a file table. Journals of
 * names, data and attributes remember how to take back what is not yet durable. A power loss lets the caller choose what
 * survives, within the profile's rules (crash-*.ts), and takes back the rest.
 */
import { ensure } from "../../types/errors";
import type { StoredEntry } from "../../types/story";
import { Errno } from "../../types/syscall";
import { type Choose, type CrashChoices, type DamageKind, type GivenEntry, USER } from "../../types/machine";
import { DEFAULT_OS, type OperatingSystem } from "../os";
import { changedPaths } from "./changes";
import { crashContents } from "./crash-contents";
import { crashNames } from "./crash-names";
import { damageBytes } from "./damage";
import { digestOf } from "./digest";
import type { DiskDigest } from "./digest";
import { FileTable } from "./file-table";
import { lookUpGiven, showFolder, storeEntries } from "./given-files";
import type { HostFiles } from "./host-files";
import type { Entry, Inode } from "./inode";
import { ensureLinkCounts } from "./invariants";
import { ROOT, type User } from "./linux";
import { mount } from "./mounts";
import { namesIn } from "./path-names";
import { realpath } from "./name-calls";
import { PathWalker } from "./path-walker";
import type { Profile } from "./profiles";
import { replicate } from "./replica";
import type { SpecialFiles } from "./special-files";
import { Volume } from "./volume";

export interface DiskOptions {
  profile: Profile;
  os?: OperatingSystem;
  host?: HostFiles;
  /** The wall clock, in milliseconds since the Unix epoch. */
  now: () => number;
}

const typeOf = (node: Inode): StoredEntry["type"] =>
  node.isDirectory() ? "directory" : node.isSymlink() ? "symlink" : node.isFile() ? "file" : "socket";

export class Disk {
  private readonly volume: Volume;

  /** `original` and `frozen` are for `clone` and `fork`. */
  constructor({ profile, os = DEFAULT_OS, host, now }: DiskOptions, original?: Disk, frozen = false) {
    this.volume = new Volume(profile, original?.os ?? os, host, now, original?.volume, frozen);
  }

  /** The system that is installed on it. */
  get os(): OperatingSystem {
    return this.volume.os;
  }

  /** Bytes that may still be allocated. Freed bytes do not come back: someone else is filling the disk. */
  get room(): number {
    return this.volume.room;
  }

  set room(bytes: number) {
    this.volume.room = Math.max(0, Math.floor(bytes));
  }

  /** From now on, `room` is about the file system in which a call next asks for space. */
  beginShortage(): void {
    this.volume.fullDevice = undefined;
  }

  /** Whether holes and folders have their blocks already, so that writing into one or linking takes no room. */
  set preallocated(value: boolean) {
    this.volume.preallocated = value;
  }

  /** How many calls `room` has cut short or failed. */
  get shortages(): number {
    return this.volume.shortages;
  }

  set shortages(count: number) {
    this.volume.shortages = count;
  }

  openTable(cwd: string, user: User = USER, specialFiles?: SpecialFiles): FileTable {
    return new FileTable(this.volume, cwd, user, specialFiles);
  }

  /** An independent copy of what is visible now, all of it durable, with unlimited room. */
  clone(now: () => number): Disk {
    return new Disk({ profile: this.volume.profile, host: this.volume.host, now }, this);
  }

  /** A clone on which each of these absolute paths is a file system of its own. */
  withMounts(paths: readonly string[], now: () => number): Disk {
    const disk = this.clone(now);
    mount(disk.volume, paths);
    return disk;
  }

  /** A clone that also stores these, by their absolute paths. */
  withEntries(entries: readonly GivenEntry[], now: () => number): Disk {
    const disk = this.clone(now);
    storeEntries(disk.volume, entries);
    return disk.clone(now);
  }

  /** A clone on which an exposed real folder shows through `dir`. */
  withFolder(realFolder: string, now: () => number): Disk {
    const disk = this.clone(now);
    showFolder(disk.volume, realFolder);
    return disk;
  }

  /**
   * Like `clone`, for a new or cloned disk that is never used again itself. It costs nothing for files that stay untouched.
   * A disk that is not to `losePower` keeps no journal.
   */
  fork(now: () => number, losePower: boolean): Disk {
    const disk = new Disk({ profile: this.volume.profile, host: this.volume.host, now }, this, true);
    disk.volume.journaled = losePower;
    return disk;
  }

  /** An independent copy that has the same changes unsynced. Every table must be closed. */
  replica(now: () => number): Disk {
    return replicate(this, this.volume, now);
  }

  /** `snapshot` is the disk that this one was forked from. */
  digest(snapshot: Disk): DiskDigest {
    return digestOf(this.volume, snapshot.volume);
  }

  syncAll(): void {
    this.volume.resetJournals();
    for (const { node } of this.volume.entries("touched")) node.journal?.forget();
  }

  /**
   * Becomes one of the images that the profile allows, all of it durable. Every table must be closed.
   * Always choosing 0 keeps all that is visible; always choosing the last keeps only what was synced.
   */
  powerLoss(choices: CrashChoices): void {
    ensure(this.volume.journaled, "a disk that loses power has kept a journal");
    crashNames(this.volume, choices);
    this.volume.attributes.crash(this.volume.journal.committedSequences, choices.details);
    this.volume.resetJournals();
    const entries = this.volume.entries("touched");
    ensureLinkCounts(entries);
    for (const { node } of entries) {
      if (node.journal?.changes.length) crashContents(node, node.journal, this.volume.profile.crash, choices);
      node.journal = undefined;
    }
  }

  /** Durably damages stored regular file number `file`, counted round in the order of `list`. */
  damage(
    file: number,
    kind: DamageKind,
    choose: Choose,
  ): { path: string; kind: DamageKind; detail: string } | undefined {
    const { volume } = this;
    const files = this.stored("andGiven").filter(({ entry }) => entry.node.isFile());
    const chosen = files.at(file % files.length);
    if (!chosen || !volume.load(chosen.entry.node)) return undefined;
    const { path, entry } = chosen;
    if (kind === "delete" && entry.node.isMountPoint) kind = "empty";
    if (kind === "delete") {
      const folder = entry.parent!.node;
      volume.journal.commit(volume.change({ folder, name: entry.name, before: entry.node, after: undefined }));
      return { path, kind, detail: "deleted" };
    }
    const damaged = damageBytes(entry.node.share(), kind, choose);
    entry.node.adopt(damaged.bytes);
    entry.node.origin = "stored";
    entry.node.journal?.forget();
    return { path, kind: damaged.kind, detail: damaged.detail };
  }

  /** What programs have made or changed, and the given files that have been looked up, sorted by path. A folder's size is 0. */
  list(): { path: string; type: "file" | "directory" | "symlink" | "socket"; size: number }[] {
    return this.stored("andGiven").map(({ path, entry: { node } }) => ({
      path,
      type: typeOf(node),
      size: this.volume.sizeOf(node),
    }));
  }

  /** What programs have made or changed, in full. Later changes to the disk leave it alone. */
  image(): StoredEntry[] {
    return this.imageOf("only");
  }

  /** Gives `image` as it is now, with every given file. Those are read only when the result is called. */
  wholeImage(): () => StoredEntry[] {
    const now = this.volume.now();
    const disk = this.clone(() => now);
    return () => {
      lookUpGiven(disk.volume, Infinity);
      // Real files have no numbers yet, and those with the same would pass for hard links.
      for (const { node } of disk.volume.entries()) disk.volume.numberOf(node);
      return disk.imageOf("andGiven");
    };
  }

  private imageOf(which: "only" | "andGiven"): StoredEntry[] {
    return this.stored(which).map(({ path, entry: { node } }) => {
      this.volume.load(node);
      const bytes = node.isSymlink() ? Buffer.from(node.symlink) : node.share();
      return {
        path,
        type: typeOf(node),
        ino: node.ino,
        mode: node.mode,
        ageMs: this.volume.now() - node.mtimeMs,
        bytes,
      };
    });
  }

  /** The absolute paths at which it may differ from the real files, those that were removed included. */
  changedPaths(): string[] {
    return changedPaths(this.volume);
  }

  /** What is at an absolute path, which may be a link. The bytes must never be changed. */
  entryAt(path: string): Pick<StoredEntry, "type" | "bytes"> | undefined {
    const node = new PathWalker(this.volume, ROOT, "/").find(path, false);
    if (node instanceof Errno) return undefined;
    this.volume.load(node);
    return { type: typeOf(node), bytes: node.isSymlink() ? Buffer.from(node.symlink) : node.share() };
  }

  /** Has a real file count as one that a program has stored, so that calls which read it can be struck. */
  store(path: string): void {
    const node = new PathWalker(this.volume, ROOT, "/").find(path, false);
    if (!(node instanceof Errno) && node.isFile() && this.volume.load(node)) node.origin = "stored";
  }

  /** A copy of the bytes of the regular file at an absolute path. */
  contents(path: string): Uint8Array | undefined {
    const inode = new PathWalker(this.volume, ROOT, "/").find(path, true);
    if (inode instanceof Errno || !inode.isFile() || !this.volume.load(inode)) return undefined;
    return new Uint8Array(inode.slice(0, Infinity));
  }

  /** An absolute path without its symbolic links, or as it is if it leads nowhere. */
  followLinks(path: string): string {
    const real = realpath(new PathWalker(this.volume, ROOT, "/"), path);
    return real instanceof Errno ? path : real;
  }

  /** Whether an absolute path names a regular file that programs have made, changed or moved. */
  isStored(path: string): boolean {
    return this.lookForStored(path) === true;
  }

  /** `isStored` for each. It is quickest if the paths of one folder stand together. */
  storesAny(paths: readonly string[]): boolean {
    let untouched: string | undefined;
    for (const path of paths) {
      if (untouched !== undefined && path.startsWith(untouched) && !path.includes("..")) continue;
      const found = this.lookForStored(path);
      if (found === true) return true;
      const names = namesIn(path);
      if (found !== false && found < names.length) untouched = `/${names.slice(0, found).join("/")}/`;
    }
    return false;
  }

  /** A number says that so many of its names lead to where no program has even looked. */
  private lookForStored(path: string): boolean | number {
    // Nearly every path asked about is that of a real module, which this settles without looking anything up.
    let inode: Inode | undefined = this.volume.root;
    let depth = 0;
    for (const name of namesIn(path)) {
      depth += 1;
      if (name === ".") continue;
      if (name === ".." || inode.origin === "stored" || inode.given || !inode.isDirectory())
        return this.leadsToStored(path);
      inode = this.volume.held(inode, name);
      if (!inode) return depth;
    }
    return inode.isSymlink() ? this.leadsToStored(path) : inode.isFile() && inode.origin === "stored";
  }

  private leadsToStored(path: string): boolean {
    const place = new PathWalker(this.volume, ROOT, "/").place(path, true);
    if (place instanceof Errno || !place.inode?.isFile()) return false;
    const isInMovedFolder = place.folder.hostPath !== place.folder.entry.getPath();
    return place.inode.origin === "stored" || isInMovedFolder;
  }

  private stored(which: "only" | "andGiven"): { path: string; entry: Entry }[] {
    return this.volume
      .entries()
      .filter(
        ({ node }) => (node.origin === "stored" || (node.given && which === "andGiven")) && !node.isCharacterDevice(),
      )
      .map((entry) => ({ path: entry.getPath(), entry }))
      .sort((a, b) => (a.path < b.path ? -1 : 1));
  }
}
