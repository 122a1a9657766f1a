/**
 * The memory that SQLite shares between processes in WAL mode. Each process works on its own copy of the `-shm` file. It
 * stores that before anything that can let another process run, and loads it afterwards, so none can tell.
 */
import type { Kernel } from "../../../sim/kernel";
import type { Heap } from "./heap";

interface Mapping {
  fd: number;
  offset: number;
  address: number;
  length: number;
  /** The region as it was last loaded or stored. */
  known: Uint8Array;
}

export class Mappings {
  private all: readonly Mapping[] = [];

  constructor(
    private readonly kernel: Kernel,
    private readonly heap: Heap,
  ) {}

  add(fd: number, offset: number, address: number, length: number): void {
    this.store();
    this.heap.bytes.fill(0, address, address + length);
    this.all = [...this.all, { fd, offset, address, length, known: new Uint8Array(length) }];
    this.load();
  }

  remove(address: number): void {
    this.store();
    this.all = this.all.filter((mapping) => mapping.address !== address);
  }

  load(): void {
    for (const mapping of this.all) {
      const region = this.kernel.loadMapped?.(mapping.fd, mapping.offset, mapping.known);
      if (region) this.heap.bytes.set((mapping.known = region), mapping.address);
    }
  }

  store(): void {
    for (const mapping of this.all) {
      const { fd, offset, address, length, known } = mapping;
      if (this.heap.bytes.compare(known, 0, length, address, address + length) === 0) continue;
      mapping.known = this.heap.range(address, length).slice();
      this.kernel.storeMapped?.(fd, offset, mapping.known);
    }
  }
}
