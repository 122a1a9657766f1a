// One writing command at a time in a project. Two at once would each post a job.
import { LockError, SessionLock } from "../lock";
import { LoopError } from "./errors";

/** A dead owner's lock is free at once. The lease is for one whose death cannot be seen, as when its pid is reused. */
const LEASE_MINUTES = 5;
const MINUTE_MS = 60_000;

/** `work` calls `confirm` before each write. That throws if this process stood still for so long that it lost the lock. */
export async function holdingLock<Result>(
  folder: string,
  work: (confirm: () => void) => Promise<Result>,
): Promise<Result> {
  const lock = SessionLock.open(folder, { name: "tuning-loop", leaseMs: LEASE_MINUTES * MINUTE_MS });
  try {
    lock.acquire();
  } catch (error) {
    if (!(error instanceof LockError) || error.code !== "ELOCKED") throw error;
    throw new LoopError("ELOCKED", `Another command is running in this project: ${error.message}`);
  }
  const refresher = setInterval(() => {
    try {
      lock.refresh();
    } catch {
      // The next turn tries again, and `confirm` notices if that is too late.
    }
  }, MINUTE_MS);
  try {
    return await work(() => {
      if (!lock.isHeld()) throw new LoopError("ELOCKED", "Another command has taken this project over. See status.");
    });
  } finally {
    clearInterval(refresher);
    releaseUnlessLost(lock);
  }
}

function releaseUnlessLost(lock: SessionLock): void {
  try {
    lock.release();
  } catch (error) {
    if (!(error instanceof LockError) || error.code !== "ELOST") throw error;
  }
}
