// The root's .env. A change reads, edits and replaces the file within one task, so overlapping requests cannot lose one.
// No message here holds a value, or a name that was refused, which may be a value in the wrong place.
import { isUtf8 } from "node:buffer";
import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import { writeFilesDurably } from "../../atomic-write";
import { Refusal, codeOf, isMissing, log, messageOf } from "../errors";
import { DamagedFile, OWNER_ONLY, removeTemporaries, settleFolder } from "../files";
import type { Layout, Table } from "../files";
import { parseEnv, withKey, withoutKey } from "./env-text";

const MAX_NAME_CHARACTERS = 256;
/** The keys go into each service's environment, and no process can be started with too large a one. */
const MAX_FILE_BYTES = 120 * 1024;

export function listKeys(layout: Layout): string[] {
  return Object.keys(parseEnv(readText(layout.keys))).sort();
}

export function putKey(layout: Layout, name: string, value: unknown): void {
  checkName(name);
  if (typeof value !== "string") throw new Refusal("value must be a string");
  if (value.includes("\0")) throw new Refusal("value holds a NUL character, which no environment can");
  if (!value.isWellFormed()) throw new Refusal("value holds half of a surrogate pair, which UTF-8 cannot");
  const before = readText(layout.keys);
  const after = withKey(before, name, value);
  if (Buffer.byteLength(after) > Math.max(MAX_FILE_BYTES, Buffer.byteLength(before)))
    throw new Refusal(`.env would be larger than ${MAX_FILE_BYTES} bytes. Keep large secrets in files`, 413);
  save(layout.keys, after);
}

/** Gives whether there was such a key. */
export function deleteKey(layout: Layout, name: string): boolean {
  checkName(name);
  const before = readText(layout.keys);
  const after = withoutKey(before, name);
  // Also when nothing changed: what was read may come from a write that failed before it was durable.
  save(layout.keys, after);
  return after !== before;
}

/** Those of .env. AGENT_API_KEY may also come from the supervisor's own environment, and is just as secret then. */
export function usableKeys(layout: Layout): Table<string> {
  const { AGENT_API_KEY } = process.env;
  return { ...(AGENT_API_KEY && { AGENT_API_KEY }), ...storedKeys(layout) };
}

/** A .env that can never be read is logged and counts as empty, so that it keeps no service down. */
function storedKeys(layout: Layout): Table<string> {
  try {
    const text = readText(layout.keys);
    if (text.includes("\0")) throw new DamagedFile(layout.keys, "it holds a NUL character");
    return text === "" ? {} : parseEnv(text);
  } catch (error) {
    if (!(error instanceof Refusal) && codeOf(error) !== "EACCES") throw error;
    log(`going on without the keys in .env: ${messageOf(error)}`);
    return {};
  }
}

/** For a service, a tool, git or npm. The key of the agents' model is the one that none of them has a use for. */
export function environmentWith(keys: Table<string> = {}): NodeJS.ProcessEnv {
  const { AGENT_API_KEY, ...others } = { ...process.env, ...keys };
  return others;
}

/** At a start. It syncs the root, and so the folders that have just been made in it. */
export function settleKeys({ root, keys }: Layout): void {
  settleFolder(root, [basename(keys)]);
}

function checkName(name: string): void {
  if (!/^[\w.-]+$/.test(name) || name.length > MAX_NAME_CHARACTERS)
    throw new Refusal(`the name of a key must be 1 to ${MAX_NAME_CHARACTERS} letters, digits, "_", "." or "-"`);
  if (name === "__proto__") throw new Refusal("dotenv's parser drops a key named __proto__");
}

function readText(path: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (isMissing(error)) return "";
    throw codeOf(error) === "EISDIR" || codeOf(error) === "ELOOP" ? new DamagedFile(path, "it is not a file") : error;
  }
  if (!isUtf8(bytes)) throw new DamagedFile(path, "it is not UTF-8");
  return bytes.toString();
}

function save(link: string, text: string): void {
  const path = targetOf(link);
  // What a killed writer left may hold a value that is now being removed.
  removeTemporaries(dirname(path), [basename(path)]);
  writeFilesDurably([{ path, data: text, mode: OWNER_ONLY }]);
}

/** A .env that is a symbolic link stays one. */
function targetOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (isMissing(error)) return path;
    throw error;
  }
}
