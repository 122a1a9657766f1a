/**
 * The directory operations that are not yet certain to be on the disk.
 *
 * An operation sets one or two names to an inode or to nothing. For each name that has a pending operation, a slot holds what the
 * newest committed operation put there. So operations can be committed in any order, each is atomic, and a rename or
 * link names the inode that it named when it ran, whatever became of the operations before it.
 */
import type { Inode } from "./inode";
import type { CrashRules } from "./profiles";

export interface NameChange {
  readonly folder: Inode;
  readonly name: string;
  readonly before: Inode | undefined;
  readonly after: Inode | undefined;
}

export interface Slot {
  readonly folder: Inode;
  readonly name: string;
  durable: Inode | undefined;
  /** The sequence number of the operation that set `durable`. */
  durableSince: number;
  pendingCount: number;
  /** The newest operation on this name that moved or removed a folder. */
  folderOperation: NameUpdate | undefined;
}

export interface NameUpdate {
  readonly sequence: number;
  readonly device: number;
  readonly effects: { readonly slot: Slot; readonly after: Inode | undefined }[];
  /** Earlier operations that reach the disk no later than this one. */
  needs: NameUpdate[];
  /** With `dataBeforeReplace`, the data that reaches the disk no later than this rename. */
  flush: { readonly file: Inode; readonly mark: number } | undefined;
}

interface PendingInFolder {
  readonly slots: Map<string, Slot>;
  readonly operations: Set<NameUpdate>;
}

function flushFor(changes: readonly NameChange[]): NameUpdate["flush"] {
  const file = changes.findLast(({ before, after }) => before && after?.journal)?.after;
  return file?.journal && { file, mark: file.journal.mark };
}

export class NameJournal {
  /** Oldest first. */
  readonly pending = new Set<NameUpdate>();
  readonly folders = new Map<Inode, PendingInFolder>();
  /** Operations that a sync need not have covered, though on many systems it would have. */
  readonly likelySynced = new Set<NameUpdate>();
  /** The sequence number of the newest operation. */
  sequence = 0;
  /** These three are by device, since nothing orders two file systems. The first holds that of the newest committed operation. */
  readonly committedSequences: number[] = [];
  private readonly newest: (NameUpdate | undefined)[] = [];
  private readonly newestFolderMoves: (NameUpdate | undefined)[] = [];
  /** With `fileSyncKeepsName`, the newest pending operation that gave each inode a name. */
  private readonly namings = new Map<Inode, NameUpdate>();
  /** With `fileSyncKeepsName`, the pending operation that created each inode. */
  private readonly creations = new Map<Inode, NameUpdate>();

  constructor(readonly rules: CrashRules) {}

  /** A rename is two changes, its source first. */
  record(changes: readonly NameChange[]): NameUpdate {
    const device = changes[0]?.folder.device ?? 0;
    const before = this.newest[device];
    const operation: NameUpdate = { sequence: ++this.sequence, device, effects: [], needs: [], flush: undefined };
    for (const change of changes) operation.effects.push({ slot: this.slotFor(change), after: change.after });
    if (!this.rules.namesInOrder) this.keepTreeSound(operation, changes);
    else if (before) operation.needs.push(before);
    if (this.rules.fileSyncKeepsName) this.noteNames(operation, changes);
    if (this.rules.dataBeforeReplace) operation.flush = flushFor(changes);
    for (const { slot } of operation.effects) this.folders.get(slot.folder)?.operations.add(operation);
    this.pending.add(operation);
    return (this.newest[device] = operation);
  }

  syncFolder(folder: Inode): void {
    if (this.rules.namesInOrder) return this.commit(this.newest[folder.device]);
    for (const operation of this.folders.get(folder)?.operations ?? []) {
      // A rename is atomic, so one that leaves the folder waits as a whole for an fsync of its destination.
      if (operation.effects.at(-1)?.slot.folder === folder) this.commit(operation);
      else this.likelySynced.add(operation);
    }
  }

  syncFile(file: Inode): void {
    this.commit(this.namings.get(file));
  }

  /** An fdatasync needs the file to exist, but not under any later name. */
  syncFileData(file: Inode): void {
    this.commit(this.creations.get(file));
    const naming = this.namings.get(file);
    if (naming) this.likelySynced.add(naming);
  }

  commit(first: NameUpdate | undefined): void {
    const queue = first ? [first] : [];
    for (const operation of queue) {
      if (!this.pending.delete(operation)) continue;
      this.likelySynced.delete(operation);
      const { device, sequence } = operation;
      this.committedSequences[device] = Math.max(this.committedSequences[device] ?? 0, sequence);
      for (const needed of operation.needs) queue.push(needed);
      operation.needs = [];
      operation.flush?.file.journal?.sync(operation.flush.mark);
      for (const { slot, after } of operation.effects) this.settle(operation, slot, after);
    }
  }

  private settle(operation: NameUpdate, slot: Slot, after: Inode | undefined): void {
    if (operation.sequence > slot.durableSince) {
      slot.durable = after;
      slot.durableSince = operation.sequence;
    }
    if (after && this.namings.get(after) === operation) this.namings.delete(after);
    if (after && this.creations.get(after) === operation) this.creations.delete(after);
    const unsynced = this.folders.get(slot.folder);
    unsynced?.operations.delete(operation);
    if (--slot.pendingCount === 0) unsynced?.slots.delete(slot.name);
  }

  private slotFor({ folder, name, before }: NameChange): Slot {
    let unsynced = this.folders.get(folder);
    if (!unsynced) this.folders.set(folder, (unsynced = { slots: new Map(), operations: new Set() }));
    let slot = unsynced.slots.get(name);
    if (!slot) {
      slot = { folder, name, durable: before, durableSince: 0, pendingCount: 0, folderOperation: undefined };
      unsynced.slots.set(name, slot);
    }
    slot.pendingCount++;
    return slot;
  }

  private noteNames(operation: NameUpdate, changes: readonly NameChange[]): void {
    const created = changes.length === 1 ? changes[0]?.after : undefined;
    if (created?.links === 1) this.creations.set(created, operation);
    for (const { after } of changes) if (after) this.namings.set(after, operation);
  }

  /** No subset may give a folder two names, put it inside itself, or drop it while it still has entries. */
  private keepTreeSound(operation: NameUpdate, changes: readonly NameChange[]): void {
    const [source, target] = changes;
    const movesFolder = target?.after?.isDirectory() === true;
    const dropped = (target ?? source)?.before;
    const dropsFolder = dropped?.isDirectory() === true;
    for (const { slot } of operation.effects) {
      if (slot.folderOperation) operation.needs.push(slot.folderOperation);
      if (movesFolder || dropsFolder) slot.folderOperation = operation;
    }
    if (dropsFolder) for (const inner of this.folders.get(dropped)?.operations ?? []) operation.needs.push(inner);
    if (movesFolder && source?.folder !== target.folder) {
      const before = this.newestFolderMoves[operation.device];
      if (before) operation.needs.push(before);
      this.newestFolderMoves[operation.device] = operation;
    }
  }
}
