// Durable writes. After a kill or a power loss, a file written here is wholly old or wholly new, and once
// the call has returned it is new. A call that throws may have replaced the file or not. A crash can leave
// a temporary file behind, which `targetOfTemporary` recognises.
import { randomBytes } from "node:crypto";
import { closeSync, fsyncSync, openSync, unlinkSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { syncDirectory } from "./folders";
import { renameWhenFree } from "./held-files";

export { makeDirectoryDurably, syncDirectory } from "./folders";
export { renameWhenFree, unlinkWhenFree } from "./held-files";

export interface FileContents {
  path: string;
  data: string | Uint8Array;
  /** Its permissions, less the umask (default: 0o666). */
  mode?: number | undefined;
}

const TEMPORARY_NAME = /^(.+)\.\d+-[0-9a-f]{12}\.tmp$/;

/** Replaces or creates the file at `path`, whose folder must exist. Several writers may race: one wins whole. */
export function writeFileDurably(path: string, data: string | Uint8Array): void {
  writeFilesDurably([{ path, data }]);
}

/**
 * Replaces several files, each atomically. All are written out before the first is replaced, so a full disk or a
 * read-only folder changes none. Where the list passes to another folder, the files before that point are durable
 * before any after it is replaced.
 */
export function writeFilesDurably(files: readonly FileContents[]): void {
  const staged = files.map(({ path, data, mode }) => ({ path, data, mode, temporary: temporaryPath(path) }));
  try {
    for (const { temporary, data, mode } of staged) writeNewFile(temporary, data, mode);
    for (const [index, { temporary, path }] of staged.entries()) {
      renameWhenFree(temporary, path);
      const next = staged[index + 1];
      if (next === undefined || dirname(next.path) !== dirname(path)) syncDirectory(dirname(path));
    }
  } catch (error) {
    for (const { temporary } of staged) discard(temporary);
    throw error;
  }
}

/** The name that a temporary file of this module was meant to take, or undefined for any other name. */
export function targetOfTemporary(name: string): string | undefined {
  return TEMPORARY_NAME.exec(name)?.[1];
}

/** The pid alone would not do: threads share one, and containers repeat them. */
function temporaryPath(path: string): string {
  return `${path}.${process.pid}-${randomBytes(6).toString("hex")}.tmp`;
}

function writeNewFile(path: string, data: string | Uint8Array, mode: number | undefined): void {
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  // Stryker disable next-line DropExclusive: the name is random, so no such file exists
  const descriptor = openSync(path, "wx", mode);
  try {
    // On a disk that is filling up, a write takes only some of the bytes and reports success.
    let written = 0;
    while (written < bytes.length) written += writeSync(descriptor, bytes, written);
    // Never retried: after a failure, a second fsync can succeed with nothing stored.
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function discard(temporary: string): void {
  try {
    unlinkSync(temporary);
  } catch {
    // Not yet made, already renamed, or out of reach. The caller needs the first error, not this one.
  }
}
