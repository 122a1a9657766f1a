import type { Event, Pattern } from "./pattern";

type Refusal = Extract<Event, { kind: "renameHeld" }>;

/** Windows refused a rename because a file was open, and the code gave up or wrote the target in place. */
export const renameWithoutRetry: Pattern = (show) => {
  const refusals = new Map<number, Refusal & { retried: boolean }>();
  return (event) => {
    if (!("pid" in event)) return undefined;
    const refused = refusals.get(event.pid);
    if (event.kind === "renameHeld") refusals.set(event.pid, { ...event, retried: refused?.from === event.from });
    if (event.kind === "renamed" && event.from === refused?.from) refusals.delete(event.pid);
    const writesInPlace = (event.kind === "wrote" || event.kind === "writeStopped") && event.file.path === refused?.to;
    if (!refused || !(writesInPlace || event.kind === "stepEnded")) return undefined;
    refusals.delete(event.pid);
    if (refused.retried) return undefined;
    const what = `the rename of ${show(refused.from)} to ${show(refused.to)}${refused.at} gave ${refused.code}`;
    return refused.byItself
      ? `Rename of what is still open: ${what}, since Windows replaces no open file and moves no folder that holds one. Close it first.`
      : `Rename with no retry: ${what}, as it does on Windows while another process has the file open. Try again for a few seconds after EPERM or EBUSY.`;
  };
};
