/** A disk with one process on it, and a way to see every image that a power loss can leave. */
import { Errno, type FileStatus, type FileSyscall } from "../../../types/syscall";
import { type Choose, DATA_DIR, type FsProfile } from "../../../types/machine";
import { DEFAULT_PROFILE, Disk, profileNamed, type FileTable, type HostFiles } from "..";
import { O_APPEND, O_CREAT, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } from "../linux";

const MAX_IMAGES = 50_000;

export class Rig {
  time = 1000;
  readonly disk: Disk;
  readonly table: FileTable;

  constructor(from: FsProfile | Disk = DEFAULT_PROFILE, host?: HostFiles) {
    const now = () => this.time;
    this.disk = from instanceof Disk ? from.clone(now) : new Disk({ profile: profileNamed(from), host, now });
    this.table = this.disk.openTable(DATA_DIR);
  }

  /** The errno of a call, or "ok". */
  code(call: FileSyscall): string {
    const result = this.table.execute(call);
    return result instanceof Errno ? result.code : "ok";
  }

  call(call: FileSyscall): any {
    const result = this.table.execute(call);
    if (result instanceof Errno) throw new Error(`${result.code}: ${JSON.stringify(call)}`);
    return result;
  }

  open(path: string, flags = O_RDWR | O_CREAT): number {
    return this.call({ name: "open", path, flags, mode: 0o666 });
  }

  write(fd: number, text: string, position: number | null = null): number {
    return this.call({ name: "write", fd, data: Buffer.from(text, "latin1"), position });
  }

  put(path: string, text: string, flags = O_WRONLY | O_CREAT | O_TRUNC, position: number | null = null): void {
    const fd = this.open(path, flags);
    this.write(fd, text, position);
    this.call({ name: "close", fd });
  }

  append(path: string, text: string): void {
    this.put(path, text, O_WRONLY | O_CREAT | O_APPEND);
  }

  overwrite(path: string, text: string, position: number): void {
    this.put(path, text, O_WRONLY, position);
  }

  truncate(path: string, length: number): void {
    this.call({ name: "ftruncate", fd: this.open(path), length });
  }

  sync(path: string): void {
    this.call({ name: "fsync", fd: this.open(path, O_RDONLY) });
  }

  failSync(path: string): void {
    this.table.fail({ name: "fsync", fd: this.open(path, O_RDONLY) }, "EIO");
  }

  mkdir(path: string): void {
    this.call({ name: "mkdir", path, mode: 0o777 });
  }

  rename(path: string, to: string): void {
    this.call({ name: "rename", path, to });
  }

  unlink(path: string): void {
    this.call({ name: "unlink", path });
  }

  stat(path: string): FileStatus {
    return this.call({ name: "stat", path });
  }

  names(path: string): string[] {
    return this.call({ name: "readdir", path }).map((entry: { name: string }) => entry.name);
  }

  read(path: string): string {
    const fd = this.open(path, O_RDONLY);
    return Buffer.from(this.call({ name: "read", fd, length: 1 << 20, position: null })).toString("latin1");
  }

  /** Makes files that are durable. */
  given(files: Record<string, string>): void {
    for (const [path, text] of Object.entries(files)) {
      if (path.endsWith("/")) this.mkdir(path);
      else this.put(path, text);
    }
    this.disk.syncAll();
  }

  powerLoss(choose: Choose, details = choose): string {
    this.table.closeAll();
    this.disk.powerLoss({ image: choose, details });
    return this.picture();
  }

  /** All that is stored, as `folder/ folder/file=text`, with `_` for a zero byte. */
  picture(): string {
    const show = (path: string) => Buffer.from(this.disk.contents(path) ?? []).toString("latin1");
    return this.disk
      .list()
      .map(({ path, type }) => path.replace(`${DATA_DIR}/`, "") + (type === "directory" ? "/" : `=${show(path)}`))
      .join(" ")
      .replaceAll("\0", "_");
  }
}

export const keepAll: Choose = () => 0;
export const loseAll: Choose = (count) => count - 1;

/** What `run` returns for every sequence of choices, turned like an odometer. */
export function everyOutcome<T>(run: (choose: Choose) => T): T[] {
  const outcomes: T[] = [];
  for (let fixed: number[] = []; outcomes.length < MAX_IMAGES;) {
    const made: [choice: number, count: number][] = [];
    const choose: Choose = (count) => {
      if (!Number.isInteger(count) || count < 2) throw new Error(`choose(${count}) is no choice`);
      const choice = fixed[made.length] ?? 0;
      made.push([choice, count]);
      return choice;
    };
    outcomes.push(run(choose));
    const wheel = made.findLastIndex(([choice, count]) => choice < count - 1);
    if (wheel < 0) return outcomes;
    fixed = made.slice(0, wheel + 1).map(([choice], index) => (index === wheel ? choice + 1 : choice));
  }
  throw new Error("too many outcomes to list");
}

/** The distinct pictures that a power loss after `work` can leave, sorted. */
export function images(profile: FsProfile, work: (rig: Rig) => void, host?: HostFiles): string[] {
  const pictures = everyOutcome((choose) => {
    const rig = new Rig(profile, host);
    work(rig);
    return rig.powerLoss(choose);
  });
  return [...new Set(pictures)].sort();
}
