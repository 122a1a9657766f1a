// A saved projection: a header line that says which bytes of the log it stands for, and a line of data.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { writeFileDurably } from "../atomic-write";
import { codeOf } from "./errors";
import type { Position } from "./event-log";
import { NEWLINE } from "./lines";
import { Projection, type ProjectionData } from "./projection";
import { isRecord } from "./schema";

export const SNAPSHOT_FILE = "snapshot.jsonl";
const FORMAT = 1;

export interface Snapshot {
  position: Position;
  projection: Projection;
}

export function writeSnapshot(path: string, { position, projection }: Snapshot): void {
  const data = Buffer.from(`${JSON.stringify(projection)}\n`);
  const header = { format: FORMAT, log_bytes: position.bytes, log_sha256: position.sha256, data_sha256: sha256(data) };
  writeFileDurably(path, Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), data]));
}

/** Undefined if there is none. Throws if there is one that cannot be used. */
export function readSnapshot(path: string): Snapshot | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
  const split = bytes.indexOf(NEWLINE) + 1;
  if (split === 0) throw new Error("it has no header");
  const header: unknown = JSON.parse(bytes.toString("utf8", 0, split));
  if (!isRecord(header) || header.format !== FORMAT) throw new Error(`it is not in format ${FORMAT}`);
  const data = bytes.subarray(split);
  const { log_bytes, log_sha256, data_sha256 } = header;
  if (typeof log_bytes !== "number" || typeof log_sha256 !== "string" || data_sha256 !== sha256(data))
    throw new Error("it is damaged");
  return {
    position: { bytes: log_bytes, sha256: log_sha256 },
    projection: Projection.from(JSON.parse(data.toString()) as ProjectionData),
  };
}

function sha256(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("hex");
}
