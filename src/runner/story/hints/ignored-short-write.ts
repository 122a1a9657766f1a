import type { Pattern, TrackedFile } from "./pattern";

/** A write took only some of its bytes, the rest was never tried, and the program went on to use the file. */
export const ignoredShortWrite: Pattern = (show) => {
  const owed = new Map<TrackedFile, { pid: number; rest: Buffer; hint: string }>();
  return (event) => {
    if (event.kind === "stepEnded") {
      const own = [...owed].filter(([, { pid }]) => pid === event.pid);
      for (const [file] of own) owed.delete(file);
      return event.acknowledged ? own.at(-1)?.[1].hint : undefined;
    }
    if (event.kind === "powerLost") owed.clear();
    if (!("file" in event)) return undefined;
    const debt = owed.get(event.file);
    if (event.kind === "renamed") return debt?.hint;
    // Starting afresh, or taking the piece away, is a way of dealing with it.
    if (event.kind === "removed" || event.kind === "truncated") owed.delete(event.file);
    if (event.kind !== "wrote") return undefined;
    const { data, count, file, pid, at } = event;
    if (debt && Buffer.from(data.buffer, data.byteOffset, data.length).includes(debt.rest)) owed.delete(file);
    if (count === 0 || count === data.length) return undefined;
    const what = `only ${count} of ${data.length} B reached ${show(file.path)}${at}, and the rest was never tried`;
    const hint = `An ignored short write: ${what}. Loop on the count, or use writeFile.`;
    owed.set(file, { pid, rest: Buffer.from(data.subarray(count)), hint });
    return undefined;
  };
};
