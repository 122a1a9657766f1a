/** Reads and writes the memory of one WebAssembly instance. Views die when the memory grows, so none is kept elsewhere. */

export interface WasmMemory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}

const WASM_PAGE_BYTES = 65_536;

export class Heap {
  bytes!: Buffer;
  view!: DataView;

  constructor(private readonly memory: WasmMemory) {
    this.renew();
  }

  /** Doubles the memory, or more if `bytes` asks for it, up to `maxBytes`. */
  grow(bytes: number, maxBytes: number): void {
    const size = Math.min(maxBytes, Math.max(bytes, this.bytes.length * 2));
    this.memory.grow(Math.ceil((size - this.bytes.length) / WASM_PAGE_BYTES));
    this.renew();
  }

  int(address: number): number {
    return this.view.getInt32(address, true);
  }

  setInt(address: number, value: number): void {
    this.view.setInt32(address, value, true);
  }

  long(address: number): number {
    return Number(this.view.getBigInt64(address, true));
  }

  setLong(address: number, value: number): void {
    this.view.setBigInt64(address, BigInt(value), true);
  }

  /** A C string, or one of `length` bytes. */
  text(address: number, length = this.bytes.indexOf(0, address) - address): string {
    return this.bytes.toString("utf8", address, address + length);
  }

  textOrNull(address: number): string | null {
    return address === 0 ? null : this.text(address);
  }

  /** Good until the next call into SQLite. */
  range(address: number, length: number): Uint8Array {
    return new Uint8Array(this.bytes.buffer, address, length);
  }

  private renew(): void {
    this.bytes = Buffer.from(this.memory.buffer);
    this.view = new DataView(this.memory.buffer);
  }
}
