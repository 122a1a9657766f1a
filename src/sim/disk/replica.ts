/**
 * Copies a disk with all that is unsynced on it. Inodes, entries and journals point at one another in every direction, so
 * the whole graph of objects is copied, and nothing here need change when a journal does. Bytes are shared.
 */
import { Contents } from "./contents";
import type { Volume } from "./volume";

type Fields = Record<string, unknown>;

function emptyLike(original: object): object {
  if (Array.isArray(original)) return [];
  if (original instanceof Map) return new Map();
  return original instanceof Set ? new Set() : (Object.create(Object.getPrototypeOf(original) as object) as object);
}

/** `owner` is any object that holds `volume`. The copy reads the time from `now`, and nobody watches it. */
export function replicate<Owner extends object>(owner: Owner, volume: Volume, now: () => number): Owner {
  const { profile, os, host, watches } = volume;
  const copies = new Map<unknown, unknown>([profile, profile.crash, os, host].map((shared) => [shared, shared]));
  copies.set(watches, undefined).set(volume.now, now);
  const unfilled: object[] = [];
  function copyOf(value: unknown): unknown {
    if (value === null || (typeof value !== "object" && typeof value !== "function")) return value;
    if (copies.has(value)) return copies.get(value);
    if (typeof value === "function" || ArrayBuffer.isView(value)) return value;
    const copy = emptyLike(value);
    copies.set(value, copy);
    unfilled.push(value);
    return copy;
  }
  const replica = copyOf(owner) as Owner;
  for (const original of unfilled) {
    const copy = copies.get(original);
    if (Array.isArray(original)) for (const item of original) (copy as unknown[]).push(copyOf(item));
    else if (original instanceof Set) for (const item of original) (copy as Set<unknown>).add(copyOf(item));
    else if (original instanceof Map)
      for (const [key, item] of original) (copy as Map<unknown, unknown>).set(copyOf(key), copyOf(item));
    else {
      if (original instanceof Contents) original.share();
      // A template belongs to a snapshot, which never changes.
      for (const key of Object.keys(original))
        (copy as Fields)[key] = key === "template" ? (original as Fields)[key] : copyOf((original as Fields)[key]);
    }
  }
  return replica;
}
