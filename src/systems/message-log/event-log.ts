// The file of events. A line is appended only when all before it is on the disk, so only the last can be in doubt.
import { createHash, type Hash } from "node:crypto";
import { closeSync, constants, fdatasyncSync, ftruncateSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { syncDirectory } from "../atomic-write";
import { MessageLogError, messageOf } from "./errors";
import { NEWLINE, parseLine } from "./lines";

export const LOG_FILE = "events.jsonl";

/** Names the first `bytes` of a log. */
export interface Position {
  bytes: number;
  sha256: string;
}

export interface Recovered {
  log: EventLog;
  /** Whether the log starts with the bytes that `known` names. */
  resumed: boolean;
  /** The whole lines after `known` if so, and otherwise all of them. */
  lines: Buffer;
  /** What was cut off the end. */
  torn: Buffer;
}

export class EventLog {
  /** A failed append may have left bytes after `size`. */
  private hasDebris = false;

  private constructor(
    private readonly descriptor: number,
    public size: number,
    private readonly hash: Hash,
  ) {}

  /** Opens or creates the log, and cuts off a torn tail. All that it returns is on the disk. */
  static recover(path: string, known?: Position): Recovered {
    const descriptor = openSync(path, constants.O_RDWR | constants.O_CREAT);
    try {
      const found = readFileSync(descriptor);
      const { whole, torn } = splitTail(found);
      const prefix = createHash("sha256").update(whole.subarray(0, known?.bytes ?? 0));
      const resumed = known !== undefined && known.bytes <= whole.length && digest(prefix) === known.sha256;
      const lines = whole.subarray(resumed ? known.bytes : 0);
      const log = new EventLog(descriptor, whole.length, (resumed ? prefix : createHash("sha256")).update(lines));

      // If a sync failed on the last line, it can still be read from the cache, but no sync will store it until it is
      // written again.
      const last = startOfLastLine(whole);
      log.write(whole.subarray(last), last);
      log.cutBack();
      syncDirectory(dirname(path));
      return { log, resumed, lines, torn };
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
  }

  get position(): Position {
    return { bytes: this.size, sha256: digest(this.hash) };
  }

  /** Returns once the line is on the disk. Throws NOT_STORED, or MAYBE_STORED if it could not be taken back. */
  append(line: string): void {
    const bytes = Buffer.from(line);
    try {
      if (this.hasDebris) this.cutBack();
    } catch (error) {
      throw notStored(error);
    }
    try {
      this.write(bytes, this.size);
      fdatasyncSync(this.descriptor);
    } catch (error) {
      throw this.takeBack(error);
    }
    this.size += bytes.length;
    this.hash.update(bytes);
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private write(bytes: Buffer, position: number): void {
    // On a disk that is filling up, a write takes only some of the bytes and reports success.
    for (let done = 0; done < bytes.length;) {
      done += writeSync(this.descriptor, bytes, done, bytes.length - done, position + done);
    }
  }

  private cutBack(): void {
    ftruncateSync(this.descriptor, this.size);
    fdatasyncSync(this.descriptor);
    this.hasDebris = false;
  }

  private takeBack(cause: unknown): MessageLogError {
    try {
      this.cutBack();
      return notStored(cause);
    } catch {
      this.hasDebris = true;
      return new MessageLogError(
        "MAYBE_STORED",
        `The log could be neither written nor repaired (${messageOf(cause)}). Mend the disk. ` +
          "The change may appear if the daemon restarts before it stores another.",
      );
    }
  }
}

function notStored(cause: unknown): MessageLogError {
  return new MessageLogError(
    "NOT_STORED",
    `The log could not be written (${messageOf(cause)}). Nothing was changed: mend the disk and try again.`,
  );
}

function digest(hash: Hash): string {
  return hash.copy().digest("hex");
}

function startOfLastLine(bytes: Buffer): number {
  return bytes.subarray(0, -1).lastIndexOf(NEWLINE) + 1;
}

/**
 * The last line is torn if it has zeros where sectors were lost, or ends early. One that lacks only its newline gets it,
 * also if a zero stands there: a power loss may have struck while an earlier start was adding that newline.
 */
function splitTail(bytes: Buffer): { whole: Buffer; torn: Buffer } {
  const start = startOfLastLine(bytes);
  const last = bytes.subarray(start);
  if (last.at(-1) === NEWLINE && !last.includes(0)) return { whole: bytes, torn: Buffer.alloc(0) };
  const end = start + last.findLastIndex((byte) => byte !== 0) + 1;
  // The daemon writes no carriage return. So this is somebody's edit, perhaps of the whole log, and it must stay.
  const isKept = last.includes("\r") || isJson(bytes.subarray(start, end));
  if (!isKept) return { whole: bytes.subarray(0, start), torn: last };
  return { whole: Buffer.concat([bytes.subarray(0, end), Buffer.of(NEWLINE)]), torn: bytes.subarray(end) };
}

function isJson(line: Buffer): boolean {
  try {
    return parseLine(line) !== undefined;
  } catch {
    return false;
  }
}
