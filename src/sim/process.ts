/**
 * A process as the machine sees it: its descriptors, its event queue and whether it may run. It can be held, paused or
 * ended at any system call. Once it has ended, none of its code runs and none of its pending calls takes effect.
 *
 * A worker thread is one of these too: see `threads/thread-group.ts`.
 */
import { ensure } from "../types/errors";
import type { Family } from "../types/plan";
import { Errno, isFileCall, isThreadCall } from "../types/syscall";
import type { Syscall, SyscallResult } from "../types/syscall";
import { USER } from "../types/machine";
import { CallDispatcher } from "./call-dispatcher";
import type { CallStack } from "./call-stack";
import { ChannelTable } from "./channels/channel-table";
import type { Delivery, Endpoint } from "./channels/endpoint";
import { toMicroseconds } from "./clock";
import type { FileTable } from "./disk";
import { EventQueue, Reader } from "./event-queue";
import type { Alarm, ChannelOwner, LoopEvent } from "./event-queue";
import type { Halt } from "./hooks";
import type { Host } from "./host";
import { InputLog } from "./input-log";
import { Instance, Task } from "./instance";
import type { Job } from "./instance";
import type { Inherited, ProcessRow, Program } from "./kernel";
import type { OperatingSystem } from "./os";
import type { Simulation } from "./simulation";
import { spawnChild } from "./spawning";
import type { Stream } from "./spawning";
import { nameOf, systemFilesOf, wordsOf } from "./system-files";
import { ThreadGroup, ThreadState } from "./threads/thread-group";

export type Ending =
  | { cause: "kill" | "powerLoss" }
  | { cause: "drained"; status: number }
  | { cause: "exit"; status: number | NodeJS.Signals; stack?: string | undefined }
  | { cause: "crash"; error: unknown };

export interface ProcessOptions<P extends Program = Program> {
  argv: readonly string[];
  cwd: string;
  /** Feeds its randomness. */
  seed: string;
  /** Makes its JavaScript side. It is called again each time that the process is resumed in synchronous code. */
  boot: (kernel: Instance) => P;
  onEnd: (ending: Ending) => void;
  env?: Readonly<Record<string, string>>;
  parent?: Process;
  /** It leads a process group of its own. */
  detached?: boolean;
}

const INIT_PID = 1;
/** These alone do not bring a process in touch with another. */
const SOLITARY_CALLS: ReadonlySet<string> = new Set(["watch", "release", "bind", "sendto"]);

export class Process {
  readonly sim: Simulation;
  /** The main thread of its process, which stands for that. Itself, unless it is a worker thread. */
  readonly main: Process;
  readonly env: Readonly<Record<string, string>>;
  readonly parent: Process | undefined;
  readonly group: number;
  readonly argv: readonly string[];
  readonly seed: string;
  readonly boot: (kernel: Instance) => Program;
  readonly startedAt: number;
  readonly startTicks: number;
  readonly files: FileTable;
  readonly channels: ChannelTable;
  readonly calls: CallDispatcher;
  readonly events = new EventQueue();
  readonly log = new InputLog();
  streams: readonly Stream[] = [];
  inherited: Inherited | undefined;
  /** How many children it has started, and whether they get the pids of dead processes. */
  children = 0;
  reusesPids: boolean;
  /** The child that it has made way for, as a shell does for its last command. */
  successor: Process | undefined;
  /** What it has set `process.title` to. */
  title: string | undefined;
  alive = true;
  /** It does not run before this time. */
  pausedUntilUs = 0;
  /** For the scheduler: it had nothing to do before `untilUs` when its host's `changes` were `since`. */
  readonly idle = { since: -1, untilUs: 0 };
  timersFired = 0;
  referencedTimersFired = 0;
  /** Whether the call now being aimed is on the thread pool while other events wait. */
  overlapping = false;
  /** Of the call on the thread pool that is being made or delivered, if it was noted. */
  callStack: CallStack | undefined;
  /** What its latest task is. `timer` is a timer's that has made no system call, as one that reports a timeout is. */
  task: "timer" | "timer with calls" | "other" = "other";
  /** Whether it has ever listened on a socket. */
  listens = false;
  /** The socket that failed, if that is the last thing that has happened to it. */
  brokenSocket: Endpoint | undefined;
  /** The latest error that it did not catch, though a handler may have taken it. */
  uncaught: { error: unknown } | undefined;
  lastSignal: NodeJS.Signals | undefined;
  /** The family of the fault that has asked it to stop. However it then ends, that family's promise applies. */
  stoppedBy: Family | undefined;
  private readonly channelOwner: ChannelOwner;
  private graceEndsUs = Infinity;
  private instance: Instance | undefined;
  /** These two are made on first use. */
  private threadGroup: ThreadGroup | undefined;
  private threadState: ThreadState | undefined;
  /** None of its threads runs before this time. */
  private allPausedUntilUs = 0;
  /** When its latest pause by a fault ends. */
  private pauseEndsUs = -Infinity;
  private readonly jobs: Job[] = [];
  private exitPhase: "staying" | "draining" | "warned" = "staying";

  constructor(
    readonly host: Host,
    readonly pid: number,
    private readonly options: ProcessOptions,
    worker?: { main: Process; thread: ThreadState },
  ) {
    this.main = worker?.main ?? this;
    this.threadState = worker?.thread;
    ({ argv: this.argv, seed: this.seed, boot: this.boot } = options);
    const sim = (this.sim = host.sim);
    this.startedAt = worker?.main.startedAt ?? sim.clock.monotonicMs;
    this.startTicks = host.ticks;
    this.files =
      worker?.main.files ??
      host.disk.openTable(
        options.cwd,
        USER,
        systemFilesOf(this, (name) => sim.events.emit("missed", this, { kind: "program", name, probe: true })),
      );
    this.channels = new ChannelTable(host, this.files, options.parent);
    this.channelOwner = { channels: this.channels };
    this.calls = new CallDispatcher(this, sim);
    this.env = options.env ?? host.os.environment.variables;
    this.parent = worker?.main.parent ?? options.parent;
    this.group = worker?.main.group ?? (options.parent && !options.detached ? options.parent.group : pid);
    this.reusesPids = options.parent?.reusesPids ?? false;
    this.instance = new Instance(this, false);
  }

  get ppid(): number {
    return this.parent?.alive ? this.parent.pid : INIT_PID;
  }

  get row(): ProcessRow {
    const {
      pid,
      ppid,
      group,
      argv,
      parent,
      sim: { clock },
    } = this;
    return {
      pid,
      ppid,
      group,
      argv,
      name: nameOf(this),
      words: wordsOf(this),
      startedMs: Math.round(this.host.wallMs - clock.monotonicMs + this.startedAt),
      orphaned: parent?.alive === false,
      msSincePause: (clock.nowUs - this.pauseEndsUs) / 1000,
    };
  }

  /** The spec's process from which it descends, dead or alive; itself, if it is one. */
  get ancestor(): Process {
    return this.parent?.ancestor ?? this.main;
  }

  get threads(): ThreadGroup {
    return (this.main.threadGroup ??= new ThreadGroup(this.main));
  }

  get thread(): ThreadState {
    return (this.threadState ??= new ThreadState(0));
  }

  /** Whether its process has a worker thread. */
  get hasThreads(): boolean {
    const { threadGroup } = this.main;
    return threadGroup !== undefined && threadGroup.workers.length > 0;
  }

  /** The main thread and the workers. */
  get allThreads(): readonly Process[] {
    return [this.main, ...(this.main.threadGroup?.workers ?? [])];
  }

  /** Queues a job as a task of its own. `P` is what `boot` returns. */
  post<P extends Program>(job: Job<P>): void {
    this.calls.sleeps = 0;
    if (this.hasThreads) for (const worker of this.threads.workers) worker.calls.sleeps = 0;
    this.jobs.push(job as Job);
    this.host.wake();
  }

  /** From now on it ends when its event loop is empty, as a Node program does. */
  endWhenDrained(): void {
    if (this.exitPhase === "staying") this.exitPhase = "draining";
    this.host.wake();
  }

  /** Ends it cleanly, whatever is still pending. */
  finish(): void {
    const endless = this.threadGroup?.endless;
    if (endless) return this.sim.halt(endless);
    // A child that blocks, as a shell does on its command, would never get to it.
    const blocks = this.parent && this.calls.stopped && this.blockedUntilUs > this.sim.clock.nowUs;
    if (blocks) return this.end({ cause: "drained", status: 0 });
    this.post((program, report) => {
      const status = program.finish();
      report(() => this.end({ cause: "drained", status }));
    });
  }

  /** A worker thread ends alone, unless it is killed. */
  end(ending: Ending): void {
    if (!this.alive) return;
    this.host.wake();
    if (this.main !== this && ending.cause === "kill") return this.main.end(ending);
    for (const { calls } of this.main === this ? this.allThreads : [this]) {
      if (calls.marked && ending.cause !== "powerLoss") this.files.abandon(calls.marked);
      calls.marked = undefined;
    }
    this.freeze();
    if (this.main !== this) {
      this.options.onEnd(ending);
      return this.threads.remove(this, ending);
    }
    this.threadGroup?.endThreadsOf(this);
    this.files.closeAll();
    this.channels.closeAll();
    this.host.remove(this);
    this.options.onEnd(ending);
    this.sim.events.emit("ended", this, ending);
    if (!this.host.os.endsChildren || ending.cause === "powerLoss") return;
    for (const child of this.host.children) {
      if (child.parent === this && !child.options.detached) child.end({ cause: "exit", status: "SIGKILL" });
    }
  }

  signal(name: NodeJS.Signals, canBeCaught = name !== "SIGKILL"): void {
    this.lastSignal = name;
    const handlers = this.calls.stopped?.instance ?? this.instance;
    if (!canBeCaught || handlers?.diesOf(name))
      this.end({ cause: "exit", status: name, stack: this.sim.hooks.locate?.() });
    else this.post((program) => program.signal(name));
  }

  /** Whether it has a handler for a signal that would otherwise end it. */
  catches(name: NodeJS.Signals): boolean {
    return (this.calls.stopped?.instance ?? this.instance)?.diesOf(name) === false;
  }

  /** Sends it a signal, and SIGKILL if it has not ended when `graceMs` have passed. */
  askToStop(name: NodeJS.Signals, by: Family, graceMs: number): void {
    this.stoppedBy = by;
    this.graceEndsUs = this.sim.clock.nowUs + toMicroseconds(graceMs);
    this.endWhenDrained();
    this.signal(name);
  }

  /** Its process runs nothing, timers included, until this much time has passed. Gives that time. */
  pause(ms: number): number {
    const untilUs = (this.main.pauseEndsUs = this.sim.clock.nowUs + toMicroseconds(ms));
    return this.hasThreads ? (this.main.allPausedUntilUs = untilUs) : (this.pausedUntilUs = untilUs);
  }

  /** A task has used all its fuel. Other threads go on, since they may be about to terminate this one or to end its loop. */
  exhausted(halt: Halt): void {
    if (!this.hasThreads || (this.main === this && this.thread.mappings.size === 0)) return this.sim.halt(halt);
    this.thread.endless = halt;
    this.sim.events.emit("remark", this, "it uses up limits.work, and is taken to loop for ever");
    this.calls.abandon();
  }

  /** Stops its code for good, and tells nobody. */
  freeze(): void {
    this.alive = false;
    this.channelOwner.channels = undefined;
    this.instance?.end();
  }

  /** Ends its JavaScript side alone. Its next task makes a new one, which runs against the log. */
  dropInstance(): Instance | undefined {
    const { instance } = this;
    instance?.end();
    this.threadState?.releaseMemory();
    this.instance = undefined;
    return instance;
  }

  /** Whether it is in the middle of synchronous code. */
  get interrupted(): boolean {
    return this.calls.stopped !== undefined;
  }

  get runnable(): boolean {
    if (this.killedAtUs <= this.sim.clock.nowUs) return this.alive;
    if (!this.alive || this.blockedUntilUs > this.sim.clock.nowUs) return false;
    if (this.calls.stopped || this.jobs.length > 0 || this.nextEvent) return true;
    return this.exitPhase !== "staying" && !this.events.keepsAlive;
  }

  /** When it next has something to do, if it has nothing now. */
  get wakesAtUs(): number {
    const blocked = this.blockedUntilUs > this.sim.clock.nowUs;
    return Math.min(this.killedAtUs, blocked ? this.blockedUntilUs : this.events.nextDueUs);
  }

  /** Runs one task. It must be runnable. */
  step(): void {
    ensure(this.alive, "a dead process runs no task");
    if (this.killedAtUs <= this.sim.clock.nowUs) return this.signal("SIGKILL");
    const instance = (this.instance ??= new Instance(this, true));
    if (instance.replaying) return instance.runLogged();
    this.sim.budget.spendTask();
    if (!this.alive) return;
    this.calls.stack = this.callStack = undefined;
    this.task = "other";
    const job = this.jobs.shift();
    if (job) this.brokenSocket = undefined;
    if (job) return instance.run(new Task(job));
    const event = this.nextEvent;
    if (!event) return this.drain();
    this.events.take(event);
    if (this.exitPhase === "warned") this.exitPhase = "draining";
    if (event.kind === "call") return this.calls.advance(event, instance);
    if (event.kind === "reader") return this.read(event, instance);
    if (event.dueUs > 0 && event.referenced) this.main.referencedTimersFired += 1;
    if (event.dueUs > 0) {
      this.main.timersFired += 1;
      this.sim.scheduler.timersFired += 1;
      [this.task, this.brokenSocket] = ["timer", undefined];
    }
    // An immediate takes time too, or a loop of them would starve every timer.
    else this.sim.clock.chargeRead();
    instance.run(new Task(event.id));
  }

  /** Carries out a call as it is. */
  execute(call: Syscall, delivery?: Delivery): SyscallResult {
    ensure(this.alive, "a dead process makes no call");
    const { execute } = this.host.os;
    return execute ? this.executeBy(execute, call, delivery) : this.executeAsLinux(call, delivery);
  }

  /** Apart, so that `execute` makes no closure. */
  private executeBy(
    execute: NonNullable<OperatingSystem["execute"]>,
    call: Syscall,
    delivery?: Delivery,
  ): SyscallResult {
    return execute(this, call, (own) => this.executeAsLinux(own, delivery));
  }

  private executeAsLinux(call: Syscall, delivery?: Delivery): SyscallResult {
    if (isFileCall(call)) {
      const result = this.files.execute(call, this);
      this.main.threadGroup?.noteFileCall(this, call, result);
      return result;
    }
    if (isThreadCall(call)) return this.threads.execute(this, call);
    if (call.name === "kill")
      return this.host.signal(call.pid || -this.group, call.signal) ? undefined : new Errno("ESRCH");
    this.sim.connected ||= !SOLITARY_CALLS.has(call.name);
    this.listens ||= call.name === "listen";
    if (call.name === "spawn") return spawnChild(this, call);
    const result = this.channels.execute(call, delivery);
    if (call.name === "send" && result instanceof Errno) this.brokenSocket = this.socket(call.channel);
    return result;
  }

  print(fd: number, text: string | Uint8Array): Errno | void {
    const stream = this.streams[fd];
    const { events, budget } = this.sim;
    // What a child says on standard error is often the only clue to why it died.
    if (stream === undefined || fd === 2) events.emit("printed", this, text);
    if (typeof stream !== "object") return;
    const data = typeof text === "string" ? Buffer.from(text) : text;
    budget.spendBytes(data.length);
    if ("file" in stream) this.files.execute({ name: "write", fd: stream.file, data, position: null });
    else return this.channels.get(stream.channel)?.print(data, this.sim.scheduler.tasksRun);
  }

  subscribe(id: number, channel: number): Reader {
    return this.events.addReader(new Reader(id, channel, this.channelOwner));
  }

  setTimer(id: number, delayUs: number): Alarm {
    this.sim.hooks.sensed?.("the clock");
    this.sim.hooks.timerSet?.(delayUs);
    return this.events.addTimer(id, this.sim.clock.nowUs + Math.max(1, delayUs));
  }

  /** No program can save while a fault holds it up. */
  private get killedAtUs(): number {
    return this.graceEndsUs + this.sim.faultDelayUs;
  }

  private get nextEvent(): LoopEvent | undefined {
    return this.events.peek(this.sim.clock.nowUs, this.sim.scheduler.tasksRun, this.exitPhase !== "staying");
  }

  private get blockedUntilUs(): number {
    const ownUs = Math.min(this.pausedUntilUs, this.calls.awaited?.dueUsFor(this.channels) ?? Infinity);
    return Math.max(ownUs, this.main.allPausedUntilUs);
  }

  private read(reader: Reader, instance: Instance): void {
    const event = this.channels.take(reader.channel, this.sim.clock.nowUs);
    reader.spent ||= event?.type === "end" || event?.type === "error" || event?.type === "exit";
    this.sim.clock.chargeRead();
    if (event?.type === "message")
      this.events.continueBatch(reader, this.channels.get(reader.channel)?.unreadEvents ?? 0);
    if (event) this.brokenSocket = event.type === "error" ? this.socket(reader.channel) : undefined;
    if (event) instance.run(new Task(reader.id, event));
  }

  private socket(channel: number): Endpoint | undefined {
    const endpoint = this.channels.get(channel);
    return endpoint?.isSocket ? endpoint : undefined;
  }

  private drain(): void {
    if (this.exitPhase === "warned") return this.finish();
    this.exitPhase = "warned";
    this.post((program) => program.beforeExit());
  }
}
