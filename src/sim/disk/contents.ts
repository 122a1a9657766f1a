/**
 * The bytes of a file, and its holes.
 *
 * Copies of a disk, crash images and real files all hand buffers around without copying them. A buffer that has been handed
 * out or taken in is marked as shared, and is copied before its first change.
 */
import { BeyondLimits } from "../../types/errors";
import { PAGE_BYTES } from "../../types/machine";
import { Holes, pageOf, pagesFor } from "./holes";
import { MemfsFile } from "./memfs";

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

export class Contents extends MemfsFile {
  /** Undefined for a file that has never had one. */
  holes: Holes | undefined;
  private shared = false;

  constructor(bytes: Buffer = NO_BYTES, holes?: Holes) {
    super();
    this.adopt(bytes, holes);
  }

  /** Holds `bytes` and a copy of `holes` from now on, and changes neither original. */
  adopt(bytes: Buffer, holes?: Holes): void {
    this.holes = holes && new Holes(holes);
    this.holdBytes(bytes);
    this.shared = bytes.length > 0;
  }

  /** The bytes as they are now, for good: the next change goes to a copy. */
  share(): Buffer {
    if (this.getSize() === 0) return NO_BYTES;
    this.shared = true;
    return this.viewBytes(0, this.getSize());
  }

  /** A copy of a range, cut off at the end of the file. */
  slice(start: number, end: number): Uint8Array {
    const stop = Math.min(end, this.getSize());
    if (start >= stop) return NO_BYTES;
    const copy = allocUnsafe(stop - start);
    copy.set(this.viewBytes(start, stop));
    return copy;
  }

  put(data: Uint8Array, offset: number): void {
    if (data.length === 0) return;
    this.unshare(this.getSize());
    this.addHoles(pagesFor(this.getSize()), pageOf(offset));
    this.holes?.remove(pageOf(offset), pagesFor(offset + data.length));
    const source = Buffer.isBuffer(data) ? data : Buffer.from(data.buffer, data.byteOffset, data.length);
    this.writeBytes(source, offset);
  }

  resize(size: number): void {
    if (size === this.getSize()) return;
    this.addHoles(pagesFor(this.getSize()), pagesFor(size));
    this.holes?.remove(pagesFor(size), pagesFor(this.getSize()));
    this.unshare(size);
    this.setSize(size);
  }

  /** Zeroes a range inside the file, as if it had never been written. */
  erase(start: number, end: number): void {
    this.unshare(this.getSize());
    this.viewBytes(start, end).fill(0);
    this.addHoles(pagesFor(start), end === this.getSize() ? pagesFor(end) : pageOf(end));
  }

  addHoles(firstPage: number, endPage: number): void {
    if (firstPage < endPage) (this.holes ??= new Holes()).add(firstPage, endPage);
  }

  /**
   * How many bytes of a write fit on a disk with `room` left, and how much of that room they take. A byte takes room if
   * it lies past the end or, unless holes are `preallocated`, in a hole.
   */
  fit(offset: number, length: number, room: number, preallocated: boolean): { count: number; taken: number } {
    const end = offset + length;
    const inside = Math.max(offset, Math.min(end, this.getSize()));
    let taken = 0;
    for (const page of preallocated ? [] : (this.holes?.within(offset, inside) ?? [])) {
      const start = Math.max(offset, page * PAGE_BYTES);
      const wanted = Math.min(inside, (page + 1) * PAGE_BYTES) - start;
      if (wanted > room - taken) return { count: start - offset + room - taken, taken: room };
      taken += wanted;
    }
    const appended = Math.min(end - inside, room - taken);
    return { count: inside - offset + appended, taken: taken + appended };
  }

  private unshare(bytesToKeep: number): void {
    if (!this.shared) return;
    this.shared = false;
    if (bytesToKeep > 0) this.holdCopyOf(this.viewBytes(0, Math.min(bytesToKeep, this.getSize())));
  }
}
