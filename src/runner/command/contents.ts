/** What a path holds, in the form in which it is compared: JSON by its value, a SQLite database by its rows, others by bytes. */
import { isUtf8 } from "node:buffer";
import { gunzipSync } from "node:zlib";
import { leavesOf } from "../../oracle/leaves";
import { patternOf } from "../../oracle/pattern";

export interface Contents {
  kind: "none" | "folder" | "link" | "json" | "text" | "rows" | "binary";
  /** As they are on the disk. */
  bytes: Buffer;
  value?: unknown;
}

const NO_BYTES = Buffer.alloc(0);
export const NONE: Contents = { kind: "none", bytes: NO_BYTES };
export const FOLDER: Contents = { kind: "folder", bytes: NO_BYTES };

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const MAX_UNPACKED_BYTES = 64 * 2 ** 20;
/** A time or an id changes the size of compressed data by a few bytes. */
const SIZE_SLACK_BYTES = 8;

export const startsWith = (bytes: Buffer, start: Buffer): boolean => start.equals(bytes.subarray(0, start.length));
export const isFile = ({ kind }: Contents): boolean => kind !== "none" && kind !== "folder";

function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export function decode(bytes: Buffer): Contents {
  const unpacked = startsWith(bytes, GZIP_MAGIC)
    ? orNothing(() => gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }))
    : undefined;
  const plain = unpacked ?? bytes;
  if (!isUtf8(plain) || plain.includes(0)) return { kind: "binary", bytes, value: plain };
  const text = plain.toString();
  const value = orNothing(() => JSON.parse(text.replace(/^\uFEFF/, "")) as unknown);
  return value === undefined ? { kind: "text", bytes, value: text } : { kind: "json", bytes, value };
}

/** A database's rows may lie in its WAL, so its bytes say nothing. */
export const isIdentical = (a: Contents, b: Contents): boolean =>
  a.kind === b.kind &&
  (a.kind === "rows" ? JSON.stringify(a.value) === JSON.stringify(b.value) : a.bytes.equals(b.bytes));

function binaryPattern(samples: readonly Buffer[]): (bytes: Buffer) => boolean {
  const [first = NO_BYTES] = samples;
  if (samples.every((sample) => sample.equals(first))) return (bytes) => bytes.equals(first);
  const sizes = samples.map(({ length }) => length);
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
  const slack = Math.max(SIZE_SLACK_BYTES, most - least);
  return ({ length }) => length >= Math.max(least - slack, Math.min(least, 1)) && length <= most + slack;
}

/** Whether a value has the keys and values of `past` that all the `samples` have kept. */
function keepsWhatAllKeep(past: Contents, samples: readonly unknown[], value: unknown): boolean {
  const [found, kept] = [new Set(leavesOf(value)), samples.map((sample) => new Set(leavesOf(sample)))];
  return !isFile(past) || leavesOf(past.value).every((leaf) => found.has(leaf) || kept.some((each) => !each.has(leaf)));
}

/**
 * Whether contents are like the `samples`, which undisturbed runs left, but for what differs among those. Where even their
 * shape does, only what the file held before, its `past`, can be asked for.
 */
export function likenessTo(samples: readonly Contents[], past = NONE): (contents: Contents) => boolean {
  const tests = new Map<Contents["kind"], (value: unknown) => boolean>();
  function testFor(kind: Contents["kind"]): (value: unknown) => boolean {
    const values = samples.filter((sample) => sample.kind === kind).map(({ value }) => value);
    if (values.length === 0) return () => false;
    if (kind === "binary") return binaryPattern(values as Buffer[]) as (value: unknown) => boolean;
    const pattern = patternOf(values);
    return (value) => {
      const fit = pattern(value);
      return fit === "unclear" ? keepsWhatAllKeep(past, values, value) : fit === "fits";
    };
  }
  return (contents) => {
    if (samples.some((sample) => isIdentical(sample, contents))) return true;
    if (!tests.has(contents.kind)) tests.set(contents.kind, testFor(contents.kind));
    return tests.get(contents.kind)?.(contents.value) ?? false;
  };
}
