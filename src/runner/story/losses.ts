/** What a power loss took from the disk. */
import type { StoredEntry } from "../../types/story";

export interface Loss {
  path: string;
  /** `name`: the path names another file now, or none. `data`: the same file has other contents. */
  of: "name" | "data" | "mode" | "time";
  /** To follow the path in a sentence. */
  text: string;
}

function describeContents(before: Buffer, after: Buffer): string {
  if (after.length === 0) return `is empty, and had ${before.length} B`;
  if (after.equals(before.subarray(0, after.length))) return `is cut to ${after.length} of its ${before.length} B`;
  const first = after.findIndex((byte, index) => byte === 0 && before[index] !== 0);
  if (first < 0) return "has older data";
  const next = after.findIndex((byte, index) => index > first && byte !== 0);
  return next < 0
    ? "has zeros in place of data"
    : `has zeros in place of bytes ${first} to ${next - 1}, and data after them`;
}

const showMode = (mode: number): string => (mode & 0o7777).toString(8).padStart(3, "0");

function lossAt(path: string, before: StoredEntry | undefined, after: StoredEntry | undefined): Loss[] {
  if (!after) return [{ path, of: "name", text: "is gone" }];
  if (!before) return [{ path, of: "name", text: "is back" }];
  if (before.ino !== after.ino) return [{ path, of: "name", text: "is an earlier file of that name" }];
  const losses: Loss[] = [];
  if (!before.bytes.equals(after.bytes))
    losses.push({ path, of: "data", text: describeContents(before.bytes, after.bytes) });
  if (before.mode !== after.mode)
    losses.push({ path, of: "mode", text: `has mode ${showMode(after.mode)} again, and had ${showMode(before.mode)}` });
  if (before.ageMs !== after.ageMs) losses.push({ path, of: "time", text: "has lost the times that it was given" });
  return losses;
}

export function lossesBetween(before: readonly StoredEntry[], after: readonly StoredEntry[]): Loss[] {
  const byPath = (image: readonly StoredEntry[]) => new Map(image.map((entry) => [entry.path, entry]));
  const [was, is] = [byPath(before), byPath(after)];
  return [...new Set([...was.keys(), ...is.keys()])].flatMap((path) => lossAt(path, was.get(path), is.get(path)));
}
