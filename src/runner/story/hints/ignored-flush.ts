import type { IgnoredFlush } from "../../../types/syscall";
import type { Pattern, TrackedFile } from "./pattern";

const ADVICE: Record<IgnoredFlush, string> = {
  utf8: 'Node makes no fsync when a sync call has a string and encoding "utf8". Leave encoding out, or pass a Buffer.',
  handle: "Node makes no fsync when it writes to a FileHandle. Call handle.sync() afterwards.",
};

/** A file was written with `flush: true` in a way in which Node ignores it, and a power loss took its data. */
export const ignoredFlush: Pattern = (show) => {
  const hints = new Map<TrackedFile | undefined, string>();
  return (event) => {
    if (event.kind === "wrote" && event.ignoredFlush && !event.durable) {
      const what = `${show(event.file.path)} was written with flush: true${event.at}`;
      hints.set(event.file, `An ignored flush: ${what}, but ${ADVICE[event.ignoredFlush]}`);
    }
    if (event.kind === "synced") hints.delete(event.file);
    if (event.kind !== "powerLost") return undefined;
    const lost = event.losses.find(({ of, file }) => of === "data" && hints.has(file));
    const hint = lost && hints.get(lost.file);
    hints.clear();
    return hint;
  };
};
