import path from "node:path";
import type { Event, Pattern, TrackedFile } from "./pattern";

interface Change {
  file: TrackedFile;
  /** For a rename, the old name and then the new. */
  paths: string[];
  what: string;
  /** What to do, where the program made a sync that does not cover it. */
  advice?: string;
  /** A step returned after it, or a later change outlived it. */
  reliedOn: boolean;
}

function changeIn(event: Event, show: (path: string) => string): Omit<Change, "reliedOn"> | undefined {
  if (!("file" in event)) return undefined;
  const { file, at } = event;
  if (event.kind === "renamed")
    return { file, paths: [event.from, file.path], what: `the rename to ${show(file.path)}${at}` };
  if (event.kind === "removed") return { file, paths: [file.path], what: `the removal of ${show(file.path)}${at}` };
  const created = event.kind === "linked" || (event.kind === "opened" && event.created);
  return created ? { file, paths: [file.path], what: `the creation of ${show(file.path)}${at}` } : undefined;
}

/** A power loss undid a change to a folder that was never synced, after the program had gone on as if it were safe. */
export const unsyncedFolder: Pattern = (show) => {
  /** The latest change to each path, oldest first, until its folder is synced. */
  const pending = new Map<string, Change>();
  let unacknowledged: Change[] = [];
  return (event) => {
    const made = changeIn(event, show);
    if (made) {
      const change = { ...made, reliedOn: false };
      unacknowledged.push(change);
      for (const name of change.paths) pending.delete(name);
      for (const name of change.paths) pending.set(name, change);
    }
    if (event.kind === "synced") {
      for (const [name, change] of pending) {
        const folder = path.posix.dirname(change.paths.at(-1) ?? name);
        if (folder === event.file.path) pending.delete(name);
        else if (path.posix.dirname(name) === event.file.path)
          change.advice = `Only the folder that it left was synced: sync ${show(folder)}, which holds the new name.`;
        else if (change.file === event.file && event.call === "fdatasync" && change.paths.length > 1)
          change.advice ??= "An fdatasync of the file does not cover a rename: open its folder and sync that.";
      }
    }
    if (event.kind === "stepEnded" && event.acknowledged) {
      for (const change of unacknowledged) change.reliedOn = true;
      unacknowledged = [];
    }
    if (event.kind !== "powerLost") return undefined;
    const lost = new Set(event.losses.filter(({ of }) => of === "name").map((loss) => loss.path));
    const entries = [...pending];
    pending.clear();
    const lastKept = entries.findLastIndex(([, { paths }]) => !paths.some((name) => lost.has(name)));
    const undone = entries.filter(([name, { reliedOn }], index) => lost.has(name) && (reliedOn || index < lastKept));
    // What was in a lost folder is lost with it, so the folder is the one to name.
    const [, change] = undone.findLast(([name]) => !lost.has(path.posix.dirname(name))) ?? [];
    const advice = change?.advice ?? "Open its folder and sync that too.";
    return change && `No directory fsync: the power loss undid ${change.what}. ${advice}`;
  };
};
