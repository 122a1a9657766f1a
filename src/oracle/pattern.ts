/**
 * Compares views up to a renaming of times and random ids.
 *
 * The samples are one view from runs that differ only in clock, pids and random numbers. What they agree on must be equal.
 * Of what varies, the type and size still count, and so do the values under a varying key. A list whose order varies is
 * compared in any order. Samples that agree by luck only make the pattern stricter, so more of them can only acquit.
 */
import { types } from "node:util";
import { fieldsOf, isObject, kindOf, same } from "./compare";
import { bagOf, isList, isRecord, leavesOf, wordsIn } from "./leaves";
import type { Bag } from "./leaves";
import { textPattern, wordsOf } from "./text-pattern";

/** `unclear`: the samples differ in shape, so there is nothing to hold the value to. */
export type Fit = "fits" | "unclear" | "differs";
export type Pattern = (value: unknown) => Fit;

const MAX_DEPTH_LEVELS = 100;
/** A varying word that is this long is an id, and no part of a date. */
const MIN_ID_CHARACTERS = 10;

/** Numbers that are all this large, and close together, are times. One that has lost digits is not. */
const MIN_TIMESTAMP = 1e9;

const sizeOf = (value: unknown): number => (typeof value === "number" || value instanceof Date ? Number(value) : NaN);
const when = (holds: boolean): Fit => (holds ? "fits" : "differs");
const worst = (fits: readonly Fit[]): Fit =>
  fits.includes("differs") ? "differs" : fits.includes("unclear") ? "unclear" : "fits";
export const best = (fits: readonly Fit[]): Fit =>
  fits.includes("fits") ? "fits" : fits.includes("unclear") ? "unclear" : "differs";

const typeOf = (value: unknown): string => (isObject(value) ? kindOf(value) : value === null ? "null" : typeof value);
const isValid = (value: unknown): boolean => !Number.isNaN(value instanceof Date ? value.getTime() : value);

/** Whether each item can have a pattern of its own (Kuhn's matching). */
function matchAnyOrder(patterns: readonly Pattern[], items: readonly unknown[]): Fit {
  const fits = items.map(() => new Map<number, Fit>());
  const fitOf = (item: number, slot: number): Fit => {
    const known = fits[item] as Map<number, Fit>;
    if (!known.has(slot)) known.set(slot, (patterns[slot] as Pattern)(items[item]));
    return known.get(slot) as Fit;
  };
  const owners = new Map<number, number>();
  const place = (item: number, tried: Set<number>): boolean => {
    const usable = (slot: number): boolean => !tried.has(slot) && fitOf(item, slot) !== "differs";
    const freed = (slot: number): boolean => usable(slot) && place(owners.get(slot) as number, tried.add(slot));
    let slot = patterns.findIndex((_, at) => !owners.has(at) && usable(at));
    if (slot < 0) slot = patterns.findIndex((_, at) => owners.has(at) && freed(at));
    if (slot >= 0) owners.set(slot, item);
    return slot >= 0;
  };
  if (!items.every((_, item) => place(item, new Set()))) return "differs";
  return worst([...owners].map(([slot, item]) => fitOf(item, slot)));
}

const stableWords = ([first, ...others]: readonly Bag[]): Set<string> =>
  new Set([...(first ?? [])].flatMap(([word, n]) => (others.every((bag) => bag.get(word) === n) ? word : [])));

/**
 * Items are paired across the samples by a signature: their parts that do not vary. Those keep their order in it, unless
 * that varies too.
 */
function signed(lists: readonly unknown[][]): { item: unknown; signature: string }[][] {
  const partsOf = (item: unknown): string[] => leavesOf(item).flatMap((leaf) => [`=${leaf}`, ...wordsOf(leaf)]);
  const stable = stableWords(lists.map((list) => bagOf(list.flatMap(partsOf))));
  const sign = (arrange: (parts: string[]) => string[]): ReturnType<typeof signed> =>
    lists.map((list) =>
      list.map((item) => ({ item, signature: arrange(partsOf(item).filter((part) => stable.has(part))).join() })),
    );
  const rows = sign((parts) => parts);
  const alike =
    new Set(
      rows.map((row) =>
        row
          .map(({ signature }) => signature)
          .sort()
          .join("\n"),
      ),
    ).size === 1;
  return alike ? rows : sign((parts) => parts.sort());
}

function listPattern(lists: readonly unknown[][], ordered: boolean, depth: number): (items: unknown[]) => Fit {
  const [first = []] = lists;
  if (lists.some(({ length }) => length !== first.length)) return () => "unclear";
  const rows = signed(lists);
  const keepsOrder = ordered && rows.every((row) => row.every((one, at) => one.signature === rows[0]?.[at]?.signature));
  if (!keepsOrder)
    for (const row of rows) row.sort((a, b) => (a.signature < b.signature ? -1 : +(a.signature > b.signature)));
  const patterns = first.map((_, at) =>
    generalize(
      rows.map((row) => row[at]?.item),
      depth + 1,
    ),
  );
  return (items) => {
    if (items.length !== patterns.length) return "differs";
    return keepsOrder ? worst(patterns.map((pattern, at) => pattern(items[at]))) : matchAnyOrder(patterns, items);
  };
}

function recordPattern(samples: readonly object[], depth: number): Pattern {
  const records = samples.map(fieldsOf);
  const keys = new Set([...(records[0]?.keys() ?? [])].filter((key) => records.every((record) => record.has(key))));
  const fields = [...keys].map((key) => ({
    key,
    pattern: generalize(
      records.map((record) => record.get(key)),
      depth + 1,
    ),
  }));
  const restOf = (record: Map<unknown, unknown>): unknown[] => [...record].filter(([key]) => !keys.has(key));
  const rest = listPattern(records.map(restOf), false, depth);
  return (value) => {
    const record = fieldsOf(value as object);
    const named = fields.map(({ key, pattern }) => (record.has(key) ? pattern(record.get(key)) : "differs"));
    return worst([...named, rest(restOf(record))]);
  };
}

const textOfBytes = (bytes: unknown): string =>
  (ArrayBuffer.isView(bytes)
    ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : Buffer.from(bytes as ArrayBuffer)
  ).toString("latin1");

function bytesPattern(samples: readonly unknown[]): Pattern {
  const texts = samples.map(textOfBytes);
  // Many files that are read as bytes hold text.
  if (texts.every((text) => /^[\t\n\r -~]*$/.test(text))) {
    const fits = textPattern(texts);
    return (value) => when(fits(textOfBytes(value)));
  }
  const sizes = new Set(texts.map(({ length }) => length));
  return (value) => (sizes.size > 1 ? "unclear" : when(sizes.has(textOfBytes(value).length)));
}

function patternOfType(samples: readonly unknown[], depth: number): Pattern {
  const [first] = samples;
  if (typeof first === "string") {
    const fits = textPattern(samples as string[]);
    return (value) => when(fits(value as string));
  }
  if (isList(first)) {
    const fits = listPattern(
      samples.map((list) => [...(list as unknown[])]),
      Array.isArray(first),
      depth,
    );
    return (value) => fits([...(value as unknown[])]);
  }
  if (isRecord(first)) return recordPattern(samples as object[], depth);
  if (ArrayBuffer.isView(first) || types.isArrayBuffer(first)) return bytesPattern(samples);
  const [least, most] = [Math.min(...samples.map(sizeOf)), Math.max(...samples.map(sizeOf))];
  if (least >= MIN_TIMESTAMP && most < 2 * least)
    return (value) => when(sizeOf(value) > least / 2 && sizeOf(value) < 2 * most);
  return (value) => when(isValid(value) || !samples.every(isValid));
}

function generalize(samples: readonly unknown[], depth: number): Pattern {
  const [first] = samples;
  if (samples.every((sample) => same(sample, first))) return (value) => when(same(value, first));
  const kinds = new Set(samples.map(typeOf));
  if (kinds.size > 1 || depth > MAX_DEPTH_LEVELS) return (value) => (kinds.has(typeOf(value)) ? "unclear" : "differs");
  const pattern = patternOfType(samples, depth);
  return (value) => (kinds.has(typeOf(value)) ? pattern(value) : "differs");
}

/** How often each id occurs. A renaming keeps this, and a reference that leads nowhere does not. */
function idCounts(words: Bag, stable: ReadonlySet<string>): string {
  const isId = (word: string): boolean => word.length >= MIN_ID_CHARACTERS && !stable.has(word) && /\D/.test(word);
  return [...words]
    .flatMap(([word, count]) => (count > 1 && isId(word) ? count : []))
    .sort()
    .join();
}

export function patternOf(samples: readonly unknown[]): Pattern {
  const pattern = generalize(samples, 0);
  const bags = samples.map(wordsIn);
  const stable = stableWords(bags);
  const counts = new Set(bags.map((bag) => idCounts(bag, stable)));
  return (value) => {
    const fit = pattern(value);
    return fit === "fits" && counts.size === 1 ? when(counts.has(idCounts(wordsIn(value), stable))) : fit;
  };
}
