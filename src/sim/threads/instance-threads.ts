/** The part of an instance's `Kernel` that deals with other threads. It holds the instance's copies of shared memory. */
import type { Syscall, Letter } from "../../types/syscall";
import { Endpoint } from "../channels/endpoint";
import type { Access, Kernel, ThreadKernel } from "../kernel";
import type { Process } from "../process";
import { Mapping } from "./shared-memory";
import type { Patch, SharedMemory } from "./shared-memory";

interface Inputs extends Pick<Kernel, "call"> {
  input<T>(read: () => T): T;
}

/** An entry of a thread's log: what other threads had changed when it went on. */
export class MemoryUpdate {
  constructor(readonly patches: readonly Patch[]) {}
}

/** Objects that stand for one memory differ, as those from `structuredClone` do. Only a write shows that they are one. */
function isSameMemory(one: Uint8Array, other: Uint8Array): boolean {
  const first = one[0] as number;
  if (one.length !== other.length || other[0] !== first) return false;
  one[0] = ~first;
  const same = other[0] !== first;
  one[0] = first;
  return same;
}

export class InstanceThreads implements ThreadKernel {
  /** It works on an old copy of some memory, until its next input. */
  isStale = false;
  private readonly copies = new Map<number, Buffer>();
  /** `among` is how many copies it was compared with. */
  private readonly known = new WeakMap<object, { id: number | undefined; among: number }>();
  /** Accesses that may yet be made without a call. */
  private gap = 0;

  constructor(
    private readonly instance: Inputs,
    private readonly process: Process,
  ) {}

  openPorts(): readonly number[] {
    return this.instance.input(() => Endpoint.pair("other").map((end) => this.process.channels.add(end)));
  }

  openBroadcast(name: string): number {
    return this.instance.input(() => this.process.channels.add(this.process.threads.openBroadcast(name)));
  }

  tell(channel: number, letter: Letter): void {
    this.instance.input(() => this.process.threads.post(this.process, channel, letter));
  }

  close(channel: number): void {
    this.instance.input(() => this.process.channels.remove(channel)?.release());
  }

  share(buffer: SharedArrayBuffer): number {
    const { threads } = this.process;
    return this.idOf(buffer) ?? this.addCopy(buffer, () => threads.addMemory(buffer.byteLength));
  }

  map(id: number, byteLength: number): SharedArrayBuffer {
    if (!this.copies.has(id)) this.addCopy(new SharedArrayBuffer(byteLength), () => this.process.threads.memory(id));
    return this.copies.get(id)?.buffer as SharedArrayBuffer;
  }

  idOf(buffer: SharedArrayBuffer): number | undefined {
    const { copies } = this;
    const known = this.known.get(buffer);
    if (known?.id !== undefined || (known?.among ?? 0) === copies.size) return known?.id;
    const bytes = new Uint8Array(buffer);
    const id = [...copies].find(([, copy]) => isSameMemory(bytes, copy))?.[0];
    this.known.set(buffer, { id, among: copies.size });
    return id;
  }

  skipsAccess(): boolean {
    return this.gap-- > 0;
  }

  access(access: Access): void {
    this.gap = (this.instance.call({ name: "memory", ...access }) as { gap: number }).gap;
  }

  addWaiter(memory: number, offset: number): number {
    return this.instance.input(() => this.process.channels.add(this.process.threads.addWaiter(memory, offset)));
  }

  notify(memory: number, offset: number, count: number): number {
    return this.instance.input(() => this.process.threads.notify(memory, offset, count));
  }

  sharedEnv(variables?: Readonly<Record<string, string>>): Readonly<Record<string, string>> {
    return this.instance.input(() => {
      const shared = (this.process.thread.sharedEnv ??= { variables: {} });
      return (shared.variables = variables ?? shared.variables);
    });
  }

  beginTask(replaying: boolean): void {
    this.gap = 0;
    if (replaying) return;
    this.catchUp();
    this.process.thread.pace.beginTask();
  }

  /** It has run again up to where it was interrupted, which may be at a `call`. */
  resume(call: Syscall | undefined): void {
    const { thread, sim } = this.process;
    this.catchUp(call);
    thread.pace.resume();
    if (![...thread.mappings.values()].every(({ isFaithful }) => isFaithful)) sim.halt({ kind: "unrepeatable" });
  }

  /** Brings its copies up to date. */
  catchUp(resumedAt?: Syscall): void {
    const { thread, threads, log } = this.process;
    const assigns = resumedAt?.name === "memory" && resumedAt.elements ? resumedAt : undefined;
    const patches: Patch[] = [];
    threads.checkEndless();
    for (const [id, mapping] of thread.mappings) {
      if (assigns?.elements && id === assigns.memory) mapping.acquireStale(assigns.elements);
      else for (const patch of mapping.acquire()) patches.push(patch);
    }
    this.isStale = assigns !== undefined;
    if (patches.length === 0) return;
    const update = new MemoryUpdate(patches);
    log.add(update, undefined, patches.length * (patches[0] as Patch).bytes.length);
    this.apply(update);
  }

  apply({ patches }: MemoryUpdate): void {
    for (const { memory, offset, bytes } of patches) this.copies.get(memory)?.set(bytes, offset);
  }

  private addCopy(buffer: SharedArrayBuffer, find: () => SharedMemory): number {
    const { mappings } = this.process.thread;
    const { id, update } = this.instance.input(() => {
      const mapping = new Mapping(find());
      mappings.set(mapping.memory.id, mapping);
      return { id: mapping.memory.id, update: new MemoryUpdate(mapping.acquire()) };
    });
    this.copies.set(id, ((mappings.get(id) as Mapping).copy = Buffer.from(buffer)));
    this.known.set(buffer, { id, among: 0 });
    this.apply(update);
    return id;
  }
}
