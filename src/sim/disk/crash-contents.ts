/**
 * Decides what one file holds after a power loss.
 *
 * Changes of length (appends and truncations) reach the disk in order, up to a cut. Overwrites reach it sector by
 * sector, in any order and whatever became of the length. Data that an fsync failed on may be missing under both, and
 * so may pages of the appends (crash-pages.ts). A write through `O_DSYNC` is there, with the length that it needs.
 */
import { type Choose, type CrashChoices, SECTOR_BYTES } from "../../types/machine";
import { below, modeOf, oneOf, partOf } from "./choices";
import { Contents } from "./contents";
import { losePages } from "./crash-pages";
import type { DataChange, DataJournal } from "./data-journal";
import { redo, sizeAfter, type DataStep, undo } from "./data-steps";
import { pageOf, pagesFor } from "./holes";
import type { CrashRules } from "./profiles";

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

export function crashContents(file: Contents, journal: DataJournal, rules: CrashRules, choices: CrashChoices): void {
  const choose = choices.image;
  const { durableMark } = journal;
  // In the mildest image, a durable write took all the earlier ones along.
  if (durableMark !== undefined && below(choices.details, 2) === 0) journal.sync(durableMark);
  const { changes, settled } = journal;
  const firstFailure = changes.findIndex((change) => change.failed);
  const image = new Contents(file.share(), file.holes);
  const unsynced = undo(image, changes.slice(settled));
  if (firstFailure >= 0) loseFailedWrites(image, changes.slice(firstFailure, settled), choose);

  const cut = chooseCut(unsynced, rules, choose);
  const survivors = unsynced.slice(0, cut.index);
  const torn = unsynced[cut.index];
  if (torn && cut.bytes > 0) survivors.push({ ...torn, data: torn.data.subarray(0, cut.bytes) });
  for (const step of survivors) if (step.kind !== "overwrite") redo(image, step);
  overwrite(image, unsynced, survivors, rules, choose);
  losePages(image, unsynced, survivors, rules, choices.details);
  if (cut.zeros) image.resize(sizeBeforeNextShrink(unsynced, cut.index));
  file.adopt(image.share(), image.holes);
}

function sectorOf(offset: number): number {
  return Math.floor(offset / SECTOR_BYTES);
}

function* piecesOf({ offset, data }: DataStep, index: number, limit: number): Iterable<Piece> {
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
  const undone = new Contents(whole);
  const steps = undo(undone, changes);
  const before = undone.share();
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
  const bytes =
    mode === "sectors" ? replay(steps.length, () => below(choose, 2) === 0) : { whole, sizeOnly, none }[mode];
  // A write that failed on its way to the disk had been given its blocks.
  image.holes?.remove(pagesFor(bytes.length), pagesFor(whole.length));
  image.adopt(bytes, image.holes);
}

/** How many steps come before the earliest cut that leaves every durable write readable. */
function earliestCut(steps: readonly DataStep[]): number {
  let neededSize = 0;
  for (let index = steps.length - 1; index >= 0; index--) {
    const { kind, offset, data, sizeBefore, durable } = steps[index]!;
    if (durable) neededSize = Math.max(neededSize, offset + data.length);
    if (kind === "resize" ? neededSize > 0 : kind === "append" && sizeBefore < neededSize) return index + 1;
  }
  return 0;
}

function chooseCut(steps: readonly DataStep[], rules: CrashRules, choose: Choose): Cut {
  const lengthAt = (index: number): number => steps[index]!.data.length;
  const earliest = earliestCut(steps);
  const newestFirst = [...steps.keys()].filter((at) => at >= earliest && steps[at]!.kind !== "overwrite").reverse();
  const appends = newestFirst.filter((index) => steps[index]!.kind === "append");
  const tearable = appends.filter((index) => lengthAt(index) > 1);
  const mode = modeOf(choose, {
    whole: true,
    betweenCalls: newestFirst.length > 1,
    torn: tearable.length > 0,
    zeros: appends.length > 0 && !rules.dataBeforeSize,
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
      return { index: earliest, bytes: 0, zeros: false };
  }
}

function sizeBeforeNextShrink(steps: readonly DataStep[], from: number): number {
  let size = 0;
  for (const step of steps.slice(from)) {
    if (sizeAfter(step) < size) break;
    size = sizeAfter(step);
  }
  return size;
}

/** The overwrites that can show in an image of `size` bytes, by sector, oldest first. */
function overwritesBySector(steps: readonly DataStep[], cutIndex: number, size: number): Map<number, Piece[]> {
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

/** For each page that durable writes touch, the index of the newest. */
function durablePages(steps: readonly DataStep[]): Map<number, number> {
  const pages = new Map<number, number>();
  for (const [index, { offset, data, durable }] of steps.entries()) {
    if (!durable) continue;
    for (let page = pageOf(offset); page < pagesFor(offset + data.length); page++) pages.set(page, index);
  }
  return pages;
}

function overwrite(
  image: Contents,
  steps: readonly DataStep[],
  survivors: readonly DataStep[],
  rules: CrashRules,
  choose: Choose,
): void {
  const sectors = overwritesBySector(steps, survivors.length, image.getSize());
  if (sectors.size === 0) return;
  // A sector is written whole: one that holds a surviving append holds every earlier overwrite too.
  const appendedAt = new Map<number, number>();
  for (const [index, step] of survivors.entries()) {
    if (step.kind === "append" && !step.durable) appendedAt.set(sectorOf(step.offset), index);
  }
  const syncedAt = rules.syncWriteKeepsPages ? durablePages(steps) : undefined;
  const certain: Piece[] = [];
  const uncertain: Piece[][] = [];
  for (const [sector, versions] of sectors) {
    const certainBefore = Math.max(appendedAt.get(sector) ?? 0, syncedAt?.get(pageOf(sector * SECTOR_BYTES)) ?? 0);
    const later: Piece[] = [];
    for (const piece of versions)
      (piece.index < certainBefore || steps[piece.index]!.durable ? certain : later).push(piece);
    if (later.length > 0) uncertain.push(later);
  }
  const landed = [...certain, ...choosePieces(uncertain, choose)].sort((a, b) => a.index - b.index);
  for (const piece of landed) image.put(piece.data, piece.offset);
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
