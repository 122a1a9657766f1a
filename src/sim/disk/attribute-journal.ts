/**
 * The changes of mode, owner and times that are not yet certain to be on the disk.
 *
 * An fsync of a file or folder persists its own. With `attributesInOrder`, a change is also durable once a later one is,
 * or a later directory operation. What a file was created with is never lost.
 */
import type { Choose } from "../../types/machine";
import { below } from "./choices";
import type { Inode } from "./inode";
import type { CrashRules } from "./profiles";

type Attributes = Pick<Inode, "mode" | "owner" | "atimeMs" | "mtimeMs">;

interface AttributeChange {
  readonly inode: Inode;
  readonly before: Attributes;
  readonly after: Attributes;
  /** The sequence number of the newest directory operation before it. */
  readonly sequence: number;
}

export const attributesOf = ({ mode, owner, atimeMs, mtimeMs }: Inode): Attributes => ({
  mode,
  owner,
  atimeMs,
  mtimeMs,
});

const areSame = (a: Attributes, b: Attributes): boolean =>
  a.mode === b.mode &&
  a.owner.uid === b.owner.uid &&
  a.owner.gid === b.owner.gid &&
  a.atimeMs === b.atimeMs &&
  a.mtimeMs === b.mtimeMs;

function undo({ inode, before, after }: AttributeChange): void {
  if (before.mode !== after.mode) inode.mode = before.mode;
  inode.owner = before.owner;
  inode.atimeMs = before.atimeMs;
  // A later write has set a time of its own.
  if (inode.mtimeMs === after.mtimeMs) inode.mtimeMs = before.mtimeMs;
}

export class AttributeJournal {
  /** Oldest first, in lists that each reach the disk in order: one for each inode, or one for each device. */
  private readonly lists = new Map<Inode | number, AttributeChange[]>();

  constructor(private readonly rules: CrashRules) {}

  record(inode: Inode, before: Attributes, sequence: number): void {
    const after = attributesOf(inode);
    // Nothing else can be opened, and so synced.
    if (areSame(before, after) || !(inode.isFile() || inode.isDirectory())) return;
    const key = this.keyOf(inode);
    if (!this.lists.has(key)) this.lists.set(key, []);
    this.lists.get(key)?.push({ inode, before, after, sequence });
  }

  sync(inode: Inode): void {
    const changes = this.lists.get(this.keyOf(inode));
    if (!changes) return;
    const coversAll = this.rules.attributesInOrder && inode.isDirectory();
    changes.splice(0, changes.findLastIndex((change) => coversAll || change.inode === inode) + 1);
  }

  /**
   * Atomic writers create a file with a mode, undo the umask with a chmod, and rename it. Linux file systems log the
   * inode with its rename, so that chmod is taken as part of the creation. With `attributesInOrder` that follows anyway.
   */
  renamed(inode: Inode): void {
    const changes = this.lists.get(inode);
    const isRequested = ({ before, after }: AttributeChange): boolean =>
      before.mode !== after.mode && after.mode === inode.requestedMode;
    changes?.splice(0, changes.findIndex(isRequested) + 1);
  }

  /** Takes some back. `committed` has, by device, the sequence number of the newest directory operation that has survived. */
  crash(committed: readonly number[], choose: Choose): void {
    for (const changes of this.lists.values()) {
      const uncertain = changes.filter(
        ({ inode, sequence }) =>
          inode.links > 0 && (!this.rules.attributesInOrder || sequence >= (committed[inode.device] ?? 0)),
      );
      const lost = below(choose, uncertain.length + 1);
      for (const change of uncertain.reverse().slice(0, lost)) undo(change);
    }
  }

  private keyOf(inode: Inode): Inode | number {
    return this.rules.attributesInOrder ? inode.device : inode;
  }
}
