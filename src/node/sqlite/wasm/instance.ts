/**
 * One instance of SQLite's WebAssembly build, which serves one process after another. Making one costs milliseconds, so a
 * used one is instead taken back to a snapshot of its memory. That is safe even if its process died in mid-call.
 */
import { readFileSync } from "node:fs";
import { ensure } from "../../../types/errors";
import { USER, PAGE_BYTES } from "../../../types/machine";
import type { Api } from "./api";
import { Heap } from "./heap";
import { Instance, Memory, Module, asWasmFunction } from "./webassembly";

/** The build's imports, by their names. */
export type Imports = Record<string, (...args: never[]) => unknown>;

/** A JavaScript function that C can call. Its parameters are pointers and ints. */
export interface CCallback<User> {
  parameters: number;
  returns: boolean;
  run(user: User, ...args: number[]): unknown;
}

/** What an instance needs of the process that it serves. */
export interface InstanceUser {
  readonly imports: object;
  sleep(microseconds: number): void;
  fillRandomly(address: number, length: number): void;
}

/** In pages of 64 KiB, as the build declares them. */
const MEMORY_PAGES = { initial: 128, maximum: 32_768 };
const [VFS_RANDOMNESS, VFS_SLEEP, VFS_SET_SYSTEM_CALL] = [56, 60, 76];
/** The last of the constructors' questions is for the environment, which is empty. */
const AT_START: Imports = { environ_sizes_get: () => 0, environ_get: () => 0 };

const SLEEP: CCallback<InstanceUser> = {
  parameters: 2,
  returns: true,
  run: (user, _vfs, microseconds) => (user.sleep(microseconds), microseconds),
};
const RANDOMNESS: CCallback<InstanceUser> = {
  parameters: 3,
  returns: true,
  run: (user, _vfs, length, address) => (user.fillRandomly(address, length), length),
};
const constant = (value: number): CCallback<InstanceUser> => ({ parameters: 0, returns: true, run: () => value });

let compiled: object | undefined;

export class SqliteInstance<User extends InstanceUser> {
  readonly api: Api;
  readonly heap: Heap;
  /** Room for a few results that C returns through pointers. */
  readonly scratch: number;
  private user: User | undefined;
  private readonly pointers = new Map<CCallback<User>, number>();
  private readonly snapshot: Uint8Array;
  private readonly stackTop: number;
  /** The address of the variable in which the C library keeps the end of its heap. */
  private readonly heapEndVariable: number;

  constructor() {
    compiled ??= new Module(readFileSync(require.resolve("#sqlite3.wasm")));
    const memory = new Memory(MEMORY_PAGES);
    const imports: Record<string, Record<string, unknown>> = { env: { memory } };
    for (const { module, name } of Module.imports(compiled)) {
      (imports[module] ??= {})[name] ??= (...args: never[]): unknown =>
        ((this.user?.imports ?? AT_START) as Imports)[name]!(...args);
    }
    this.heap = new Heap(memory);
    this.api = new Instance(compiled, imports).exports as unknown as Api;
    this.stackTop = this.api.emscripten_stack_get_current();
    // The heap begins where the stack ends, and is still empty.
    const words = new Int32Array(memory.buffer, 0, this.stackTop / 4);
    this.heapEndVariable = words.indexOf(this.stackTop) * 4;
    ensure(this.heapEndVariable === words.lastIndexOf(this.stackTop) * 4, "SQLite's heap has one end");
    this.api.__wasm_call_ctors();
    this.scratch = this.api.sqlite3_malloc(32);
    this.useUnixVfs();
    this.snapshot = this.heap.range(0, this.heapEnd).slice();
  }

  get hasGrown(): boolean {
    return this.heap.bytes.length > MEMORY_PAGES.initial * 2 ** 16;
  }

  /** Forgets all that the last user did. */
  serve(user: User): void {
    if (this.user) {
      this.heap.bytes.fill(0, this.snapshot.length, this.heapEnd).set(this.snapshot);
      this.api._emscripten_stack_restore(this.stackTop);
    }
    this.user = user;
  }

  pointerTo(callback: CCallback<User>): number {
    let pointer = this.pointers.get(callback);
    if (pointer === undefined) {
      const table = this.api.__indirect_function_table;
      const run = (...args: number[]): unknown => callback.run(this.user as User, ...args);
      this.pointers.set(callback, (pointer = table.grow(1)));
      table.set(pointer, asWasmFunction(run, callback.parameters, callback.returns));
    }
    return pointer;
  }

  private get heapEnd(): number {
    return this.heap.int(this.heapEndVariable);
  }

  /** The build's default takes no locks. Its C library would also spin to sleep, run as root and have pages of 64 KiB. */
  private useUnixVfs(): void {
    const { api, heap, scratch } = this;
    const named = (name: string): number => (heap.bytes.write(`${name}\0`, scratch), scratch);
    const vfs = api.sqlite3_vfs_find(named("unix"));
    api.sqlite3_vfs_register(vfs, 1);
    for (const each of [
      vfs,
      ...["excl", "dotfile", "none"].map((kind) => api.sqlite3_vfs_find(named(`unix-${kind}`))),
    ]) {
      heap.setInt(each + VFS_SLEEP, this.pointerTo(SLEEP));
      heap.setInt(each + VFS_RANDOMNESS, this.pointerTo(RANDOMNESS));
    }
    const setSystemCall = api.__indirect_function_table.get(heap.int(vfs + VFS_SET_SYSTEM_CALL));
    for (const [name, value] of Object.entries({ geteuid: USER.uid, getpagesize: PAGE_BYTES }))
      ensure(setSystemCall(vfs, named(name), this.pointerTo(constant(value))) === 0, `SQLite lets ${name} be replaced`);
  }
}
