// Who holds a lock, and whether it still runs.
import { readFileSync } from "node:fs";
import { hostname } from "node:os";

/** The contents of `session.lock`. */
export interface Owner {
  name: string;
  pid: number;
  host: string;
  /** When the process started, in terms that no later process repeats. Null where the system does not say. */
  started: string | null;
  /** Random, and all that ownership goes by: threads share a pid, and a new process can inherit one. */
  id: string;
  token: number;
}

const MAX_PID = 2 ** 31 - 1;
/** In /proc/PID/stat, counted from the field after the command's name. */
const START_TIME_FIELD = 19;

/** Null if the text names no owner, as when another program wrote it. */
export function parseOwner(text: string): Owner | null {
  try {
    const { name, pid, host, started = null, id, token } = JSON.parse(text.trim()) as Owner;
    // To `kill`, a pid of 0 or less means a whole group of processes.
    const valid =
      [name, host, id, started ?? ""].every((field) => typeof field === "string") &&
      [pid, token].every((field) => Number.isSafeInteger(field) && field > 0) &&
      pid <= MAX_PID;
    return valid ? { name, pid, host, started, id, token } : null;
  } catch {
    return null;
  }
}

export function describeOwner(owner: Owner | null): string {
  return owner ? `${owner.name} (pid ${owner.pid} on ${owner.host})` : "an unnamed owner";
}

/** True only if that is certain. In doubt the owner counts as alive, and its lease decides. */
export function isDead({ pid, host, started }: Owner): boolean {
  if (host !== hostname()) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return true;
  }
  return started !== null && (startOf(pid) ?? started) !== started;
}

/** Linux's id of this boot, and the tick of it at which the process started. */
export function startOf(pid: number): string | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const tick = stat.slice(stat.lastIndexOf(")") + 2).split(" ")[START_TIME_FIELD];
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()}/${tick}`;
  } catch {
    return null;
  }
}
