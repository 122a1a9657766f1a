/** Listens to a run for what it does with each file. That tells a log from an output, and both from state. */
import { posix } from "node:path";
import { O_APPEND, O_TRUNC } from "../../sim/disk/linux";
import type { CallEvent, Events } from "../../sim/events";
import type { Process } from "../../sim/process";
import { Errno } from "../../types/syscall";

function absolute({ files }: Process, path: string): string {
  const place = files.placeOf(path);
  return place ? posix.join(place.folder.entry.getPath(), place.name) : posix.resolve(files.cwd, path);
}

/** Whether the path is one of these, or lies in one. */
function isWithin(paths: ReadonlySet<string>, path: string): boolean {
  return paths.has(path) || (path !== "/" && isWithin(paths, posix.dirname(path)));
}

export class FileUse {
  private readonly appended = new Set<string>();
  /** Changed in any other way. A folder stands for all that is in it. */
  private readonly replaced = new Set<string>();
  /** The files whose old contents it read. */
  readonly consulted = new Set<string>();
  private readonly saves = new Map<string, number>();
  /** The files that it changed, in order. To empty one gives it no data. */
  private readonly changes: { path: string; givesData: boolean }[] = [];

  constructor(events: Events) {
    events.listen({
      called: (event) => event.result instanceof Errno || this.note(event),
      readQuietly: (path, process) => this.read(process ? absolute(process, path) : path),
    });
  }

  writes(path: string): boolean {
    return this.appended.has(path) || this.replaces(path);
  }

  replaces(path: string): boolean {
    return isWithin(this.replaced, path);
  }

  /** How often it was emptied, or another file was renamed onto it. */
  timesSaved(path: string): number {
    return this.saves.get(path) ?? 0;
  }

  /** Whether it read what was there before it. */
  consults(path: string): boolean {
    return this.consulted.has(path);
  }

  /** Whether it gave the file data before it changed one of the `others`, and changed the file again after that. */
  writesAround(path: string, others: ReadonlySet<string>): boolean {
    const first = this.changes.findIndex((change) => change.path === path && change.givesData);
    const last = this.changes.findLastIndex((change) => change.path === path);
    return first >= 0 && this.changes.slice(first, last).some((each) => each.path !== path && others.has(each.path));
  }

  private note({ process, call, result }: CallEvent): void {
    const file = "fd" in call ? process.files.file(call.fd) : undefined;
    if (call.name === "read" && file) this.read(file.path);
    else if (call.name === "write" && file) this.change(file.path, true, (file.flags & O_APPEND) !== 0);
    else if (call.name === "ftruncate" && file) this.change(file.path, false);
    else if (call.name === "open" && call.flags & O_TRUNC)
      this.save(process.files.pathOf(result as number) ?? "", false);
    else if (call.name === "unlink" || call.name === "symlink") this.change(absolute(process, call.path), false);
    else if (call.name === "link") this.change(absolute(process, call.to), true);
    else if (call.name === "rename") {
      this.change(absolute(process, call.path), false);
      this.save(absolute(process, call.to), true);
    }
  }

  private read(path: string): void {
    if (!this.replaces(path)) this.consulted.add(path);
  }

  private change(path: string, givesData: boolean, appends = false): void {
    (appends ? this.appended : this.replaced).add(path);
    this.changes.push({ path, givesData });
  }

  private save(path: string, givesData: boolean): void {
    this.change(path, givesData);
    this.saves.set(path, this.timesSaved(path) + 1);
  }
}
