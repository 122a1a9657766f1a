// JSON lines, as the socket and the log both carry them.
import { isUtf8 } from "node:buffer";

export const NEWLINE = 0x0a;
export const TOO_LONG = Symbol("a line over the limit");
export type Line = Buffer | typeof TOO_LONG;

/** The line's value, or undefined if it is blank. A BOM and a CR are ignored. Throws if it is not UTF-8 or not JSON. */
export function parseLine(line: Buffer): unknown {
  if (!isUtf8(line)) throw new SyntaxError("the bytes are not UTF-8");
  const text = line.toString().trim();
  return text === "" ? undefined : JSON.parse(text);
}

/** Cuts a stream into lines. It works on bytes, because a chunk can end inside a character. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private bytes = 0;

  constructor(private readonly maxBytes: number) {}

  /** What has come since the last newline, unless that was too long. */
  get rest(): Buffer {
    return Buffer.concat(this.parts);
  }

  /** A line over the limit is reported as soon as it is over, and the rest of it is dropped. */
  push(chunk: Buffer): Line[] {
    const lines: Line[] = [];
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline;
      const fitted = this.bytes <= this.maxBytes;
      this.bytes += end - start;
      const fits = this.bytes <= this.maxBytes;
      if (fits) this.parts.push(chunk.subarray(start, end));
      else if (fitted) {
        lines.push(TOO_LONG);
        this.parts = [];
      }
      if (newline < 0) break;
      if (fits) lines.push(this.rest);
      this.parts = [];
      this.bytes = 0;
      start = end + 1;
    }
    return lines;
  }
}
