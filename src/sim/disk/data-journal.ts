/**
 * The changes to one file's bytes that are not yet certain to be on the disk.
 *
 * It is an undo log: the file holds what is visible, and each change keeps only what it destroyed. So an append costs
 * no copy, and a sync only forgets.
 */
import { type Contents, MAX_FILE_BYTES, NO_BYTES } from "./contents";

/** Past this much destroyed data the file is written back unasked, as a kernel that is short of memory would do. */
const MAX_UNDO_BYTES = 2 * MAX_FILE_BYTES;

export interface DataChange {
  readonly kind: "write" | "resize";
  /** Where a write began, or the size that a resize asked for. */
  readonly offset: number;
  readonly length: number;
  readonly sizeBefore: number;
  /** What was at `offset` before. */
  readonly destroyed: Uint8Array;
  /** The pages that it touched and that were holes before. */
  readonly holes: readonly number[] | undefined;
  /** An fsync failed on it, so no later one has to persist it. */
  failed: boolean;
  /** It was written through `O_DSYNC` or `O_SYNC`, ahead of earlier writes that are still unsynced. */
  durable: boolean;
}

export class DataJournal {
  changes: DataChange[] = [];
  /** How many of `changes` an fsync has dealt with, well or badly. */
  settled = 0;
  private hasFailures = false;
  private forgotten = 0;
  private undoBytes = 0;
  private newestDurableMark = 0;

  constructor(private readonly file: Contents) {}

  /** Names this moment, for `sync`. */
  get mark(): number {
    return this.forgotten + this.changes.length;
  }

  /** The mark just after the newest durable write, while earlier writes are still unsynced. */
  get durableMark(): number | undefined {
    return this.newestDurableMark > this.forgotten + this.settled ? this.newestDurableMark : undefined;
  }

  put(data: Uint8Array, offset: number): void {
    const sizeBefore = this.file.getSize();
    const destroyed = this.file.slice(offset, offset + data.length);
    const { length } = data;
    const holes = this.file.holes?.within(offset, offset + length);
    this.file.put(data, offset);
    this.add({ kind: "write", offset, length, sizeBefore, destroyed, holes, failed: false, durable: false });
  }

  resize(size: number): void {
    const sizeBefore = this.file.getSize();
    if (size === sizeBefore && !this.hasFailures) return;
    let destroyed: Uint8Array = NO_BYTES;
    if (size < sizeBefore) destroyed = size === 0 ? this.file.share() : this.file.slice(size, sizeBefore);
    const holes = this.file.holes?.within(size, sizeBefore);
    this.file.resize(size);
    this.add({ kind: "resize", offset: size, length: 0, sizeBefore, destroyed, holes, failed: false, durable: false });
  }

  sync(mark = this.mark): void {
    this.settled = Math.max(this.settled, mark - this.forgotten);
    if (this.settled === this.changes.length && !this.hasFailures) this.forget();
  }

  /** Makes the newest write durable, with the size that it needs, but no other write. */
  syncNewestWrite(): void {
    const newest = this.changes.at(-1);
    if (!newest) return;
    newest.durable = true;
    for (let index = this.settled; index < this.changes.length; index++) {
      const { kind, durable } = this.changes[index]!;
      if (kind === "write" && !durable) return void (this.newestDurableMark = this.mark);
    }
    this.sync();
  }

  failSync(): void {
    for (const change of this.changes.slice(this.settled)) if (!change.durable) change.failed = this.hasFailures = true;
    this.settled = this.changes.length;
  }

  /** Takes all that is visible to be on the disk, failed fsyncs or not. */
  forget(): void {
    this.forgotten = this.mark;
    this.changes = [];
    this.settled = this.undoBytes = 0;
    this.hasFailures = false;
  }

  private add(change: DataChange): void {
    this.changes.push(change);
    this.undoBytes += change.destroyed.length;
    if (this.undoBytes > MAX_UNDO_BYTES) this.forget();
  }
}
