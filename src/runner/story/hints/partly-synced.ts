import type { Pattern, TrackedFile } from "./pattern";

/** A write through `O_DSYNC` or `O_SYNC` followed ordinary ones to the same file, and a power loss took data from it. */
export const partlySynced: Pattern = (show) => {
  /** Where each file's latest ordinary write was made, until the file is synced. */
  const unsynced = new Map<TrackedFile, string>();
  const hints = new Map<TrackedFile | undefined, string>();
  return (event) => {
    if (event.kind === "wrote" && event.count > 0) {
      const earlier = unsynced.get(event.file);
      if (!event.durable) unsynced.set(event.file, event.at);
      else if (earlier !== undefined) {
        const what = `the write to ${show(event.file.path)}${event.at} does not cover the earlier one${earlier}`;
        hints.set(event.file, `O_SYNC and O_DSYNC sync only their own bytes: ${what}. Sync the file in between.`);
      }
    }
    if (event.kind === "synced") {
      unsynced.delete(event.file);
      hints.delete(event.file);
    }
    if (event.kind !== "powerLost") return undefined;
    const lost = event.losses.find(({ of, file }) => of === "data" && hints.has(file));
    const hint = lost && hints.get(lost.file);
    unsynced.clear();
    hints.clear();
    return hint;
  };
};
