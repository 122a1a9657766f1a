import { resolve } from "node:path";
import * as changes from "./changes";
import { describeFaults, MemoryStoreError } from "./faults";
import { encode, PRIMARIES, STATE, storable } from "./format";
import { logRecovery, type Logger } from "./log";
import { stamped, type Lane, type Memory, type Status } from "./memory";
import { recover, type Recovery } from "./recover";
import { dropOldCheckpoints, writeSave, type Save } from "./save";
import { listCheckpoints, readIfPresent } from "./survey";
import { activityOf, type Activity } from "./thread";
import { NOTHING_TO_RESTORE, wasTruncated } from "./truncation";
import { referenceFaults } from "./validate";

export interface MemoryStoreOptions {
  /** Told of damage, rollbacks and failed calls. Default: `console`. */
  logger?: Logger;
}

export type TruncationRecovery =
  | { outcome: "not-truncated" }
  | { outcome: "restored"; message: string; activity: Activity }
  | { outcome: "failed"; message: string };

/**
 * An agent's working memory, in one folder. Each change is one save, which is durable when the call returns.
 * One process may use a folder at a time; it holds nothing open between calls, so there is nothing to close.
 *
 * @example
 * const store = MemoryStore.open("memory");
 * store.addTask({ id: "T004", title: "Write the report" });
 * store.startTask("T004", { totalSteps: 5 });
 */
export class MemoryStore {
  /** The save that the folder is known to hold. Null while that is in doubt, as after a failed save. */
  private known: Save | null = null;
  /** Set by `open`. */
  private latestRecovery!: Recovery;

  private constructor(
    private readonly dir: string,
    private readonly logger: Logger,
  ) {}

  /** Creates the folder if need be, finishes an interrupted save, takes in hand edits and repairs damage. */
  static open(dir: string, { logger = console }: MemoryStoreOptions = {}): MemoryStore {
    const store = new MemoryStore(resolve(dir), logger);
    store.current();
    return store;
  }

  /** What `open` found, or the last later call to find that the files had changed. */
  get recovery(): Recovery {
    return this.latestRecovery;
  }

  /** A copy of the memory, with any hand edits made since the last call. */
  read(): Memory {
    return structuredClone(this.current());
  }

  /** The versions that have a checkpoint, oldest first. */
  checkpoints(): number[] {
    this.current();
    return listCheckpoints(this.dir);
  }

  /** Adds a task at the end of a lane. */
  addTask(task: changes.NewTask, lane: Lane = "bot_queue"): void {
    this.update((draft) => changes.addTask(draft, task, lane));
  }

  /** Makes a task the current one, at step 1. The one that it interrupts goes to the end of `bot_queue`. */
  startTask(id: string, plan: changes.Plan = {}): void {
    this.update((draft) => changes.startTask(draft, id, plan));
  }

  /** Records progress on the current task. Without `context`, the thread keeps the one that it has. */
  setStep(step: number, context?: string): void {
    this.update((draft) => changes.setStep(draft, step, context));
  }

  setStatus(status: Status): void {
    this.update((draft) => void (draft.state.status = status));
  }

  /** Moves a task to the end of a lane: `done_today` completes it. If it was the current one, the agent is idle. */
  moveTask(id: string, lane: Lane): void {
    this.update((draft) => changes.moveTask(draft, id, lane));
  }

  removeTask(id: string): void {
    this.update((draft) => changes.removeTask(draft, id));
  }

  /**
   * Makes any change as one save. `change` alters a copy, synchronously; if it throws or leaves the copy invalid,
   * nothing is saved. After an error of the file system the save may have happened or not: `read` says which.
   */
  update(change: (draft: Memory) => void): void {
    const before = this.current();
    const draft = structuredClone(before);
    changes.applyAtOnce(draft, change);
    const memory = storable(stamped(draft, before.state.version + 1));
    requireNoNewDanglingTask(before, memory);
    const texts = encode(memory);
    this.known = null;
    this.logFailure("save", () => {
      writeSave(this.dir, texts);
      dropOldCheckpoints(this.dir);
    });
    this.known = { memory, texts };
  }

  /** If `session.md` says that the agent's context was truncated, restores task and step from the thread. */
  recoverFromTruncation(): TruncationRecovery {
    if (!this.logFailure("read", () => wasTruncated(this.dir))) return { outcome: "not-truncated" };
    const activity = activityOf(this.current().thread);
    if (activity === null) {
      this.logger.error(NOTHING_TO_RESTORE);
      return { outcome: "failed", message: NOTHING_TO_RESTORE };
    }
    this.update((draft) => changes.resume(draft, activity));
    const message = `The context was truncated: restored task ${activity.task}, step ${activity.step ?? "unknown"}.`;
    this.logger.warn(message);
    return { outcome: "restored", message, activity };
  }

  /** Looks at the files on every call, so that a save does not overwrite an edit made since the last one. */
  private current(): Memory {
    return this.logFailure("load", () => {
      if (this.known && stillHolds(this.dir, this.known)) return this.known.memory;
      this.known = null;
      const { memory, texts, recovery } = recover(this.dir);
      this.known = { memory, texts };
      this.latestRecovery = recovery;
      logRecovery(this.logger, recovery);
      return memory;
    });
  }

  private logFailure<Result>(verb: string, action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      this.logger.error(`Cannot ${verb} the memory in ${this.dir}: ${(error as Error).message}`);
      throw error;
    }
  }
}

/** False after an edit, and after another store's save, even one that got no further than its checkpoint. */
function stillHolds(dir: string, { memory, texts }: Save): boolean {
  return (
    listCheckpoints(dir).at(-1) === memory.state.version &&
    PRIMARIES.every((name) => readIfPresent(dir, name)?.equals(Buffer.from(texts.get(name)!)))
  );
}

/** A reference that a person broke must not block every later save, the mending one included. */
function requireNoNewDanglingTask(before: Memory, after: Memory): void {
  const faults = referenceFaults(after.state, after.tasks);
  const wasDangling = referenceFaults(before.state, before.tasks).length > 0;
  if (faults.length === 0 || (wasDangling && before.state.current_task === after.state.current_task)) return;
  throw new MemoryStoreError("EUNKNOWNTASK", `Nothing was saved: the new ${describeFaults(STATE, faults)}.`);
}
