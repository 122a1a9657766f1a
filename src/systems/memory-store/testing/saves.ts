// The store's files as docs/systems/memory-store.md describes them, written without the store's help.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { verifyMemoryStore } from "..";
import { STATE, storeFolder, TASKS } from "./folder";

export const THREAD = "## Current Task: none\n";
export const NOTE = "To edit this file by hand, delete this line and the _checksum line.";
export const checkpoint = (version: number) => `checkpoints/checkpoint-${version}.json`;

const checksum = (text: string, version: number) =>
  `${version}-${createHash("sha256").update(`${version}\n${text}`).digest("hex").slice(0, 16)}`;

export const withChecksum = (body: object, version = 7) =>
  `${JSON.stringify({ _editing: NOTE, _checksum: checksum(JSON.stringify(body), version), ...body }, null, 2)}\n`;

/** The six files of one save. */
export function save(version = 7): Record<string, string> {
  const documents = { state: { ...STATE, version }, tasks: TASKS, thread: THREAD };
  const [state, tasks] = [withChecksum(documents.state, version), withChecksum(TASKS, version)];
  return {
    [checkpoint(version)]: withChecksum({ format: 1, ...documents }, version),
    "state.json": state,
    "tasks.json": tasks,
    "active-thread.md": `<!-- _editing: ${NOTE} -->\n<!-- _checksum: ${checksum(THREAD, version)} -->\n${THREAD}`,
    "state.json.backup": state,
    "tasks.json.backup": tasks,
  };
}

/** A store's folder with these files, of which those that are undefined are left out. */
export function folderWith(files: Record<string, string | object | undefined>) {
  const folder = storeFolder();
  for (const [name, contents] of Object.entries(files)) {
    if (contents === undefined) continue;
    fs.mkdirSync(path.dirname(folder.at(name)), { recursive: true });
    folder.write(name, contents);
  }
  return {
    ...folder,
    problems: () => Object.values(verifyMemoryStore(folder.dir).problems).flat(),
    /** Without the digests that end the names in set-aside/. */
    list: (name = "") =>
      fs
        .readdirSync(folder.at(name))
        .map((each) => each.replace(/\.[0-9a-f]{16}$/, ""))
        .sort(),
  };
}

/** Matches a list of messages, of which each has its part in it. */
export const naming = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));
