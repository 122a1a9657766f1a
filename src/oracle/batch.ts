/**
 * Judges a view that lies between two learned ones, where several changes reached the disk together, as in a group commit.
 * If the two differ in no more entries than there were changes, each entry is one change, and any of them may be there alone.
 */
import { fieldsOf, keyOf, kindOf, same } from "./compare";
import { isList, isRecord } from "./leaves";
import type { Fit } from "./pattern";

const MAX_DEPTH_LEVELS = 100;
const ABSENT = Symbol("absent");

export interface Batch {
  before: unknown;
  after: unknown;
  /** How many changes lie between them. */
  changes: number;
  /** How many of those must be there. */
  required: number;
  /** Only the first few may be there. */
  inOrder: boolean;
}

/** For one collection or counter: whether each of its changes is there. `other` is a value from neither side. */
type Progress = ("done" | "not done" | "other")[];

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The keys of the items, made distinct by counting repeats. */
function itemKeys(items: Iterable<unknown>): string[] {
  const counts = new Map<string, number>();
  return [...items].map((item) => {
    const key = keyOf(item);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return `${counts.get(key)} ${key}`;
  });
}

function listProgress(
  before: Iterable<unknown>,
  after: Iterable<unknown>,
  view: Iterable<unknown>,
): Progress | undefined {
  const [was, will, is] = [before, after, view].map((items) => new Set(itemKeys(items))) as [
    Set<string>,
    Set<string>,
    Set<string>,
  ];
  if ([...is].some((key) => !was.has(key) && !will.has(key))) return undefined;
  if ([...was].some((key) => will.has(key) && !is.has(key))) return undefined;
  return [
    ...[...was].filter((key) => !will.has(key)).map((key) => !is.has(key)),
    ...[...will].filter((key) => !was.has(key)).map((key) => is.has(key)),
  ].map((done) => (done ? "done" : "not done"));
}

/** A key that the batch sets twice may hold the first value. But a cut or zeroed text is no value that anybody set. */
function valueProgress(before: unknown, after: unknown, view: unknown): Progress | undefined {
  if (same(view, after)) return ["done"];
  if (same(view, before)) return ["not done"];
  if (view === ABSENT || kindOf(view as object) !== kindOf(after as object) || typeof view === "object")
    return undefined;
  const torn = typeof view === "string" && ((after as string).startsWith(view) || view.includes("\0"));
  return torn || Number.isNaN(view) ? undefined : ["other"];
}

class Comparison {
  readonly parts: Progress[] = [];

  constructor(private readonly changes: number) {}

  /** False if the view is no mixture of the two. `own` collects what is not a collection by itself. */
  visit(before: unknown, after: unknown, view: unknown, own: Progress, depth: number): boolean {
    if (same(before, after)) return same(view, before);
    // A collection that is not there yet is an empty one.
    if (before == null && kindOf(view as object) === kindOf(after as object))
      before = isList(after) ? [] : isRecord(after) ? {} : typeof after === "string" ? "" : before;
    const values = [before, after, view];
    if (depth < MAX_DEPTH_LEVELS && values.every(isRecord)) return this.visitFields(values, depth);
    if (values.every(isList)) {
      const [was, will, is] = values as [unknown[], unknown[], unknown[]];
      const inPlace = Array.isArray(was) && was.length === will.length && is.length === was.length;
      return inPlace && depth < MAX_DEPTH_LEVELS
        ? this.visitFields(values, depth)
        : this.add(listProgress(was, will, is));
    }
    if (values.every((value) => typeof value === "string") && linesOf(after as string).length > 1)
      return this.add(listProgress(...(values.map(linesOf) as [string[], string[], string[]])));
    const [from, to, at] = values as [number, number, number];
    if (values.every(Number.isInteger) && Math.abs(to - from) === this.changes && (at - from) * (to - at) >= 0)
      return this.add(Array.from({ length: this.changes }, (_, n) => (n < Math.abs(at - from) ? "done" : "not done")));
    const progress = valueProgress(before, after, view);
    own.push(...(progress ?? []));
    return progress !== undefined;
  }

  private visitFields(values: readonly object[], depth: number): boolean {
    const records = values.map(fieldsOf);
    const own: Progress = [];
    this.parts.push(own);
    return [...new Set(records.flatMap((record) => [...record.keys()]))].every((key) => {
      const [before, after, view] = records.map((record) => (record.has(key) ? record.get(key) : ABSENT));
      return this.visit(before, after, view, own, depth + 1);
    });
  }

  private add(progress: Progress | undefined): boolean {
    if (progress) this.parts.push(progress);
    return progress !== undefined;
  }
}

export function fitsBatch(view: unknown, { before, after, changes, required, inOrder }: Batch): Fit {
  const comparison = new Comparison(changes);
  const own: Progress = [];
  if (!comparison.visit(before, after, view, own, 0)) return "differs";
  const parts = [own, ...comparison.parts].filter(({ length }) => length > 0);
  const countDone = (part: Progress): number => part.filter((state) => state !== "not done").length;
  const all = parts.flat();
  // Each change may also show once in each of several places, such as a list and its count.
  const parallel = all.length > changes && parts.every(({ length }) => length === changes);
  if (parallel && new Set(parts.map(countDone)).size > 1) return "differs";
  const progress = parallel ? (parts[0] as Progress) : all;
  const done = countDone(progress);
  if (done + Math.max(0, changes - progress.length) < required || (done === 0 && required > 0)) return "differs";
  const skips = inOrder && progress.slice(done).includes("done");
  return progress.length > changes || all.includes("other") || skips ? "unclear" : "fits";
}

/** For each collection or counter in which two views differ, in how many entries they do. */
export function entriesChanged(before: unknown, after: unknown, changes: number): number[] {
  const comparison = new Comparison(changes);
  const own: Progress = [];
  comparison.visit(before, after, after, own, 0);
  return [own, ...comparison.parts].map(({ length }) => length).filter((length) => length > 0);
}
