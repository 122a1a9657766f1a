// Decides what a surveyed folder holds: the newest save that is whole, with people's edits on top. Writes nothing.
import { isDeepStrictEqual } from "node:util";
import { describeFaults, MemoryStoreError } from "./faults";
import { checkpointVersion, STATE, storable, TASKS } from "./format";
import { blankMemory, stamped, type Memory } from "./memory";
import { allFiles, isHandWritten, type StoredFile, type Survey } from "./survey";

/** A save was on the disk and can no longer be put together. */
export interface Rollback {
  from: number;
  /** The save that took its place. Null if none was whole, so that the memory is made of the files that were left. */
  to: number | null;
}

export interface Reconciled {
  memory: Memory;
  rollback: Rollback | null;
}

export function reconcile(found: Survey): Reconciled {
  const files = allFiles(found);
  const newestSeen = Math.max(0, ...files.map((file) => file.version ?? checkpointVersion(file.name) ?? 0));
  const saved = newestWholeSave(files);
  if (saved === undefined) {
    return {
      memory: piecedTogether(found, newestSeen),
      rollback: newestSeen > 0 ? { from: newestSeen, to: null } : null,
    };
  }
  const { version } = saved.state;
  return {
    memory: withEdits(saved, found.primaries.filter(isHandWritten), newestSeen),
    rollback: newestSeen > version ? { from: newestSeen, to: version } : null,
  };
}

/** A save is whole if each document has a valid copy from that very save, in whichever file. */
function newestWholeSave(files: readonly StoredFile[]): Memory | undefined {
  const versions = new Set(files.flatMap((file) => file.version ?? []));
  for (const version of [...versions].sort((a, b) => b - a)) {
    const { state, tasks, thread } = merged(files.filter((file) => file.version === version));
    if (state && tasks && thread) return { state, tasks, thread };
  }
  return undefined;
}

function withEdits(saved: Memory, edits: readonly StoredFile[], newestSeen: number): Memory {
  if (edits.length === 0) return saved;
  const edited = { ...saved, ...merged(edits) };
  // An edit that changes nothing is no save. That includes one whose adoption was committed and then interrupted.
  const { version, last_updated } = saved.state;
  const sameContents = isDeepStrictEqual(
    storable({ ...edited, state: { ...edited.state, version, last_updated } }),
    saved,
  );
  if (sameContents && edited.state.version <= version) return saved;
  return storable(stamped(edited, Math.max(newestSeen, edited.state.version) + 1));
}

/** For a new folder, a hand-written one, or one that has lost every whole save. */
function piecedTogether({ primaries, backups }: Survey, newestSeen: number): Memory {
  const files = [...backups, ...primaries];
  for (const primary of [STATE, TASKS]) {
    const copies = files.filter((file) => file.name.startsWith(primary) && file.bytes !== null);
    if (copies.length > 0 && copies.every((file) => file.faults.length > 0)) throw beyondRepair(copies);
  }
  const memory = { ...blankMemory(), ...merged(files) };
  return storable({ ...memory, state: { ...memory.state, version: Math.max(newestSeen, memory.state.version) } });
}

/** Later files win. */
function merged(files: readonly StoredFile[]): Partial<Memory> {
  return Object.assign({}, ...files.map((file) => file.documents));
}

function beyondRepair(copies: readonly StoredFile[]): MemoryStoreError {
  const causes = copies.map((file) => describeFaults(file.name, file.faults)).join("; ");
  const remedy = "Mend the file, or move it away to start without it. Nothing was changed.";
  return new MemoryStoreError("EDAMAGED", `${causes}, and there is no valid backup or checkpoint. ${remedy}`);
}
