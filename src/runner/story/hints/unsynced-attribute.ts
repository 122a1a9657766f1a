import type { Pattern, TrackedFile } from "./pattern";

const CALLS = { mode: "chmod", time: "utimes" } as const;

/** A power loss undid a change of mode or times. */
export const unsyncedAttribute: Pattern = (show) => {
  /** Where each file was last given a mode, and times. */
  const places = { mode: new Map<TrackedFile, string>(), time: new Map<TrackedFile, string>() };
  return (event) => {
    if (event.kind === "attributeSet") places[event.of].set(event.file, event.at);
    if (event.kind !== "powerLost") return undefined;
    for (const { of, file } of event.losses) {
      if (!file || (of !== "mode" && of !== "time") || !places[of].has(file)) continue;
      const what = `the power loss undid the ${CALLS[of]} of ${show(file.path)}${places[of].get(file)}`;
      return `No fsync after ${CALLS[of]}: ${what}. Sync the file itself afterwards, with fsync and not fdatasync.`;
    }
    return undefined;
  };
};
