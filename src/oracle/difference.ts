/** Points at the place where a long value departs from what was allowed. */
import { fieldsOf, firstDifference, same } from "./compare";
import { show } from "./show";

/** Two values longer than this are hard to tell apart by eye. */
const GLANCE_CHARACTERS = 70;
const MAX_CANDIDATES = 50;
const MAX_LEVELS_COUNTED = 8;

export interface AllowedValue {
  value: unknown;
  /** On what assumption it is allowed, such as "if step 2 happened". */
  when?: string | undefined;
}

function countDifferences(a: unknown, b: unknown, level = 0): number {
  if (same(a, b)) return 0;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b || level >= MAX_LEVELS_COUNTED) return 1;
  if (ArrayBuffer.isView(a) || ArrayBuffer.isView(b)) return 1;
  const [left, right] = [fieldsOf(a), fieldsOf(b)];
  const keys = [...new Set([...left.keys(), ...right.keys()])];
  return keys.reduce<number>((sum, key) => sum + countDifferences(left.get(key), right.get(key), level + 1), 0) || 1;
}

/** Of several allowed values it takes the nearest, and says which: the others differ also where they rightly may. */
export function showDifference(allowed: readonly AllowedValue[], actual: unknown): string[] {
  const ranked = allowed
    .slice(0, MAX_CANDIDATES)
    .map((candidate) => ({ ...candidate, distance: countDifferences(candidate.value, actual) }))
    .sort((a, b) => a.distance - b.distance);
  const [nearest] = ranked;
  if (!nearest || Math.max(show(nearest.value).length, show(actual).length) <= GLANCE_CHARACTERS) return [];
  const difference = firstDifference(nearest.value, actual);
  if (difference.path === "") return [];
  const subject = allowed.every(({ value }) => same(value, nearest.value))
    ? "They first differ"
    : `The nearest allowed value${nearest.when ? ` (${nearest.when})` : ""} first differs`;
  return [`${subject} at ${difference.path}: ${show(difference.expected)} allowed, got ${show(difference.actual)}.`];
}
