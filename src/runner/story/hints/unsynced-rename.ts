import type { Pattern, TrackedFile } from "./pattern";

/** A file was renamed with data that no fsync had covered, and a power loss kept the name but not the data. */
export const unsyncedRename: Pattern = (show) => {
  const unsynced = new Set<TrackedFile>();
  const hints = new Map<TrackedFile | undefined, string>();
  return (event) => {
    if (event.kind === "wrote" && event.count > 0 && !event.durable) unsynced.add(event.file);
    if (event.kind === "synced") {
      unsynced.delete(event.file);
      hints.delete(event.file);
    }
    if (event.kind === "renamed" && unsynced.has(event.file)) {
      const rename = `${show(event.from)} became ${show(event.file.path)}${event.at}`;
      hints.set(event.file, `No fsync before rename: ${rename} with its data not on disk. Sync the file first.`);
    }
    if (event.kind !== "powerLost") return undefined;
    const hint = event.losses.map(({ of, file }) => of === "data" && hints.get(file)).find(Boolean);
    unsynced.clear();
    hints.clear();
    return hint || undefined;
  };
};
