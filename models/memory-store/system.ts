// The real store, and what can be seen of it from outside: its answers, its log and its folder.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ModelSpec } from "powercut";
import { MemoryStore, verifyMemoryStore, type Memory } from "../../src/systems/memory-store";
import type { Documents, Expected, View } from "./expected";

export type Define = Parameters<ModelSpec<Expected, System, View>["commands"]>[0];
export type Commands = ReturnType<ModelSpec<Expected, System, View>["commands"]>;

export class System {
  readonly violations: string[] = [];
  /** The errors logged by the latest opening. */
  errorsAtOpen: string[] = [];
  private opened: MemoryStore | undefined;

  constructor(readonly dir: string) {}

  get store(): MemoryStore {
    return (this.opened ??= this.open());
  }

  /** The next use of `store` opens the folder again. */
  close(): void {
    this.opened = undefined;
  }

  /** The file with the store's marks deleted, as the note in it tells people to. */
  textOf(name: string): string {
    return readFileSync(join(this.dir, name), "utf8").replace(/^( {2}"|<!-- )_(editing|checksum)\b.*\n/gm, "");
  }

  isSetAside(bytes: Buffer): boolean {
    const folder = join(this.dir, "set-aside");
    return (
      unlessMissing(() => readdirSync(folder))?.some((name) => readFileSync(join(folder, name)).equals(bytes)) ?? false
    );
  }

  private open(): MemoryStore {
    this.errorsAtOpen = [];
    const error = (message: string): void => {
      if (!this.opened) this.errorsAtOpen.push(message);
      // Files are damaged only while the store is closed, so it has done this itself.
      else if (/Set aside|rolled back/.test(message)) this.violations.push(`found while open: ${message}`);
    };
    return MemoryStore.open(this.dir, { logger: { error, warn: () => {} } });
  }
}

/** Opens the store, and watches how it treats the one file that may have been damaged. */
export function open({ dir }: { dir: string }): System {
  const system = new System(join(dir, "memory"));
  const broken = ["state.json", "tasks.json"].flatMap((name) => {
    const bytes = unlessMissing(() => readFileSync(join(system.dir, name)));
    return bytes && !isJson(bytes) ? [{ name, bytes }] : [];
  });
  const damaged = system.store.recovery.damaged.filter(({ setAsideAs }) => setAsideAs !== null).map(({ file }) => file);
  if (damaged.length > 1) system.violations.push(`more than one file was damaged: ${damaged.join(", ")}`);
  for (const { name, bytes } of broken) {
    if (!damaged.includes(name)) system.violations.push(`the damage to ${name} was not reported`);
    if (!system.isSetAside(bytes)) system.violations.push(`the damaged ${name} was not set aside`);
  }
  return system;
}

const timeless = ({ state: { last_updated, ...state }, tasks, thread }: Memory): Documents => ({
  state,
  tasks,
  thread,
});

export const read = ({ store }: System): Documents => timeless(store.read());

export function view(system: System): View {
  const memory = system.store.read();
  const onDisk = {
    state: JSON.parse(system.textOf("state.json")),
    tasks: JSON.parse(system.textOf("tasks.json")),
    thread: system.textOf("active-thread.md"),
  };
  const violations = [...system.violations, ...verifyMemoryStore(system.dir).problems.checkpointIntegrity];
  if (!isDeepStrictEqual(onDisk, memory)) violations.push("the files differ from what read() returns");
  return { ...timeless(memory), violations };
}

function isJson(bytes: Buffer): boolean {
  try {
    JSON.parse(bytes.toString().replace(/^\uFEFF/, ""));
    return true;
  } catch {
    return false;
  }
}

function unlessMissing<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
