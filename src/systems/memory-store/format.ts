// The stored format: which files a save consists of, and how each is written and read. Later releases must open it.
import { describeFaults, faulty, MemoryStoreError, type Parsed } from "./faults";
import type { Memory } from "./memory";
import { MAX_NESTING_LEVELS, parseObject } from "./parse";
import { sealJson, sealThread, unsealJson, unsealThread, type Unsealed } from "./seal";
import { parseThread } from "./thread";
import { parseState, parseTasks } from "./validate";

export const STATE = "state.json";
export const TASKS = "tasks.json";
export const THREAD = "active-thread.md";
export const CHECKPOINTS = "checkpoints";
export const SET_ASIDE = "set-aside";

export const backupOf = (primary: string): string => `${primary}.backup`;

/** The files that people read and edit. */
export const PRIMARIES = [STATE, TASKS, THREAD];
export const BACKUPS = [backupOf(STATE), backupOf(TASKS)];

const FORMAT_VERSION = 1;

/** The documents that one file holds: one of the three or, in a checkpoint, all. */
export type Decoded = Parsed<Unsealed<Partial<Memory>>>;

export function checkpointName(version: number): string {
  return `${CHECKPOINTS}/checkpoint-${version}.json`;
}

/** Undefined for a name that is no checkpoint's. */
export function checkpointVersion(name: string): number | undefined {
  const version = Number(/^checkpoints\/checkpoint-([1-9]\d*)\.json$/.exec(name)?.[1]);
  return Number.isSafeInteger(version) ? version : undefined;
}

/** The text of every file of a save, by name. The checkpoint is first, because it commits the save. */
export function encode(memory: Memory): Map<string, string> {
  const { version } = memory.state;
  const state = sealJson(memory.state, version);
  const tasks = sealJson(memory.tasks, version);
  return new Map([
    [checkpointName(version), sealJson({ format: FORMAT_VERSION, ...memory }, version)],
    [STATE, state],
    [TASKS, tasks],
    [THREAD, sealThread(memory.thread, version)],
    [backupOf(STATE), state],
    [backupOf(TASKS), tasks],
  ]);
}

export function decode(name: string, contents: string | Uint8Array): Decoded {
  if (name.startsWith(STATE)) return decodeDocument("state", parseState(contents), unsealJson);
  if (name.startsWith(TASKS)) return decodeDocument("tasks", parseTasks(contents), unsealJson);
  if (name === THREAD) return decodeDocument("thread", parseThread(contents), unsealThread);
  return decodeCheckpoint(name, contents);
}

/** `memory` as it would be read back. Throws if it could not be, so that no save writes what no open accepts. */
export function storable({ state, tasks, thread }: Memory): Memory {
  const read = (name: string, contents: string | Uint8Array): Partial<Memory> => {
    const decoded = decode(name, contents);
    if (decoded.ok) return decoded.value.body;
    throw new MemoryStoreError("EINVALID", `Nothing was saved: the new ${describeFaults(name, decoded.faults)}.`);
  };
  if (typeof thread !== "string") throw new MemoryStoreError("EINVALID", "Nothing was saved: thread must be a string.");
  return {
    ...read(STATE, JSON.stringify(state)),
    ...read(TASKS, JSON.stringify(tasks)),
    // Through bytes, because UTF-8 cannot hold every string.
    ...read(THREAD, Buffer.from(thread)),
  } as Memory;
}

function decodeDocument<Body>(
  document: keyof Memory,
  parsed: Parsed<Body>,
  unseal: (body: Body) => Parsed<Unsealed<Body>>,
): Decoded {
  const unsealed = parsed.ok ? unseal(parsed.value) : parsed;
  if (!unsealed.ok) return unsealed;
  return { ok: true, value: { version: unsealed.value.version, body: { [document]: unsealed.value.body } } };
}

function decodeCheckpoint(name: string, contents: string | Uint8Array): Decoded {
  const parsed = parseObject(contents, MAX_NESTING_LEVELS + 1);
  const unsealed = parsed.ok ? unsealJson(parsed.value) : parsed;
  if (!unsealed.ok) return unsealed;
  const { version, body } = unsealed.value;
  if (version !== checkpointVersion(name))
    return faulty("bad-checksum", "lacks the checksum of the save that it names");
  const { format, state, tasks, thread } = body;
  if (format !== FORMAT_VERSION) {
    const cause = `${name} is in format ${format}, and this release reads format ${FORMAT_VERSION}`;
    throw new MemoryStoreError("ENEWERFORMAT", `${cause}. Open the folder with a newer release.`);
  }
  return { ok: true, value: { version, body: { state, tasks, thread } as Memory } };
}
