/** The metrics log: one line of JSON for each campaign. Several may append at once, and any may be cut off in mid-line. */
import fs from "node:fs";
import path from "node:path";
import { isRecord } from "../schema/rules";
import type { Metrics } from "../types/metrics";
import { makeFolder, syncFolder } from "./files";

export const METRICS_FILE = "metrics.jsonl";
/** Only so much of the log's end is read. */
const MAX_READ_BYTES = 16 * 1024 * 1024;
const NEWLINE = 0x0a;
/** How each record begins. JSON escapes the quotes wherever users' text spells this out. */
const RECORD_START = /(?=\{\s*"format"\s*:)/;

function readEnd(descriptor: number, bytes: number): Buffer {
  const { size } = fs.fstatSync(descriptor);
  const buffer = Buffer.alloc(Math.min(size, bytes));
  return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, size - buffer.length));
}

export function appendMetrics(folder: string, { format, ...metrics }: Metrics): void {
  makeFolder(folder);
  const descriptor = fs.openSync(path.join(folder, METRICS_FILE), "a+");
  try {
    const torn = (readEnd(descriptor, 1)[0] ?? NEWLINE) !== NEWLINE;
    const line = Buffer.from(`${torn ? "\n" : ""}${JSON.stringify({ format, ...metrics })}\n`);
    // One write, so that another campaign's line cannot land inside this one.
    if (fs.writeSync(descriptor, line) < line.length) throw new Error("ENOSPC: no space left on device");
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
  syncFolder(folder);
}

const isCount = (value: unknown): boolean => typeof value === "number" && value >= 0 && value < Infinity;
const hasCounts = (value: unknown, keys: readonly string[]): value is Record<string, unknown> =>
  isRecord(value) && keys.every((key) => isCount(value[key]));
const hasFigures = (value: unknown): value is Record<string, unknown> =>
  hasCounts(value, ["duration_ms", "runs", "faults", "failures"]) &&
  (value.recovery === null || hasCounts(value.recovery, ["count", "mean_ms", "max_ms"]));

const isMetrics = (json: unknown): json is Metrics =>
  hasFigures(json) &&
  json.format === 1 &&
  typeof json.time === "string" &&
  typeof json.seed === "number" &&
  (json.commit === null || typeof json.commit === "string") &&
  Array.isArray(json.tests) &&
  json.tests.every((test) => hasFigures(test) && typeof test.file === "string");

/** Oldest first. What is torn, damaged or of a later format is passed over, and costs no other record. */
export function readMetrics(folder: string, onUnreadable?: () => void): Metrics[] {
  const file = path.join(folder, METRICS_FILE);
  if (!fs.existsSync(file)) return [];
  const descriptor = fs.openSync(file, "r");
  try {
    const lines = readEnd(descriptor, MAX_READ_BYTES)
      .toString()
      .split(/[\r\n\0]+/);
    return lines
      .flatMap((line) => line.split(RECORD_START))
      .flatMap((text) => {
        const records = parsed(text);
        if (records.length === 0 && text.trim() !== "") onUnreadable?.();
        return records;
      });
  } finally {
    fs.closeSync(descriptor);
  }
}

function parsed(text: string): Metrics[] {
  try {
    const json: unknown = JSON.parse(text);
    return isMetrics(json) ? [json] : [];
  } catch {
    return [];
  }
}
