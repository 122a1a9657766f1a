// How an edit is told from damage. Each file that the store writes carries two marks: a checksum, and a note
// that tells people to delete both. A file with neither is a person's. A file with either is the store's, and
// must match its checksum. One flipped bit or lost field can remove one mark, but never two.
import { createHash } from "node:crypto";
import { faulty, type Parsed } from "./faults";
import type { JsonObject } from "./parse";
import { indexOfLabel, TASK_LABEL } from "./thread";

export interface Unsealed<Body> {
  body: Body;
  /** The save that wrote the file, or null if a person did. */
  version: number | null;
}

const NOTE = "To edit this file by hand, delete this line and the _checksum line.";
const NOTE_COMMENT = "<!-- _editing:";
const CHECKSUM_COMMENT = "<!-- _checksum:";
const DIGEST_HEX_DIGITS = 16;

export function digest(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex").slice(0, DIGEST_HEX_DIGITS);
}

/** The marks come first, so that deleting their lines leaves no trailing comma. */
export function sealJson(body: object, version: number): string {
  const marks = { _editing: NOTE, _checksum: checksum(JSON.stringify(body), version) };
  return `${JSON.stringify({ ...marks, ...body }, null, 2)}\n`;
}

export function unsealJson<Body extends JsonObject>(object: Body): Parsed<Unsealed<Body>> {
  const { _editing, _checksum, ...rest } = object;
  const body = rest as Body;
  if (_editing === undefined && _checksum === undefined) return { ok: true, value: { body, version: null } };
  return checked(body, JSON.stringify(body), _checksum);
}

/** The marks come before the task, so that a file cut off above them is no valid thread. */
export function sealThread(thread: string, version: number): string {
  const lines = thread.split("\n");
  const marks = [`${NOTE_COMMENT} ${NOTE} -->`, `${CHECKSUM_COMMENT} ${checksum(thread, version)} -->`];
  return lines.toSpliced(indexOfLabel(lines, TASK_LABEL), 0, ...marks).join("\n");
}

export function unsealThread(text: string): Parsed<Unsealed<string>> {
  const lines = text.split("\n");
  const body = lines.filter((line) => !line.startsWith(NOTE_COMMENT) && !line.startsWith(CHECKSUM_COMMENT)).join("\n");
  if (body === text) return { ok: true, value: { body, version: null } };
  return checked(body, body, lines[indexOfLabel(lines, CHECKSUM_COMMENT)]?.split(" ")[2]);
}

/** Names the save, so that files of different saves are never taken for a pair. */
function checksum(text: string, version: number): string {
  return `${version}-${digest(`${version}\n${text}`)}`;
}

function checked<Body>(body: Body, text: string, claimed: unknown): Parsed<Unsealed<Body>> {
  if (typeof claimed === "string") {
    const version = Number.parseInt(claimed, 10);
    if (claimed === checksum(text, version)) return { ok: true, value: { body, version } };
  }
  return faulty("bad-checksum", "fails its checksum (to edit it by hand, delete its _editing and _checksum lines)");
}
