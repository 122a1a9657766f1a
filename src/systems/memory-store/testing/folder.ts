import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { MemoryStore } from "..";

const made: string[] = [];
afterEach(() => made.splice(0).forEach((dir) => fs.rmSync(dir, { recursive: true, force: true })));

export const STATE = { version: 7, last_updated: "today", current_task: null, status: "idle", current_step: null };
export const TASK = { id: "T004", title: "Write the report", status: "pending" };
export const TASKS = { bot_current: [], bot_queue: [TASK], human: [], done_today: [] };

/** A real temporary folder for a store, holding `files`, and the log of every store opened on it. */
export function storeFolder(files: Record<string, string | object> = {}) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "memory store "));
  made.push(dir);
  const errors: string[] = [];
  const warnings: string[] = [];
  const logger = { error: (text: string) => errors.push(text), warn: (text: string) => warnings.push(text) };
  const at = (name: string) => path.join(dir, name);
  const read = (name: string) => fs.readFileSync(at(name), "utf8");
  const write = (name: string, contents: string | object) =>
    fs.writeFileSync(
      at(name),
      typeof contents === "string" || Buffer.isBuffer(contents) ? contents : JSON.stringify(contents),
    );
  for (const [name, contents] of Object.entries(files)) write(name, contents);
  return {
    dir,
    errors,
    warnings,
    at,
    read,
    write,
    open: () => MemoryStore.open(dir, { logger }),
    remove: (name: string) => fs.rmSync(at(name), { recursive: true }),
    /** Edits a file as its note says to. */
    edit: (name: string, from: string, to: string) =>
      write(
        name,
        read(name)
          .replace(/^.*_(editing|checksum)\b.*\n/gm, "")
          .replace(from, to),
      ),
    /** Every file, with its text. */
    contents: () =>
      Object.fromEntries(
        fs
          .readdirSync(dir, { recursive: true, encoding: "utf8" })
          .filter((name) => fs.statSync(at(name)).isFile())
          .map((name) => [name, read(name)]),
      ),
  };
}

/** A store at version 4, on step 2 of 5 of T004. */
export function busyStore() {
  const folder = storeFolder();
  const store = folder.open();
  store.addTask({ id: "T004", title: "Write the report" });
  store.startTask("T004", { totalSteps: 5, context: "Figures from the café" });
  store.setStep(2);
  return { ...folder, store, memory: store.read() };
}
