// A store's folder as a person sees it, for the cases: files to write and read, and a log.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MemoryStore, verifyMemoryStore } from "../../src/systems/memory-store";
import { writeAll, type Case } from "../cases";

export const STATE = { version: 7, last_updated: "then", current_task: null, status: "idle", current_step: null };
export const TASKS = {
  bot_current: [],
  bot_queue: [{ id: "T1", title: "One", status: "pending" }],
  human: [],
  done_today: [],
};
export const THREAD = "## Current Task: none\n";
export const CHECKPOINT = "checkpoints/checkpoint-7.json";
export const NOTE = "To edit this file by hand, delete this line and the _checksum line.";

/** As docs/systems/memory-store.md describes it. */
const checksum = (text: string, version: number): string =>
  `${version}-${createHash("sha256").update(`${version}\n${text}`).digest("hex").slice(0, 16)}`;

export const sealed = (body: object, version = 7): string =>
  `${JSON.stringify({ _editing: NOTE, _checksum: checksum(JSON.stringify(body), version), ...body }, null, 2)}\n`;

/** The six files of a save, written without the store's help. */
export function save(version = 7): Record<string, string> {
  const documents = { state: { ...STATE, version }, tasks: TASKS, thread: THREAD };
  const [state, tasks] = [sealed(documents.state, version), sealed(TASKS, version)];
  return {
    [`checkpoints/checkpoint-${version}.json`]: sealed({ format: 1, ...documents }, version),
    "state.json": state,
    "tasks.json": tasks,
    "active-thread.md": `<!-- _editing: ${NOTE} -->\n<!-- _checksum: ${checksum(THREAD, version)} -->\n${THREAD}`,
    "state.json.backup": state,
    "tasks.json.backup": tasks,
  };
}

export class Desk {
  readonly log: string[] = [];

  constructor(readonly dir: string) {}

  open(): MemoryStore {
    const hear = (level: string) => (message: string) => void this.log.push(`${level}: ${message}`);
    return MemoryStore.open(this.dir, { logger: { warn: hear("warn"), error: hear("error") } });
  }

  /** Null removes a file, and a name that ends with a slash makes a folder. */
  write(files: Record<string, string | null>): void {
    writeAll(this.dir, files);
  }

  read(name: string): string {
    return readFileSync(join(this.dir, name), "utf8");
  }

  list(folder = ""): string[] {
    return readdirSync(join(this.dir, folder)).sort();
  }

  problems(): string[] {
    return Object.values(verifyMemoryStore(this.dir).problems).flat();
  }
}

/** A case that starts from these files. Digests in the names of files that are set aside are written as "#". */
export function given(files: () => Record<string, string | null>, run: (desk: Desk) => unknown, gives: unknown): Case {
  return {
    run(dir) {
      const desk = new Desk(dir);
      const present = Object.entries(files()).filter(([, text]) => text !== null);
      if (present.some(([name]) => name.startsWith("checkpoints/"))) desk.write({ "checkpoints/": "" });
      desk.write(Object.fromEntries(present));
      return JSON.parse(JSON.stringify(run(desk)).replace(/\.[0-9a-f]{16}\b/g, ".#"));
    },
    gives,
  };
}
