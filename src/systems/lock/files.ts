// Reads the lock's two files. Only ENOENT means that one is missing: a file that cannot be read may well be good.
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { LockError, unless } from "./errors";
import { parseOwner, type Owner } from "./owner";

export const LOCK = "session.lock";
/** The last token given out. It has a file of its own so that it outlives the lock's removal, by hand too. */
export const TOKEN = "session.lock.token";

export interface Holding {
  owner: Owner | null;
  /** By the wall clock, so negative if that has been set back. */
  ageMs: number;
}

/** Node's own error for a folder names no path. */
function readText(path: string, source: string | number = path): string {
  const text = unless("EISDIR", () => readFileSync(source, "utf8"));
  if (text === null) throw new LockError("EDAMAGED", `${path} is a folder. Move it away.`);
  return text;
}

/** Null if the lock is free. One descriptor gives both owner and age, so they are of one grant. */
export function readHolding(dir: string): Holding | null {
  const path = join(dir, LOCK);
  const descriptor = unless("ENOENT", () => openSync(path, "r"));
  if (descriptor === null) return null;
  try {
    const owner = parseOwner(readText(path, descriptor));
    const { mtimeMs } = fstatSync(descriptor);
    return { owner, ageMs: Date.now() - mtimeMs };
  } finally {
    closeSync(descriptor);
  }
}

export function readLastToken(dir: string): number {
  const path = join(dir, TOKEN);
  const text = unless("ENOENT", () => readText(path).trim()) ?? "0";
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new LockError("EDAMAGED", `${path} holds no token. Write into it a number no lower than any token given out.`);
}
