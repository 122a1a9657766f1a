/** What a power loss took from the disk. */
import type { StoredEntry } from "../types/story";

export interface Loss {
  path: string;
  /** `name`: the path names another file now, or none. `data`: the same file has other contents. */
  of: "name" | "data";
  /** To follow the path in a sentence. */
  text: string;
}

function describeContents(before: Buffer, after: Buffer): string {
  if (after.length === 0) return `is empty, and had ${before.length} B`;
  if (after.equals(before.subarray(0, after.length))) return `is cut to ${after.length} of its ${before.length} B`;
  const zeroed = after.some((byte, index) => byte === 0 && before[index] !== 0);
  return zeroed ? "has zeros in place of data" : "has older data";
}

function lossAt(path: string, before: StoredEntry | undefined, after: StoredEntry | undefined): Loss[] {
  if (!after) return [{ path, of: "name", text: "is gone" }];
  if (!before) return [{ path, of: "name", text: "is back" }];
  if (before.ino !== after.ino) return [{ path, of: "name", text: "is an earlier file of that name" }];
  if (before.bytes.equals(after.bytes)) return [];
  return [{ path, of: "data", text: describeContents(before.bytes, after.bytes) }];
}

export function lossesBetween(before: readonly StoredEntry[], after: readonly StoredEntry[]): Loss[] {
  const byPath = (image: readonly StoredEntry[]) => new Map(image.map((entry) => [entry.path, entry]));
  const [was, is] = [byPath(before), byPath(after)];
  return [...new Set([...was.keys(), ...is.keys()])].flatMap((path) => lossAt(path, was.get(path), is.get(path)));
}
