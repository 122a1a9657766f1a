/**
 * What the threads of one process share, and the system calls between them.
 *
 * A worker thread is a `Process` with its own event queue, log and channels, and with the pid and the files of its `main`.
 * The scheduler treats it like any other. The table of processes and the oracle know only the main thread.
 */
import { BeyondLimits } from "../../types/errors";
import { setMember } from "../../types/members";
import { Errno } from "../../types/syscall";
import type { Letter, Syscall, SyscallResult, ThreadSyscall } from "../../types/syscall";
import { Endpoint } from "../channels/endpoint";
import type { Halt } from "../hooks";
import type { Ending, Process } from "../process";
import { AccessPace } from "./access-pace";
import { SharedMemory } from "./shared-memory";
import type { Mapping } from "./shared-memory";

const MAX_LIVING_THREADS = 256;
/** Of those that are no calls. */
const ACCESSES_PER_US = 4;

const spinsOnPlainRead = (): BeyondLimits =>
  new BeyondLimits(
    "a thread used up limits.work in a loop, and another then changed the memory that they share, which might have ended the loop",
    "Let the loop read with Atomics.load, or wait with Atomics.wait. If it ends by itself, raise limits.work.",
  );

/** What one thread has, beyond what every process has. */
export class ThreadState {
  readonly mappings = new Map<number, Mapping>();
  readonly pace = new AccessPace();
  /** The same object in all threads that share their environment. Its `variables` are replaced, and never changed. */
  sharedEnv: { variables: Readonly<Record<string, string>> } | undefined;
  /** The descriptors that it has opened, if they are closed when it ends. */
  descriptors: Set<number> | undefined;
  /** Set once it is taken to loop for ever. */
  endless: Halt | undefined;

  constructor(
    readonly id: number,
    readonly startedBy?: Process,
  ) {}

  releaseMemory(): void {
    for (const mapping of this.mappings.values()) mapping.release();
  }
}

export class ThreadGroup {
  /** The living worker threads, oldest first. */
  workers: readonly Process[] = [];
  private started = 0;
  private readonly memories: SharedMemory[] = [];
  /** The name of each broadcast channel's end. */
  private readonly broadcasts = new Map<Endpoint, string>();
  /** The place that each waits on, oldest first. */
  private readonly waiters = new Map<Endpoint, string>();

  constructor(private readonly main: Process) {}

  /** Why the run must stop, if the process cannot go on because a thread loops for ever. */
  get endless(): Halt | undefined {
    this.checkEndless();
    return [this.main, ...this.workers].find(({ thread }) => thread.endless)?.thread.endless;
  }

  /** A loop that was given up on would have gone otherwise, had it read what has changed since. */
  checkEndless(): void {
    for (const { thread, sim } of [this.main, ...this.workers]) {
      if (thread.endless && [...thread.mappings.values()].some((mapping) => mapping.isOutdated))
        sim.halt({ kind: "error", error: spinsOnPlainRead() });
    }
  }

  execute(caller: Process, call: ThreadSyscall): SyscallResult {
    switch (call.name) {
      case "clone":
        return this.start(caller, call);
      case "terminate":
        return this.workers.find(({ thread }) => thread.id === call.thread)?.end({ cause: "exit", status: 1 });
      case "post":
        return this.post(caller, call.channel, call.letter);
      case "poll":
        return this.poll(caller, call.channel);
      case "memory":
        return this.access(caller, call);
    }
  }

  post({ channels }: Process, channel: number, { body, ports }: Letter): void {
    const from = channels.get(channel);
    const moved = ports.flatMap((port) => channels.remove(port) ?? []);
    const name = from && this.broadcasts.get(from);
    if (name === undefined) return Endpoint.post(from?.peer, body, moved);
    for (const [end, other] of this.broadcasts) if (end !== from && other === name) Endpoint.post(end, body, []);
  }

  openBroadcast(name: string): Endpoint {
    return register(this.broadcasts, name);
  }

  /** It gets "end" when it is notified. */
  addWaiter(memory: number, offset: number): Endpoint {
    return register(this.waiters, `${memory} ${offset}`);
  }

  notify(memory: number, offset: number, count: number): number {
    const woken = [...this.waiters].filter(([, place]) => place === `${memory} ${offset}`).slice(0, count);
    for (const [waiter] of woken) {
      this.waiters.delete(waiter);
      waiter.push({ type: "end" });
    }
    return woken.length;
  }

  addMemory(byteLength: number): SharedMemory {
    return (this.memories[this.memories.length] = new SharedMemory(this.memories.length + 1, byteLength));
  }

  memory(id: number): SharedMemory {
    return this.memories[id - 1] as SharedMemory;
  }

  /** A worker has been stopped. Those that it started end with it. */
  remove(worker: Process, ending: Ending): void {
    const { thread, files, channels, sim } = worker;
    if (this.main.alive) {
      this.checkEndless();
      thread.releaseMemory();
      for (const mapping of thread.mappings.values()) mapping.memory.mappings.delete(mapping);
      for (const fd of thread.descriptors ?? []) files.execute({ name: "close", fd });
      files.releaseLocks(worker);
      sim.events.emit("threadEnded", worker, ending);
    }
    this.workers = this.workers.filter((other) => other !== worker);
    sim.removeThread(worker);
    channels.closeAll();
    this.endThreadsOf(worker);
  }

  endThreadsOf(starter: Process): void {
    for (const worker of this.workers)
      if (worker.thread.startedBy === starter) worker.end({ cause: "exit", status: 1 });
  }

  /** Keeps track of who must close a descriptor. */
  noteFileCall({ thread }: Process, call: Syscall, result: SyscallResult): void {
    if (call.name === "open" && typeof result === "number") thread.descriptors?.add(result);
    if (call.name === "close") for (const worker of this.workers) worker.thread.descriptors?.delete(call.fd);
  }

  private start(starter: Process, call: Syscall<"clone">): SyscallResult<"clone"> {
    if (this.workers.length >= MAX_LIVING_THREADS) return new Errno("EAGAIN");
    const { main } = this;
    const [ours, theirs] = Endpoint.pair("other");
    const thread = new ThreadState(++this.started, starter);
    if (call.sharesEnv) thread.sharedEnv = starter.thread.sharedEnv;
    if (call.closesFiles) thread.descriptors = new Set();
    const worker = main.host.startThread(main, thread, {
      argv: call.argv,
      cwd: main.files.cwd,
      seed: `${main.seed}/thread ${thread.id}`,
      boot: main.boot,
      env: { ...call.env },
      onEnd: (ending) => {
        const code = "status" in ending && typeof ending.status === "number" ? ending.status : 1;
        ours.push({ type: "exit", code, signal: null });
      },
    });
    const start = { id: thread.id, title: call.title, control: worker.channels.add(theirs) };
    const files = main.inherited?.files ?? [];
    worker.inherited = { channels: [], files, ipc: undefined, execArgv: call.execArgv, thread: start };
    this.workers = [...this.workers, worker];
    worker.post((program) => program.runMain());
    worker.endWhenDrained();
    const channel = starter.channels.add(ours);
    this.post(starter, channel, call.letter);
    main.sim.connected = true;
    main.sim.events.emit("threadStarted", worker);
    return { thread: thread.id, channel };
  }

  private poll({ channels, thread, sim }: Process, channel: number): SyscallResult<"poll"> {
    const port = channels.get(channel);
    thread.pace.watch(`port ${channel}`, () => port?.last);
    return port?.hasMessage ? channels.take(channel, sim.clock.nowUs) : undefined;
  }

  private access({ thread, sim }: Process, { memory, offset, size }: Syscall<"memory">): SyscallResult<"memory"> {
    const mapping = thread.mappings.get(memory) as Mapping;
    const look = (): string => mapping.copy.toString("hex", offset, offset + size);
    // Where a plain assignment goes is not known.
    if (size > 0) thread.pace.watch(`${memory} ${offset}`, look);
    const gap = mapping.isStale ? 0 : thread.pace.nextGap();
    sim.clock.advanceTo(sim.clock.nowUs + Math.floor(gap / ACCESSES_PER_US));
    return { gap, found: new Uint8Array(mapping.copy.subarray(offset, offset + size)) };
  }
}

function register(table: Map<Endpoint, string>, key: string): Endpoint {
  const endpoint = new Endpoint("other");
  table.set(endpoint, key);
  setMember(endpoint, "onClose", () => void table.delete(endpoint));
  return endpoint;
}
