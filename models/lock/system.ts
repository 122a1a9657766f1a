// The real lock, with its refusals turned into results so that the model judges them too.
import { closeSync, fsyncSync, futimesSync, linkSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { syncDirectory } from "../../src/systems/atomic-write/folders";
import { LockError, SessionLock, type Owner } from "../../src/systems/lock";

export interface System {
  dir: string;
  lock: SessionLock;
}

/** `by` and `from` are the index of a process, or null for another program or nobody. */
export type Acquired =
  | { token: number; ground: string; from: number | null }
  | { blockedBy: number | null }
  | "blocked by a pid that is not running";

export type View = "free" | "foreign" | { process: number; token: number };

/** An owner may die just after it has been found alive, so one refusal in the name of a free pid proves nothing. */
const MAX_ASKS = 4;

const stranger = { name: "stranger", pid: 4_000_000, host: "simulated", started: null, id: "x", token: 1 };
/** Lock files whose owner cannot be shown to be dead. The first is what a crash between create and write leaves. */
export const FOREIGN_LOCKS = {
  empty: "",
  cutOff: '{"name":"stranger","pid":4',
  null: "null",
  otherHost: JSON.stringify({ ...stranger, host: "elsewhere" }),
  noId: JSON.stringify({ ...stranger, id: undefined }),
  groupPid: JSON.stringify({ ...stranger, pid: -7 }),
  hugePid: JSON.stringify({ ...stranger, pid: 2 ** 31 }),
  zeroToken: JSON.stringify({ ...stranger, token: 0 }),
};

export function open({ dir, process }: { dir: string; process: number }): System {
  const folder = join(dir, "memory");
  return { dir: folder, lock: SessionLock.open(folder, { name: `P${process}` }) };
}

export function acquire({ lock }: System): Acquired {
  for (let asks = 0; asks < MAX_ASKS; asks++) {
    try {
      const { token, takeover } = lock.acquire();
      return { token, ground: takeover?.reason ?? "available", from: indexOf(takeover?.from) };
    } catch (error) {
      if (!(error instanceof LockError) || error.code !== "ELOCKED") throw error;
      const { owner } = error;
      if (owner?.host !== hostname() || isRunning(owner.pid)) return { blockedBy: indexOf(owner) };
    }
  }
  return "blocked by a pid that is not running";
}

export function unlessLost<Result>(call: () => Result): Result | "lost" {
  return orElse("ELOST", "lost" as const, call);
}

/** As another program would, which creates the file exclusively and takes no turns. False if there is one already. */
export function leaveForeignLock({ dir }: System, text: string, ageMs: number): boolean {
  const draft = join(dir, `draft-${Math.random()}`);
  const descriptor = openSync(draft, "wx");
  try {
    writeFileSync(descriptor, text);
    const date = new Date(Date.now() - ageMs);
    futimesSync(descriptor, date, date);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  return orElse("EEXIST", false, () => {
    linkSync(draft, join(dir, "session.lock"));
    syncDirectory(dir);
    return true;
  });
}

/** What `session.lock` says, read without the lock's help. */
export function view({ dir }: System): View {
  const text = orElse("ENOENT", null, () => readFileSync(join(dir, "session.lock"), "utf8"));
  if (text === null) return "free";
  const [, process, token] = /^{"name":"P(\d)".*"token":(\d+)}\n$/.exec(text) ?? [];
  return process === undefined ? "foreign" : { process: Number(process), token: Number(token) };
}

function indexOf(owner: Owner | null | undefined): number | null {
  return owner?.name.startsWith("P") ? Number(owner.name.slice(1)) : null;
}

function isRunning(pid: number): boolean {
  return orElse("ESRCH", false, () => process.kill(pid, 0));
}

function orElse<Result, Fallback>(code: string, fallback: Fallback, call: () => Result): Result | Fallback {
  try {
    return call();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === code) return fallback;
    throw error;
  }
}
