// A folder's log, projection and snapshot, kept in step. The log is the truth; the snapshot only saves time.
import { readdirSync, renameSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { targetOfTemporary } from "../atomic-write";
import { messageOf } from "./errors";
import { EventLog, LOG_FILE } from "./event-log";
import { formatEvent, type Change } from "./events";
import { NEWLINE } from "./lines";
import { Projection } from "./projection";
import { excerpt } from "./schema";
import { readSnapshot, SNAPSHOT_FILE, writeSnapshot, type Snapshot } from "./snapshot";

const DEFAULT_SNAPSHOT_BYTES = 256 * 1024;
/** A snapshot costs as much as the log is long. Spacing them in proportion keeps each send's share constant. */
const SNAPSHOT_GROWTH = 1 / 4;

export interface StoreOptions {
  /** Told of each repair, and of each fault that the daemon works around (default: `console.error`). */
  warn?: (message: string) => void;
  /** The least growth of the log from one snapshot to the next (default: 256 KiB). */
  snapshotBytes?: number;
}

/** One process at a time may open a folder: see `lockFolder`. */
export class Store {
  readonly projection: Projection;
  readonly replayedLines: number;
  /** How much of the log the snapshot covers. */
  coveredBytes: number;
  readonly warn: (message: string) => void;
  private readonly log: EventLog;
  private readonly snapshotPath: string;
  private readonly snapshotBytes: number;
  /** The log's size at the last try, so that a failing snapshot is not tried again at every send. */
  private triedAtBytes: number;

  constructor(dir: string, { warn = console.error, snapshotBytes = DEFAULT_SNAPSHOT_BYTES }: StoreOptions = {}) {
    this.warn = warn;
    this.snapshotBytes = snapshotBytes;
    this.snapshotPath = join(dir, SNAPSHOT_FILE);
    this.attempt("Temporary files were not removed", () => removeTemporaries(dir));
    const snapshot = this.attempt(`${SNAPSHOT_FILE} is rebuilt from the log`, () => readSnapshot(this.snapshotPath));
    const { log, resumed, lines, torn } = EventLog.recover(join(dir, LOG_FILE), snapshot?.position);
    if (snapshot && !resumed) this.setAside(snapshot);
    this.log = log;
    this.projection = snapshot && resumed ? snapshot.projection : new Projection();
    this.coveredBytes = this.triedAtBytes = log.size - lines.length;
    this.replayedLines = this.replay(lines);

    if (torn.length > 0) warn(`${LOG_FILE}: cut off a torn tail of ${torn.length} bytes: ${excerpt(torn.toString())}`);
    for (const { line, reason } of this.projection.skipped) warn(`${LOG_FILE}:${line}: skipped: ${reason}`);
    this.snapshotIfDue();
  }

  get logBytes(): number {
    return this.log.size;
  }

  /** Nobody sees a change before it is on the disk. */
  commit(change: Change): void {
    const event = { at: new Date().toISOString(), ...change };
    this.log.append(formatEvent(event));
    this.projection.apply(event);
    this.snapshotIfDue();
  }

  close(): void {
    if (this.coveredBytes < this.log.size) this.snapshot();
    this.log.close();
  }

  private replay(lines: Buffer): number {
    const before = this.projection.lines;
    for (let start = 0, end; (end = lines.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
      this.projection.replay(lines.subarray(start, end));
    }
    return this.projection.lines - before;
  }

  private snapshotIfDue(): void {
    const grown = this.log.size - this.triedAtBytes;
    if (grown >= Math.max(this.snapshotBytes, this.triedAtBytes * SNAPSHOT_GROWTH)) this.snapshot();
  }

  private snapshot(): void {
    this.triedAtBytes = this.log.size;
    this.attempt(`${SNAPSHOT_FILE} was not written, which only slows the next start`, () => {
      writeSnapshot(this.snapshotPath, { position: this.log.position, projection: this.projection });
      this.coveredBytes = this.log.size;
    });
  }

  /** The log was edited or damaged, so this snapshot may hold the only copy of something. */
  private setAside({ position }: Snapshot): void {
    const path = `${this.snapshotPath}.${position.bytes}.set-aside`;
    this.warn(`${SNAPSHOT_FILE} does not match the log, and is rebuilt from it. The old one goes to ${path}`);
    this.attempt(`${SNAPSHOT_FILE} was not set aside`, () => renameSync(this.snapshotPath, path));
  }

  private attempt<Value>(otherwise: string, action: () => Value): Value | undefined {
    try {
      return action();
    } catch (error) {
      this.warn(`${otherwise}: ${messageOf(error)}`);
      return undefined;
    }
  }
}

function removeTemporaries(dir: string): void {
  for (const name of readdirSync(dir)) if (targetOfTemporary(name) === SNAPSHOT_FILE) unlinkSync(join(dir, name));
}
