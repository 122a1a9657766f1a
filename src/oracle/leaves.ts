/** A value as a bag of its parts, without their order or places. */
import { fieldsOf, isObject, keyOf, kindOf } from "./compare";
import { wordsOf } from "./text-pattern";

export type Bag = Map<string, number>;

export const isList = (value: unknown): value is unknown[] | Set<unknown> =>
  Array.isArray(value) || value instanceof Set;
export const isRecord = (value: unknown): value is object =>
  isObject(value) && (value instanceof Map || kindOf(value) === "[object Object]");

/** Every key and primitive in it, as text. */
export function leavesOf(value: unknown, found: string[] = [], seen = new Set<object>()): string[] {
  if (!isList(value) && !isRecord(value)) found.push(typeof value === "string" ? value : keyOf(value));
  else if (seen.size < seen.add(value).size) {
    for (const part of isList(value) ? value : [...fieldsOf(value)].flat()) leavesOf(part, found, seen);
  }
  return found;
}

export function bagOf(parts: readonly string[]): Bag {
  const bag: Bag = new Map();
  for (const part of parts) bag.set(part, (bag.get(part) ?? 0) + 1);
  return bag;
}

export const wordsIn = (value: unknown): Bag => bagOf(leavesOf(value).flatMap(wordsOf));

/** Whether it is nothing, or only containers with nothing in them. */
export function isBlank(value: unknown, seen = new Set<object>()): boolean {
  if (!isList(value) && !isRecord(value)) return value == null || value === "";
  if (seen.size === seen.add(value).size) return true;
  return isList(value) ? [...value].length === 0 : [...fieldsOf(value).values()].every((part) => isBlank(part, seen));
}
