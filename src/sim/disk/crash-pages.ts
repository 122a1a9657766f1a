/**
 * Decides which pages of a file's unsynced appends are missing after a power loss, although its size covers them.
 *
 * Pages are written back in any order, so a later one can be there while an earlier one reads as zeros. With
 * `dataBeforeSize` that happens only where a write through `O_DSYNC` has taken the size past them.
 */
import { type Choose, PAGE_BYTES } from "../../types/machine";
import { below, modeOf, oneOf } from "./choices";
import type { Contents } from "./contents";
import type { DataStep } from "./data-steps";
import { pageOf, pagesFor } from "./holes";
import type { CrashRules } from "./profiles";

/** With more than this, an answer for each page would be too many to shrink. */
const MAX_SINGLY_CHOSEN_PAGES = 256;

interface Range {
  readonly start: number;
  readonly end: number;
}

/** `survivors` are the first of `steps`, and `image` holds their appends. */
export function losePages(
  image: Contents,
  steps: readonly DataStep[],
  survivors: readonly DataStep[],
  rules: CrashRules,
  choose: Choose,
): void {
  const durableEnd = steps.reduce((end, step) => (step.durable ? Math.max(end, rangeOf(step).end) : end), 0);
  if (rules.dataBeforeSize && durableEnd === 0) return;
  const pages = byPage(unsyncedAppends(steps, survivors, rules), rules.dataBeforeSize ? durableEnd : Infinity);
  // Zeros at the end of a single page are among the images that a cut gives.
  if (pages.length < (durableEnd > 0 ? 1 : 2)) return;
  for (const { start, end } of chooseLost(pages, choose)) image.erase(start, end);
}

const rangeOf = ({ offset, data }: DataStep): Range => ({ start: offset, end: offset + data.length });

/** The bytes of the image that an append put there and that nothing has made durable, in the order of the file. */
function unsyncedAppends(steps: readonly DataStep[], survivors: readonly DataStep[], rules: CrashRules): Range[] {
  let ranges: Range[] = [];
  for (const [index, step] of steps.entries()) {
    const survivor = survivors[index];
    if (step.durable) {
      const { start, end } = rangeOf(step);
      const pages = { start: pageOf(start) * PAGE_BYTES, end: pagesFor(end) * PAGE_BYTES };
      ranges = without(ranges, rules.syncWriteKeepsPages ? pages : { start, end });
    } else if (survivor?.kind === "append") ranges.push(rangeOf(survivor));
    else if (survivor?.kind === "resize") ranges = without(ranges, { start: survivor.offset, end: Infinity });
  }
  return ranges;
}

function without(ranges: Range[], removed: Range): Range[] {
  if ((ranges.at(-1)?.end ?? 0) <= removed.start) return ranges;
  return ranges
    .flatMap(({ start, end }) => [
      { start, end: Math.min(end, removed.start) },
      { start: Math.max(start, removed.end), end },
    ])
    .filter(({ start, end }) => start < end);
}

/** What lies below `limit`, as a list for each page with one range for each append. */
function byPage(ranges: readonly Range[], limit: number): Range[][] {
  const pages = new Map<number, Range[]>();
  for (const range of ranges) {
    for (let { start } = range; start < Math.min(range.end, limit);) {
      const page = pageOf(start);
      const end = Math.min(range.end, (page + 1) * PAGE_BYTES);
      if (!pages.has(page)) pages.set(page, []);
      pages.get(page)?.push({ start, end });
      start = end;
    }
  }
  return [...pages.values()];
}

/** A page may have been written back between two appends, so it loses its newest ones. */
function chooseLost(pages: readonly Range[][], choose: Choose): Range[] {
  const newest = (appends: Range[], count: number): Range[] => joined(appends.slice(appends.length - count));
  const isMany = pages.length > MAX_SINGLY_CHOSEN_PAGES;
  switch (modeOf(choose, { none: true, one: pages.length > 1, each: !isMany, all: isMany })) {
    case "none":
      return [];
    case "one": {
      const appends = oneOf(choose, pages);
      return newest(appends, appends.length - below(choose, appends.length));
    }
    case "each":
      return pages.flatMap((appends) => newest(appends, below(choose, appends.length + 1)));
    case "all":
      return pages.flatMap(joined);
  }
}

/** Only a page that is erased in one piece becomes a hole. */
function joined(ranges: readonly Range[]): Range[] {
  const result: Range[] = [];
  for (const range of ranges) {
    const start = result.at(-1)?.end === range.start ? result.pop()!.start : range.start;
    result.push({ start, end: range.end });
  }
  return result;
}
