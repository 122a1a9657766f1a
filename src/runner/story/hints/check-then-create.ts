import { O_APPEND, O_CREAT, O_EXCL } from "../../../sim/disk/linux";
import type { Pattern } from "./pattern";

/**
 * A process found a file missing and then created it, though another had done so in between. A rename onto it does not
 * count: that is also how the first of two unlocked updates looks, and its cure is a lock.
 */
export const checkThenCreate: Pattern = (show) => {
  /** For each process, the paths that it has found missing in its current step, and where it looked. */
  const beliefs = new Map<number, Map<string, string>>();
  return (event) => {
    if (event.kind === "missed")
      beliefs.set(event.pid, (beliefs.get(event.pid) ?? new Map<string, string>()).set(event.path, event.at));
    if (event.kind === "stepEnded") beliefs.delete(event.pid);
    if (event.kind === "powerLost") beliefs.clear();
    if (event.kind === "found") beliefs.get(event.pid)?.delete(event.path);
    if (event.kind !== "opened" && event.kind !== "renamed" && event.kind !== "linked") return undefined;
    const checkedAt = beliefs.get(event.pid)?.get(event.file.path);
    beliefs.get(event.pid)?.delete(event.file.path);
    if (checkedAt === undefined || event.kind !== "opened" || event.created) return undefined;
    if ((event.flags & (O_CREAT | O_EXCL | O_APPEND)) !== O_CREAT) return undefined;
    const what = `${show(event.file.path)} was missing${checkedAt}, but another process made it before the open${event.at}`;
    return `Check, then create: ${what}. Create it with the "wx" flag, and handle EEXIST.`;
  };
};
