/**
 * Compares with two learned views that came from runs which differ only in time and randomness. Where they disagree, only
 * the type and the size mean anything.
 */
import { fieldsOf, isObject, kindOf, same } from "./compare";

/** Dates, paths, numbers, ids and base64 each stay one word, so that parts of them do not agree by chance. */
const WORDS_AND_MARKS = /[\w+/=.:-]+|[^]/g;

const wordsOf = (text: string): string[] => text.match(WORDS_AND_MARKS) ?? [];

function sharedStart(a: readonly string[], b: readonly string[]): number {
  const length = a.findIndex((word, index) => word !== b[index]);
  return length < 0 ? a.length : length;
}

function sameText(actual: string, expected: string, twin: string): boolean {
  const [got, first, second] = [wordsOf(actual), wordsOf(expected), wordsOf(twin)];
  if (first.length === second.length)
    return got.length === first.length && first.every((word, index) => word !== second[index] || word === got[index]);
  const keepsStart = (): boolean => sharedStart(first, got) >= sharedStart(first, second);
  if (!keepsStart() || (got.length === 0 && Math.min(first.length, second.length) > 0)) return false;
  for (const words of [got, first, second]) words.reverse();
  return keepsStart();
}

/** Whether `actual` equals `expected` wherever `expected` and `twin` agree. */
export function sameWhereStable(actual: unknown, expected: unknown, twin: unknown): boolean {
  if (same(expected, twin)) return same(actual, expected);
  if (typeof actual === "string" && typeof expected === "string" && typeof twin === "string")
    return sameText(actual, expected, twin);
  if (!isObject(expected) || !isObject(actual))
    return typeof actual === typeof expected && isObject(actual) === isObject(expected);
  if (kindOf(actual) !== kindOf(expected)) return false;
  const [got, first, second] = [fieldsOf(actual), fieldsOf(expected), isObject(twin) ? fieldsOf(twin) : new Map()];
  if (first.size === second.size && got.size !== first.size) return false;
  // Of random bytes, some agree by chance.
  if (ArrayBuffer.isView(expected)) return true;
  return [...first].every(
    ([key, value]) => !second.has(key) || (got.has(key) && sameWhereStable(got.get(key), value, second.get(key))),
  );
}

/** Whether the acknowledged views differ, but only where time and randomness show, so that a lost change would not. */
export function differOnlyByChance(views: readonly unknown[], twins: readonly unknown[]): boolean {
  const [last, twin, acknowledged] = [views.at(-1), twins.at(-1), views.slice(1)];
  return (
    acknowledged.some((view) => !same(view, last)) && acknowledged.every((view) => sameWhereStable(view, last, twin))
  );
}
