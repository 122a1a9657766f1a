import { BeyondLimits } from "../../types/errors";
import { MemfsNode } from "./memfs";

/** From the pool, which is several times faster than an array buffer for each read. Processes replace the property. */
const { allocUnsafe } = Buffer;
const MIB = 1024 * 1024;
export const MAX_FILE_BYTES = 256 * MIB;
export const NO_BYTES: Buffer = Buffer.alloc(0);

export function checkFileSize(size: number, path: string): void {
  if (size <= MAX_FILE_BYTES) return;
  throw new BeyondLimits(
    `${path} would hold ${size} bytes, and a simulated file holds at most ${MAX_FILE_BYTES / MIB} MiB.`,
    "Use smaller values in the spec, or configure the code under test to make smaller files.",
  );
}

/** The bytes of a file: memfs's growing buffer, which may be shared with other files until it is changed. */
export class Contents extends MemfsNode {
  private shared = false;

  constructor(bytes: Buffer = NO_BYTES) {
    super();
    this.adopt(bytes);
  }

  /** The disk keeps its own times, from the simulated clock. */
  override touch(): void {}

  /** Holds `bytes` from now on, and never changes them. */
  adopt(bytes: Buffer): void {
    this["_setBuf"](bytes);
    this.shared = bytes.length > 0;
  }

  /** The bytes as they are now, for good: the next change goes to a copy. */
  share(): Buffer {
    if (this.getSize() === 0) return NO_BYTES;
    this.shared = true;
    return this.buf.subarray(0, this.getSize());
  }

  /** A copy of a range, cut off at the end of the file. */
  slice(start: number, end: number): Uint8Array {
    const stop = Math.min(end, this.getSize());
    if (start >= stop) return NO_BYTES;
    const copy = allocUnsafe(stop - start);
    copy.set(this.buf.subarray(start, stop));
    return copy;
  }

  put(data: Uint8Array, offset: number): void {
    if (data.length === 0) return;
    this.unshare(this.getSize());
    const source = Buffer.isBuffer(data) ? data : Buffer.from(data.buffer, data.byteOffset, data.length);
    this.write(source, 0, data.length, offset);
  }

  resize(size: number): void {
    if (size === this.getSize()) return;
    this.unshare(size);
    this.truncate(size);
  }

  private unshare(bytesToKeep: number): void {
    if (!this.shared) return;
    this.shared = false;
    if (bytesToKeep > 0) this.setBuffer(this.buf.subarray(0, Math.min(bytesToKeep, this.getSize())));
  }
}
