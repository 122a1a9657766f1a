/**
 * SQLite as one process has it loaded. Each driver links a copy of its own, as the real ones do.
 *
 * All of its state is in a WebAssembly instance that it borrows while the process lives. A process that is resumed starts
 * from a clean instance and repeats its calls, like the rest of its code. Once it is dead, `api` throws, so nothing of a dead
 * process can touch an instance that serves another.
 */
import { DEAD } from "../../sim/kernel";
import type { FuelCounter, Kernel } from "../../sim/kernel";
import type { Scope } from "../scope";
import type { Api } from "./wasm/api";
import type { Heap } from "./wasm/heap";
import { SqliteInstance } from "./wasm/instance";
import type { CCallback, InstanceUser } from "./wasm/instance";
import { Mappings } from "./wasm/mappings";
import { SystemCalls } from "./wasm/system-calls";

export type Callback = CCallback<Library>;

const MAX_KEPT_INSTANCES = 16;

/** The latest user of each instance, oldest first. */
const borrowers: Library[] = [];
/** A process is known by its fuel counter, because its kernel and its modules may go on to serve another. */
const loaded = new WeakMap<FuelCounter, Record<string, Library>>();

export class Library implements InstanceUser {
  readonly kernel: Kernel;
  readonly heap: Heap;
  readonly scratch: number;
  readonly imports: SystemCalls;
  /** What is closed when the event loop drains, as Node's cleanup hooks do. */
  readonly open = new Set<{ close(): void }>();
  private readonly fuelCounter: FuelCounter;
  private readonly instance: SqliteInstance<Library>;
  private readonly mappings: Mappings;
  /** The JavaScript objects that C knows by number. */
  private readonly objects: unknown[] = [undefined];

  static of(scope: Scope, driver: string): Library {
    const { kernel } = scope;
    // Reading it stops a load whose modules are meant to be reused.
    void kernel.pid;
    let libraries = loaded.get(kernel.fuelCounter);
    if (!libraries) loaded.set(kernel.fuelCounter, (libraries = {}));
    return (libraries[driver] ??= new Library(scope));
  }

  private constructor({ kernel, lifecycle }: Scope) {
    this.kernel = kernel;
    this.fuelCounter = kernel.fuelCounter;
    this.instance = Library.borrow();
    borrowers.push(this);
    this.instance.serve(this);
    ({ heap: this.heap, scratch: this.scratch } = this.instance);
    this.mappings = new Mappings(kernel, this.heap);
    this.imports = new SystemCalls(kernel, this.instance.api, this.heap, this.mappings);
    lifecycle.cleanups = [...lifecycle.cleanups, () => this.open.forEach((each) => each.close())];
  }

  private static borrow(): SqliteInstance<Library> {
    for (let index; (index = borrowers.findLastIndex(({ alive }) => !alive)) >= 0;) {
      const { instance } = borrowers.splice(index, 1)[0] as Library;
      if (!instance.hasGrown) return instance;
    }
    if (borrowers.length >= MAX_KEPT_INSTANCES) borrowers.shift();
    return new SqliteInstance();
  }

  get alive(): boolean {
    return this.fuelCounter.fuel >= 0;
  }

  get api(): Api {
    if (this.fuelCounter.fuel < 0) throw DEAD;
    return this.instance.api;
  }

  /** Counts against `limits.work`, as the guards in loaded code do. */
  spend(units: number): void {
    if ((this.fuelCounter.fuel -= units) < 0) this.fuelCounter.stop();
  }

  /** Around calls into SQLite that may use a database file. */
  enter<T>(work: () => T): T {
    if (!this.alive) throw DEAD;
    this.mappings.load();
    try {
      return work();
    } finally {
      if (this.alive) this.mappings.store();
    }
  }

  /** Around what SQLite calls back, during which other processes may run. */
  leave<T>(work: () => T): T {
    this.mappings.store();
    try {
      return work();
    } finally {
      if (this.alive) this.mappings.load();
    }
  }

  sleep(microseconds: number): void {
    this.leave(() => this.kernel.sleep(microseconds / 1000));
  }

  fillRandomly(address: number, length: number): void {
    for (let index = 0; index < length; index++) this.heap.bytes[address + index] = this.kernel.random() * 256;
  }

  pointerTo(callback: Callback): number {
    return this.instance.pointerTo(callback);
  }

  /** Gives the number by which C will know it. */
  register(object: object): number {
    return this.objects.push(object) - 1;
  }

  lookUp<T>(id: number): T {
    return this.objects[id] as T;
  }

  unregister(id: number): void {
    this.objects[id] = undefined;
  }

  /** A copy in SQLite's memory, with a zero byte after it. The caller frees it. */
  allocate(data: string | ArrayBufferView): { address: number; length: number } {
    const length = typeof data === "string" ? Buffer.byteLength(data) : data.byteLength;
    const address = this.api.sqlite3_malloc(length + 1);
    if (typeof data === "string") this.heap.bytes.write(data, address, length);
    else if (length > 0) this.heap.bytes.set(new Uint8Array(data.buffer, data.byteOffset, length), address);
    this.heap.bytes[address + length] = 0;
    return { address, length };
  }

  /** `use` must not throw while the process lives. */
  withCopy<T>(data: string | ArrayBufferView, use: (address: number, length: number) => T): T {
    const { address, length } = this.allocate(data);
    const result = use(address, length);
    this.api.sqlite3_free(address);
    return result;
  }

  errorText(code: number): string {
    return this.heap.text(this.api.sqlite3_errstr(code));
  }
}
