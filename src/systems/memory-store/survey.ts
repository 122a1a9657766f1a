// Reads a store's folder and changes nothing. Only ENOENT means that a file is missing: any other error is
// thrown, because a file that cannot be read just now may be perfectly good.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { targetOfTemporary } from "../atomic-write";
import { faulty, type Fault } from "./faults";
import { BACKUPS, CHECKPOINTS, checkpointName, checkpointVersion, decode, PRIMARIES, SET_ASIDE } from "./format";
import type { Memory } from "./memory";

export interface StoredFile {
  /** Relative to the store's folder. */
  name: string;
  /** Null if the file is missing. */
  bytes: Buffer | null;
  /** Empty if the file is valid. */
  faults: Fault[];
  /** The save that wrote it. Null unless it is valid and the store's own. */
  version: number | null;
  /** Empty unless the file is valid. */
  documents: Partial<Memory>;
}

export interface Survey {
  primaries: StoredFile[];
  backups: StoredFile[];
  /** Oldest first. */
  checkpoints: StoredFile[];
  /** Temporary files that an interrupted save left behind. */
  orphans: string[];
}

export function survey(dir: string): Survey {
  const read = (name: string): StoredFile => readStoredFile(dir, name);
  return {
    primaries: PRIMARIES.map(read),
    backups: BACKUPS.map(read),
    checkpoints: listCheckpoints(dir).map(checkpointName).map(read),
    orphans: listOrphans(dir),
  };
}

export function allFiles({ primaries, backups, checkpoints }: Survey): StoredFile[] {
  return [...primaries, ...backups, ...checkpoints];
}

export function isHandWritten(file: StoredFile): boolean {
  return file.faults.length === 0 && file.version === null;
}

export function readStoredFile(dir: string, name: string): StoredFile {
  const bytes = readIfPresent(dir, name);
  const decoded = bytes === null ? faulty("missing-file", "is missing") : decode(name, bytes);
  if (!decoded.ok) return { name, bytes, faults: decoded.faults, version: null, documents: {} };
  return { name, bytes, faults: [], version: decoded.value.version, documents: decoded.value.body };
}

export function readIfPresent(dir: string, name: string): Buffer | null {
  return ifPresent(() => readFileSync(join(dir, name)));
}

/** The versions that have a checkpoint, oldest first. */
export function listCheckpoints(dir: string): number[] {
  return list(dir, CHECKPOINTS)
    .flatMap((name) => checkpointVersion(name) ?? [])
    .sort((a, b) => a - b);
}

/** The folder is shared with other programs, such as the lock, whose temporary files are their own business. */
function listOrphans(dir: string): string[] {
  const own: (string | undefined)[] = [...PRIMARIES, ...BACKUPS];
  const top = ifPresent(() => readdirSync(dir)) ?? [];
  const below = [CHECKPOINTS, SET_ASIDE]
    .filter((folder) => top.includes(folder))
    .flatMap((folder) => list(dir, folder));
  return [...top.filter((name) => own.includes(targetOfTemporary(name))), ...below.filter(targetOfTemporary)];
}

function list(dir: string, folder: string): string[] {
  return (ifPresent(() => readdirSync(join(dir, folder))) ?? []).map((name) => `${folder}/${name}`);
}

function ifPresent<Result>(read: () => Result): Result | null {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw error;
  }
}
