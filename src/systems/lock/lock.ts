import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { makeDirectoryDurably } from "../atomic-write/folders";
import { LockError } from "./errors";
import { LOCK, readHolding, readLastToken, TOKEN, type Holding } from "./files";
import { describeOwner, isDead, startOf, type Owner } from "./owner";
import { inTurn } from "./turn";

export interface LockOptions {
  /** What others are told of this contender. Default: "agent". */
  name?: string;
  /** How long an unrefreshed lock is respected. Give all contenders the same. Default: 30 minutes. */
  leaseMs?: number;
}

export interface Takeover {
  reason: "dead" | "expired";
  from: Owner | null;
  message: string;
}

export interface Grant {
  /** Higher than that of every earlier grant in this folder. */
  token: number;
  /** Null unless the lock was taken from another. */
  takeover: Takeover | null;
}

const MINUTE_MS = 60_000;
const DEFAULT_LEASE_MS = 30 * MINUTE_MS;

/**
 * One contender for a folder's `session.lock`. No call waits for the holder. A call that throws an error of the file
 * system may have taken effect or not, and is safe to repeat.
 *
 * @example
 * const lock = SessionLock.open("memory", { name: "planner" });
 * lock.withLock(({ token }) => save(token));
 */
export class SessionLock {
  private readonly path: string;
  private working = false;

  private constructor(
    private readonly dir: string,
    private readonly self: Omit<Owner, "token">,
    private readonly leaseMs: number,
  ) {
    this.path = join(dir, LOCK);
  }

  /** Creates the folder if need be. It does not take the lock. */
  static open(dir: string, { name = "agent", leaseMs = DEFAULT_LEASE_MS }: LockOptions = {}): SessionLock {
    if (typeof name !== "string") throw new LockError("EINVALID", `name must be a string, not ${typeof name}.`);
    if (typeof leaseMs !== "number" || !(leaseMs > 0)) {
      throw new LockError("EINVALID", `leaseMs must be a number of milliseconds above 0, not ${String(leaseMs)}.`);
    }
    makeDirectoryDurably(dir);
    const self = { name, pid: process.pid, host: hostname(), started: startOf(process.pid), id: randomUUID() };
    return new SessionLock(resolve(dir), self, leaseMs);
  }

  /** Takes the lock if it is free, abandoned or this contender's already. Otherwise throws `ELOCKED`. */
  acquire(): Grant {
    return inTurn(
      this.dir,
      () => this.requireAvailable(),
      (turn, { holding, takeover }) => {
        // The token is durable before anyone can see it, so no crash makes it come twice.
        const token = Math.max(readLastToken(this.dir), holding?.owner?.token ?? 0) + 1;
        turn.replace(TOKEN, `${token}\n`);
        if (holding) turn.replace(LOCK, this.record(token));
        else turn.create(LOCK, this.record(token));
        return { token, takeover };
      },
    );
  }

  /** Starts the lease again, even one that has run out, and returns its token. Throws `ELOST` if it is not the holder. */
  refresh(): number {
    return inTurn(
      this.dir,
      () => this.requireOwn(),
      (turn, { token }) => {
        turn.replace(LOCK, this.record(token));
        return token;
      },
    );
  }

  /** Frees the lock. Throws `ELOST` if it is not the holder: its work may then have overlapped another's. */
  release(): void {
    inTurn(
      this.dir,
      () => this.requireOwn(),
      (turn) => turn.remove(LOCK),
    );
  }

  /** Whether the lock was this contender's at a moment during the call. */
  isHeld(): boolean {
    return this.isOwn(readHolding(this.dir)?.owner);
  }

  /** Acquires, calls `work`, which must be synchronous, and releases. */
  withLock<Result>(work: (grant: Grant) => Result): Result {
    if (this.working) throw new LockError("EINVALID", "withLock cannot be nested: the inner call would free the lock.");
    let result: Result;
    try {
      this.working = true;
      result = work(this.acquire());
    } catch (error) {
      try {
        // Also if acquire threw, which an I/O error can make it do after it has taken the lock.
        this.release();
      } catch {
        // The caller needs the first error, not this one.
      }
      throw error;
    } finally {
      this.working = false;
    }
    this.release();
    if (!(result instanceof Promise)) return result;
    throw new LockError("EINVALID", "withLock does not wait for a promise. Call acquire and release around the await.");
  }

  private record(token: number): string {
    return `${JSON.stringify({ ...this.self, token })}\n`;
  }

  private isOwn(owner: Owner | null | undefined): boolean {
    return owner?.id === this.self.id;
  }

  private requireOwn(): Owner {
    const holding = readHolding(this.dir);
    if (holding?.owner && this.isOwn(holding.owner)) return holding.owner;
    const state = holding ? `it is held by ${describeOwner(holding.owner)}` : "it is free";
    const message = `${this.self.name} does not hold ${this.path}: ${state}. Acquire it before going on.`;
    throw new LockError("ELOST", message, holding?.owner);
  }

  private requireAvailable(): { holding: Holding | null; takeover: Takeover | null } {
    const holding = readHolding(this.dir);
    return { holding, takeover: holding && !this.isOwn(holding.owner) ? this.requireAbandoned(holding) : null };
  }

  private requireAbandoned({ owner, ageMs }: Holding): Takeover {
    const who = describeOwner(owner);
    const takeover = (reason: Takeover["reason"], why: string): Takeover => ({
      reason,
      from: owner,
      message: `Took over ${this.path} from ${who}: ${why}.`,
    });
    if (owner && isDead(owner)) return takeover("dead", "its process has ended");
    if (ageMs >= this.leaseMs) return takeover("expired", `it was last refreshed ${showDuration(ageMs)} ago`);
    // Or a clock that is set back by a year would keep the lock for a year.
    if (-ageMs >= this.leaseMs) return takeover("expired", `it is dated ${showDuration(-ageMs)} in the future`);
    const left = showDuration(this.leaseMs - ageMs);
    const message = `${this.path} is held by ${who}. Try again when it is released, or in ${left} if it is not refreshed.`;
    throw new LockError("ELOCKED", message, owner);
  }
}

function showDuration(ms: number): string {
  return ms < MINUTE_MS ? `${Math.ceil(ms / 1000)} s` : `${Math.round(ms / MINUTE_MS)} min`;
}
