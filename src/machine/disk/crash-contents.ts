/**
 * Decides what one file holds after a power loss.
 *
 * Changes of length (appends and truncations) reach the disk in order, up to a cut. Overwrites reach it sector by
 * sector, in any order and whatever became of the length. Data that an fsync failed on may be missing under both.
 */
import { type Choose, type FsProfile, SECTOR_BYTES } from "../../types/world";
import { below, modeOf, oneOf, partOf } from "./choices";
import { Contents, NO_BYTES } from "./contents";
import type { DataChange, DataJournal } from "./data-journal";

/** A change that can be made again. One write may be an overwrite and then an append. */
interface Step {
  readonly kind: "overwrite" | "append" | "resize";
  readonly offset: number;
  readonly data: Uint8Array;
  readonly sizeBefore: number;
  readonly failed: boolean;
}

/** The changes of length before step `index` survive, and `bytes` of that step. With `zeros`, the size runs ahead. */
interface Cut {
  readonly index: number;
  readonly bytes: number;
  readonly zeros: boolean;
}

/** The part of one overwrite that lies in one sector. */
interface Piece {
  readonly index: number;
  readonly offset: number;
  readonly data: Uint8Array;
}

export function crashContents(file: Contents, journal: DataJournal, profile: FsProfile, choose: Choose): void {
  const { changes, settled } = journal;
  const firstFailure = changes.findIndex((change) => change.failed);
  const image = new Contents(file.share());
  const unsynced = undo(image, changes.slice(settled));
  if (firstFailure >= 0) loseFailedWrites(image, changes.slice(firstFailure, settled), choose);

  const cut = chooseCut(unsynced, profile, choose);
  const survivors = unsynced.slice(0, cut.index);
  const torn = unsynced[cut.index];
  if (torn && cut.bytes > 0) survivors.push({ ...torn, data: torn.data.subarray(0, cut.bytes) });
  for (const step of survivors) if (step.kind !== "overwrite") redo(image, step);
  overwrite(image, unsynced, survivors, choose);
  if (cut.zeros) image.resize(sizeBeforeNextShrink(unsynced, cut.index));
  file.adopt(image.share());
}

/** Takes the changes back, and returns them as steps, oldest first. */
function undo(image: Contents, changes: readonly DataChange[]): Step[] {
  const steps: Step[] = [];
  for (const { kind, offset, length, sizeBefore, destroyed, failed } of changes.toReversed()) {
    const data = image.slice(offset, offset + length);
    const inside = destroyed.length;
    if (kind === "resize") steps.push({ kind, offset, data: NO_BYTES, sizeBefore, failed });
    else {
      if (inside < length) {
        steps.push({ kind: "append", offset: offset + inside, data: data.subarray(inside), sizeBefore, failed });
      }
      if (inside > 0) steps.push({ kind: "overwrite", offset, data: data.subarray(0, inside), sizeBefore, failed });
    }
    image.resize(sizeBefore);
    image.put(destroyed, offset);
  }
  return steps.reverse();
}

function redo(image: Contents, step: Step): void {
  image.resize(step.sizeBefore);
  if (step.kind === "resize") image.resize(step.offset);
  else image.put(step.data, step.offset);
}

function sizeAfter({ kind, offset, data, sizeBefore }: Step): number {
  return kind === "overwrite" ? sizeBefore : offset + data.length;
}

function sectorOf(offset: number): number {
  return Math.floor(offset / SECTOR_BYTES);
}

function* piecesOf({ offset, data }: Step, index: number, limit: number): Iterable<Piece> {
  const end = Math.min(offset + data.length, limit);
  for (let start = offset; start < end;) {
    const stop = Math.min((sectorOf(start) + 1) * SECTOR_BYTES, end);
    yield { index, offset: start, data: data.subarray(start - offset, stop - offset) };
    start = stop;
  }
}

/** `image` holds all of `changes`, each of which an fsync either persisted or failed on. */
function loseFailedWrites(image: Contents, changes: readonly DataChange[], choose: Choose): void {
  const whole = image.share();
  const steps = undo(image, changes);
  const before = image.share();
  const replay = (count: number, lands: () => boolean): Buffer => {
    const replayed = new Contents(before);
    for (const step of steps.slice(0, count)) {
      if (!step.failed || step.kind === "resize") redo(replayed, step);
      else {
        replayed.resize(sizeAfter(step));
        for (const piece of piecesOf(step, 0, Infinity)) if (lands()) replayed.put(piece.data, piece.offset);
      }
    }
    return replayed.share();
  };
  // A good fsync of anything later persists the size as well.
  const none = replay(steps.findLastIndex((step) => !step.failed) + 1, () => false);
  let pieces = 0;
  const sizeOnly = replay(steps.length, () => ++pieces < 0);
  const mode = modeOf(choose, {
    whole: true,
    sectors: pieces > 1 && !sizeOnly.equals(whole),
    sizeOnly: !sizeOnly.equals(whole) && !sizeOnly.equals(none),
    none: !none.equals(whole) || !sizeOnly.equals(whole),
  });
  image.adopt(
    mode === "sectors" ? replay(steps.length, () => below(choose, 2) === 0) : { whole, sizeOnly, none }[mode],
  );
}

function chooseCut(steps: readonly Step[], profile: FsProfile, choose: Choose): Cut {
  const lengthAt = (index: number): number => steps[index]!.data.length;
  const newestFirst = [...steps.keys()].filter((index) => steps[index]!.kind !== "overwrite").reverse();
  const appends = newestFirst.filter((index) => steps[index]!.kind === "append");
  const tearable = appends.filter((index) => lengthAt(index) > 1);
  const mode = modeOf(choose, {
    whole: true,
    betweenCalls: newestFirst.length > 1,
    torn: tearable.length > 0,
    zeros: appends.length > 0 && profile === "posix",
    none: newestFirst.length > 0,
  });
  switch (mode) {
    case "whole":
      return { index: steps.length, bytes: 0, zeros: false };
    case "betweenCalls":
      return { index: oneOf(choose, newestFirst.slice(0, -1)), bytes: 0, zeros: false };
    case "torn": {
      const index = oneOf(choose, tearable);
      return { index, bytes: partOf(choose, lengthAt(index)), zeros: false };
    }
    case "zeros": {
      const index = oneOf(choose, appends);
      const isTorn = lengthAt(index) > 1 && below(choose, 2) === 0;
      return { index, bytes: isTorn ? partOf(choose, lengthAt(index)) : 0, zeros: true };
    }
    case "none":
      return { index: 0, bytes: 0, zeros: false };
  }
}

function sizeBeforeNextShrink(steps: readonly Step[], from: number): number {
  let size = 0;
  for (const step of steps.slice(from)) {
    if (sizeAfter(step) < size) break;
    size = sizeAfter(step);
  }
  return size;
}

/** The overwrites that can show in an image of `size` bytes, by sector, oldest first. */
function overwritesBySector(steps: readonly Step[], cutIndex: number, size: number): Map<number, Piece[]> {
  // A truncation between an overwrite and the cut means that the bytes above it belong to another version of the file.
  const limits = new Array<number>(steps.length);
  const narrow = (limit: number, index: number): number => {
    const { kind, offset } = steps[index]!;
    return (limits[index] = kind === "resize" ? Math.min(limit, offset) : limit);
  };
  for (let index = cutIndex - 1, limit = size; index >= 0; index--) limit = narrow(limit, index);
  for (let index = cutIndex, limit = size; index < steps.length; index++) limit = narrow(limit, index);

  const sectors = new Map<number, Piece[]>();
  for (const [index, step] of steps.entries()) {
    if (step.kind !== "overwrite") continue;
    for (const piece of piecesOf(step, index, limits[index]!)) {
      const versions = sectors.get(sectorOf(piece.offset));
      if (versions) versions.push(piece);
      else sectors.set(sectorOf(piece.offset), [piece]);
    }
  }
  return sectors;
}

function overwrite(image: Contents, steps: readonly Step[], survivors: readonly Step[], choose: Choose): void {
  const sectors = overwritesBySector(steps, survivors.length, image.getSize());
  if (sectors.size === 0) return;
  // A sector is written whole: one that holds a surviving append holds every earlier overwrite too.
  const appendedAt = new Map<number, number>();
  for (const [index, step] of survivors.entries()) {
    if (step.kind === "append") appendedAt.set(sectorOf(step.offset), index);
  }
  const doubtful: Piece[][] = [];
  for (const [sector, versions] of sectors) {
    const certainBefore = appendedAt.get(sector) ?? 0;
    for (const piece of versions) if (piece.index < certainBefore) image.put(piece.data, piece.offset);
    const later = versions.filter((piece) => piece.index >= certainBefore);
    if (later.length > 0) doubtful.push(later);
  }
  for (const piece of choosePieces(doubtful, choose)) image.put(piece.data, piece.offset);
}

function choosePieces(sectors: readonly Piece[][], choose: Choose): Piece[] {
  const all = sectors.flat();
  const calls = [...new Set(all.map((piece) => piece.index))].sort((a, b) => a - b);
  const isMany = sectors.length > 1;
  switch (modeOf(choose, { whole: isMany, betweenCalls: isMany && calls.length > 1, sectors: true, none: isMany })) {
    case "whole":
      return all;
    case "betweenCalls": {
      const firstLost = calls[partOf(choose, calls.length)]!;
      return all.filter((piece) => piece.index < firstLost);
    }
    case "sectors":
      return sectors.flatMap((versions) => versions.slice(0, versions.length - below(choose, versions.length + 1)));
    case "none":
      return [];
  }
}
