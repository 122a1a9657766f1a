/**
 * The memory behind a `SharedArrayBuffer` that threads share.
 *
 * A thread that is resumed runs again from its start, so it cannot work on the shared bytes themselves. Each has a copy.
 * Only one thread runs at a time: its changes are found when the next one starts to run, and reach that one as a logged input.
 *
 * A thread that was interrupted at a plain assignment, such as `counts[0] += 1`, finishes that on its old copy. It is then
 * as if it had been interrupted between its read and its write.
 */
const CHUNK_BYTES = 256;
/** A range that differs is searched in this many parts. */
const PARTS_OF_RANGE = 16;

/** Bytes to be put into a thread's copy. */
export interface Patch {
  memory: number;
  offset: number;
  bytes: Uint8Array;
}

/** The part of a buffer that a typed array covers. */
export interface Elements {
  from: number;
  to: number;
  /** Each is written whole. */
  bytesEach: number;
}

export class SharedMemory {
  readonly bytes: Buffer;
  readonly mappings = new Set<Mapping>();
  /** The offsets of the chunks that have ever been changed. */
  readonly written = new Set<number>();
  /** The only one whose copy may hold changes that are not in `bytes`. */
  writer: Mapping | undefined;

  constructor(
    readonly id: number,
    byteLength: number,
  ) {
    this.bytes = Buffer.alloc(byteLength);
  }
}

/** One thread's copy of a shared memory. */
export class Mapping {
  /** That of the thread's present instance. */
  copy!: Buffer;
  /** The offsets of the chunks that others have changed since it last looked. */
  private readonly outdated: Set<number>;
  /** Set while it works on an old copy: what the outdated chunks held when it was resumed. */
  private stale: { chunks: Map<number, Uint8Array>; elements: Elements } | undefined;

  constructor(readonly memory: SharedMemory) {
    this.outdated = new Set(memory.written);
    memory.mappings.add(this);
  }

  get isStale(): boolean {
    return this.stale !== undefined;
  }

  /** Just after `acquire`: whether its copy is what it must be. A thread that ran otherwise when it was resumed has another. */
  get isFaithful(): boolean {
    return this.isStale || this.copy.equals(this.memory.bytes);
  }

  get isOutdated(): boolean {
    this.memory.writer?.publish();
    return this.outdated.size > 0;
  }

  /** Its thread is about to run. Gives what its copy lacks. */
  acquire(): Patch[] {
    const { memory, outdated } = this;
    if (memory.writer === this && !this.stale) return [];
    memory.writer?.publish();
    memory.writer = this;
    const patches = [...outdated].map((offset) => ({
      memory: memory.id,
      offset,
      bytes: new Uint8Array(memory.bytes.subarray(offset, offset + CHUNK_BYTES)),
    }));
    outdated.clear();
    return patches;
  }

  /** Its thread is about to assign to one of `elements`, and does not see the changes of others until after that. */
  acquireStale(elements: Elements): void {
    if (this.isOutdated) {
      const chunkAt = (offset: number): Uint8Array => new Uint8Array(this.copy.subarray(offset, offset + CHUNK_BYTES));
      this.stale = { chunks: new Map([...this.outdated].map((offset) => [offset, chunkAt(offset)])), elements };
    }
    this.memory.writer = this;
  }

  /** Its copy is about to be given up. */
  release(): void {
    if (this.memory.writer !== this) return;
    this.publish();
    this.memory.writer = undefined;
  }

  private publish(): void {
    this.publishRange(0, this.copy.length);
    if (this.stale) this.memory.writer = this.stale = undefined;
  }

  private publishRange(from: number, to: number): void {
    const { memory, copy } = this;
    if (copy.compare(memory.bytes, from, to, from, to) === 0) return;
    if (to - from > CHUNK_BYTES) {
      const step = Math.ceil((to - from) / PARTS_OF_RANGE / CHUNK_BYTES) * CHUNK_BYTES;
      for (let at = from; at < to; at += step) this.publishRange(at, Math.min(at + step, to));
      return;
    }
    const old = this.stale?.chunks.get(from);
    if (old) this.mergeChunk(from, old);
    else copy.copy(memory.bytes, from, from, to);
    memory.written.add(from);
    for (const other of memory.mappings) if (other !== this) other.outdated.add(from);
  }

  /** Takes only what its thread has changed. */
  private mergeChunk(offset: number, old: Uint8Array): void {
    const { from, to, bytesEach } = (this.stale as { elements: Elements }).elements;
    for (let at = offset; at < offset + old.length; at++) {
      if (this.copy[at] === old[at - offset]) continue;
      const size = at >= from && at < to ? bytesEach : 1;
      const start = at - (at % size);
      this.copy.copy(this.memory.bytes, start, start, start + size);
    }
  }
}
