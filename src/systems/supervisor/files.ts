// Where things are under the root, and how its JSON files are read and written. Nothing is cached, so an edit by hand
// counts at once, and after a failed write the disk is the only truth.
import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { readFileSync, readdirSync, renameSync, statSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { syncDirectory, targetOfTemporary, writeFilesDurably } from "../atomic-write";
import { Refusal, isMissing, log, messageOf } from "./errors";

export type Table<Value = unknown> = Readonly<Record<string, Value>>;

export interface Layout {
  root: string;
  masterConfig: string;
  queue: string;
  token: string;
  keys: string;
  state: string;
  coreState: string;
  run: string;
  extensions: string;
  agents: string;
}

export const layoutOf = (root: string): Layout => ({
  root,
  masterConfig: join(root, "core", "master_config.json"),
  queue: join(root, "core", "update_queue.json"),
  token: join(root, "core", "token"),
  keys: join(root, ".env"),
  state: join(root, "supervisor", "state.json"),
  coreState: join(root, "supervisor", "core_state.json"),
  run: join(root, "supervisor", "run"),
  extensions: join(root, "extensions"),
  agents: join(root, "agents"),
});

export const OWNER_ONLY = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** A tool file or an agent. Names that begin with "_" or "." are left for the modules that those import. */
export const MODULE_FILE = /^[^_.].*(?<!\.d)\.[cm]?[jt]s$/;

export const isTable = (value: unknown): value is Table =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Names come from users, and `__proto__` or `constructor` must find nothing inherited. */
export const own = <Value>(table: Table<Value>, name: string): Value | undefined =>
  Object.hasOwn(table, name) ? table[name] : undefined;

export const newToken = (): string => randomBytes(6).toString("hex");

export function parseTable(text: string): Table | string {
  try {
    const value: unknown = JSON.parse(text.replace(/^\uFEFF/, ""));
    return isTable(value) ? value : "it is not a JSON object";
  } catch (error) {
    return `it is not valid JSON (${messageOf(error)})`;
  }
}

export class DamagedFile extends Refusal {
  constructor(path: string, fault: string) {
    super(`${path} is damaged: ${fault}. Mend it, or restore it from a copy`, 500);
  }
}

/** What would not be the same once the file had been read and written back. */
function lossIn(bytes: Buffer, json: string): string | undefined {
  if (!isUtf8(bytes)) return "it is not UTF-8";
  if (!/\d{16}/.test(json)) return undefined;
  const tokens = json.match(/"[^"\\]*(?:\\.[^"\\]*)*"|[\d.]{16,}/g) ?? [];
  const long = tokens.find((token) => /^\d+$/.test(token) && !Number.isSafeInteger(Number(token)));
  return long && `the number ${long} is too long to be kept exactly, and needs quotes`;
}

/** Undefined if the file is missing. One that cannot be read is never taken for a missing or a damaged one. */
export function readTable(path: string, faultOf?: (table: Table) => string | undefined): Table | undefined {
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
  const text = bytes.toString();
  const table = parseTable(text);
  if (typeof table === "string") throw new DamagedFile(path, table);
  const fault = lossIn(bytes, text) ?? faultOf?.(table);
  if (fault) throw new DamagedFile(path, fault);
  return table;
}

/** For a file that the supervisor can do without: a damaged one is set aside, and counts as missing. */
export function readOrSetAside(path: string, faultOf: (table: Table) => string | undefined): Table | undefined {
  try {
    return readTable(path, faultOf);
  } catch (error) {
    if (!(error instanceof DamagedFile)) throw error;
    const aside = `${path}.damaged-${newToken()}`;
    renameSync(path, aside);
    syncDirectory(dirname(path));
    log(`${error.message}. It is set aside as ${aside}, and an empty one takes its place`);
    return undefined;
  }
}

/** A config may hold secrets, so a file that only its owner can read stays so. */
export function writeTable(path: string, table: object): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  writeFilesDurably([{ path, data: `${JSON.stringify(table, undefined, 2)}\n`, mode }]);
}

/** Clears up after writers of `names` that were killed, and makes durable whatever they left in place. */
export function settleFolder(folder: string, names: readonly string[]): void {
  removeTemporaries(folder, names);
  syncDirectory(folder);
}

export function removeTemporaries(folder: string, names: readonly string[]): void {
  for (const name of readdirSync(folder)) {
    if (names.includes(targetOfTemporary(name) ?? "")) unlinkSync(join(folder, name));
  }
}
