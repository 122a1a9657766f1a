/** The advisory byte-range locks on one file, as `fcntl` keeps them. They never wait, and live only in memory. */
import type { RangeLock } from "../../types/syscall";

interface Held {
  owner: object;
  type: "read" | "write";
  start: number;
  end: number;
}

const endOf = ({ start, length }: RangeLock): number => (length === 0 ? Infinity : start + length);

export class RangeLocks {
  private held: Held[] = [];

  /** The type of another owner's lock that is in the way of `wanted`. */
  conflict(owner: object, wanted: RangeLock): Held["type"] | undefined {
    if (wanted.type === "unlock") return undefined;
    const end = endOf(wanted);
    return this.held.find(
      (lock) =>
        lock.owner !== owner &&
        lock.start < end &&
        wanted.start < lock.end &&
        (lock.type === "write" || wanted.type === "write"),
    )?.type;
  }

  /** Replaces whatever the owner holds in the range, and splits a lock that reaches beyond it. */
  set(owner: object, wanted: RangeLock): void {
    const { type, start } = wanted;
    const end = endOf(wanted);
    const kept: Held[] = [];
    for (const lock of this.held) {
      if (lock.owner !== owner || lock.end <= start || end <= lock.start) kept.push(lock);
      else {
        if (lock.start < start) kept.push({ ...lock, end: start });
        if (end < lock.end) kept.push({ ...lock, start: end });
      }
    }
    if (type !== "unlock") kept.push({ owner, type, start, end });
    this.held = kept;
  }

  release(owner: object): void {
    this.held = this.held.filter((lock) => lock.owner !== owner);
  }
}

/** Who holds locks in one process: the process itself, or the thread that a descriptor is assigned to. */
export class LockOwners {
  private readonly threads = new Map<number, object>();
  /** The files that each owner may have locks on. */
  private readonly files = new Map<object, Set<RangeLocks>>();

  assign(fd: number, thread: object): void {
    this.threads.set(fd, thread);
  }

  ownerOf(fd: number, locks: RangeLocks): object {
    const owner = this.threads.get(fd) ?? this;
    this.files.set(owner, (this.files.get(owner) ?? new Set<RangeLocks>()).add(locks));
    return owner;
  }

  /** POSIX drops a process's locks when it closes any descriptor of the file, even one that took none. */
  closed(fd: number, locks: RangeLocks | undefined): void {
    const thread = this.threads.get(fd);
    this.threads.delete(fd);
    for (const owner of thread ? [thread] : this.files.keys()) locks?.release(owner);
  }

  release(owner: object): void {
    this.files.get(owner)?.forEach((locks) => locks.release(owner));
    this.files.delete(owner);
  }

  releaseAll(): void {
    for (const owner of this.files.keys()) this.release(owner);
  }
}
