/** Watches a retold run for well-known mistakes. It follows files through their descriptors and renames. */
import path from "node:path";
import { O_CREAT, O_SYNC } from "../../../sim/disk/linux";
import { Errno } from "../../../types/syscall";
import type { FileSyscall, Syscall, SyscallResult } from "../../../types/syscall";
import type { Loss } from "../losses";
import { checkThenCreate } from "./check-then-create";
import { copyWithoutWal } from "./copy-without-wal";
import { ignoredFlush } from "./ignored-flush";
import { ignoredShortWrite } from "./ignored-short-write";
import { missingTransaction } from "./missing-transaction";
import type { Event, CallStack, Pattern, SqlHappening, TrackedFile } from "./pattern";
import { partlySynced } from "./partly-synced";
import { renameAcrossMounts } from "./rename-across-mounts";
import { renameWithoutRetry } from "./rename-without-retry";
import { unsyncedAttribute } from "./unsynced-attribute";
import { unsyncedFolder } from "./unsynced-folder";
import { unsyncedRename } from "./unsynced-rename";
import { weakCommit } from "./weak-commit";
import { writeInPlace } from "./write-in-place";

const PATTERNS: readonly Pattern[] = [
  checkThenCreate,
  ignoredShortWrite,
  ignoredFlush,
  partlySynced,
  unsyncedRename,
  unsyncedFolder,
  unsyncedAttribute,
  renameAcrossMounts,
  renameWithoutRetry,
  writeInPlace,
  missingTransaction,
  weakCommit,
  copyWithoutWal,
];
/** A longer run, such as an endless loop, gets no further hints: following its files would take too long. */
const MAX_CALLS_FOLLOWED = 10_000;
const LOOKS = new Set(["access", "stat", "lstat", "open"]);
const ON_HANDLE = { read: "read", close: "closed", ftruncate: "truncated" } as const;

export class Hints {
  private readonly watchers: { hear: ReturnType<Pattern>; hint?: string | undefined }[];
  private readonly names = new Map<string, TrackedFile>();
  private readonly handles = new Map<string, { file: TrackedFile; flags: number }>();
  private calls = 0;

  /** `existing` holds the paths that are there before the first call. */
  constructor(show: (path: string) => string, existing: readonly string[]) {
    this.watchers = PATTERNS.map((pattern) => ({ hear: pattern(show) }));
    for (const name of existing) this.fileAt(name);
  }

  /** The latest hint of each pattern. */
  get found(): string[] {
    return this.watchers.flatMap(({ hint }) => hint || []);
  }

  called(origin: CallStack, cwd: string, call: FileSyscall, result: SyscallResult): void {
    if (++this.calls > MAX_CALLS_FOLLOWED) return;
    if ("fd" in call) return this.onHandle(origin, call, result);
    const name = path.posix.resolve(cwd, call.path);
    if (result instanceof Errno) {
      if (result.code === "ENOENT" && LOOKS.has(call.name)) this.tell({ ...origin, kind: "missed", path: name });
      const { code, heldBy } = result;
      if (call.name === "rename" && heldBy !== undefined) {
        const to = path.posix.resolve(cwd, call.to);
        this.tell({ ...origin, kind: "renameHeld", from: name, to, code, byItself: heldBy === origin.pid });
      } else if (call.name === "rename" && (code === "EXDEV" || code === "EBUSY"))
        this.tell({ ...origin, kind: "renameRefused", from: name, to: path.posix.resolve(cwd, call.to), code });
    } else if (call.name === "open") {
      const created = (call.flags & O_CREAT) !== 0 && !this.names.has(name);
      const handle = { file: this.fileAt(name), flags: call.flags };
      this.handles.set(`${origin.pid} ${String(result)}`, handle);
      this.tell({ ...origin, ...handle, kind: "opened", handle, created });
    } else if (call.name === "rename") {
      const file = this.move(name, path.posix.resolve(cwd, call.to));
      this.tell({ ...origin, kind: "renamed", file, from: name });
    } else if (call.name === "link" || call.name === "symlink" || call.name === "mkdir") {
      const made = call.name === "link" ? path.posix.resolve(cwd, call.to) : name;
      this.tell({ ...origin, kind: "linked", file: this.fileAt(made) });
    } else if (call.name === "unlink" || call.name === "rmdir") {
      this.tell({ ...origin, kind: "removed", file: this.fileAt(name) });
      this.names.delete(name);
    } else if (call.name === "chmod" || call.name === "utimes") {
      this.tell({
        ...origin,
        kind: "attributeSet",
        file: this.fileAt(name),
        of: call.name === "chmod" ? "mode" : "time",
      });
    } else if (LOOKS.has(call.name)) this.tell({ ...origin, kind: "found", path: name });
  }

  /** The process died at this call, which did not finish. */
  cutOff(pid: number, call: Syscall): void {
    const handle = call.name === "write" && this.handles.get(`${pid} ${call.fd}`);
    if (handle) this.tell({ kind: "writeStopped", pid, at: "", handle, ...handle });
  }

  sql(event: SqlHappening): void {
    this.tell(event);
  }

  stepEnded(pid: number, acknowledged: boolean): void {
    this.tell({ kind: "stepEnded", pid, acknowledged });
  }

  /** `existing` holds the paths that are left. */
  powerLost(losses: readonly Loss[], existing: readonly string[]): void {
    this.tell({ kind: "powerLost", losses: losses.map((loss) => ({ ...loss, file: this.names.get(loss.path) })) });
    for (const loss of losses) if (loss.of === "name") this.names.delete(loss.path);
    for (const name of existing) this.fileAt(name);
  }

  private onHandle(origin: CallStack, call: FileSyscall & { fd: number }, result: SyscallResult): void {
    const handle = this.handles.get(`${origin.pid} ${call.fd}`);
    if (!handle) return;
    const common = { ...origin, ...handle, handle };
    if (call.name === "write") {
      const count = typeof result === "number" ? result : 0;
      const durable = (handle.flags & O_SYNC) !== 0;
      this.tell({ ...common, kind: "wrote", data: call.data, count, durable, ignoredFlush: call.ignoredFlush });
    } else if (call.name === "fsync" || call.name === "fdatasync")
      this.tell({ ...common, kind: "synced", call: call.name });
    else if ((call.name === "fchmod" || call.name === "futimes") && !(result instanceof Errno))
      this.tell({ ...common, kind: "attributeSet", of: call.name === "fchmod" ? "mode" : "time" });
    else if (call.name in ON_HANDLE && !(result instanceof Errno))
      this.tell({ ...common, kind: ON_HANDLE[call.name as keyof typeof ON_HANDLE] });
    if (call.name === "close") this.handles.delete(`${origin.pid} ${call.fd}`);
  }

  private fileAt(name: string): TrackedFile {
    const file = this.names.get(name) ?? { path: name };
    this.names.set(name, file);
    return file;
  }

  /** What lies below a folder moves with it. */
  private move(from: string, to: string): TrackedFile {
    const moved = this.fileAt(from);
    for (const [name, file] of [...this.names]) {
      if (name !== from && !name.startsWith(`${from}/`)) continue;
      file.path = to + name.slice(from.length);
      this.names.delete(name);
      this.names.set(file.path, file);
    }
    return moved;
  }

  private tell(event: Event): void {
    if (this.calls > MAX_CALLS_FOLLOWED) return;
    for (const watcher of this.watchers) watcher.hint = watcher.hear(event) ?? watcher.hint;
  }
}
