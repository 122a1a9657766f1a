/**
 * A process as the machine sees it: its descriptors, its event queue and whether it may run. It can be held, paused or
 * ended at any system call. Once it has ended, none of its code runs and none of its pending calls takes effect.
 */
import { Errno } from "../types/syscall";
import type { Syscall, SyscallResult } from "../types/syscall";
import { ENVIRONMENT } from "../types/world";
import { toMicroseconds } from "./clock";
import type { Clock } from "./clock";
import type { FileTable } from "./disk";
import { EventQueue } from "./event-queue";
import type { Alarm, PoolCall } from "./event-queue";
import { NO_TICKET } from "./hooks";
import type { Ticket } from "./hooks";
import { Instance, Task } from "./instance";
import type { Job } from "./instance";
import { DEAD } from "./kernel";
import type { Program } from "./kernel";
import type { Machine } from "./machine";

export type Ending =
  | { cause: "drained" | "kill" | "powerLoss" }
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
}

const INIT_PID = 1;
/** Blocking sleeps that give way to the runner even when no other process has work yet. Each costs a re-execution. */
const COURTEOUS_SLEEPS = 3;

export class Process {
  readonly ppid = INIT_PID;
  readonly env = ENVIRONMENT;
  readonly argv: readonly string[];
  readonly seed: string;
  readonly boot: (kernel: Instance) => Program;
  readonly startedAt: number;
  readonly files: FileTable;
  readonly events = new EventQueue();
  /** Every task and input so far. Kept only where another process could interrupt this one. */
  readonly log: unknown[] | undefined;
  alive = true;
  /** It does not run before this time. */
  pausedUntilUs = 0;
  timersFired = 0;
  /** Whether the call now being aimed is on the thread pool while other events wait. */
  overlapping = false;
  private instance: Instance | undefined;
  private readonly jobs: Job[] = [];
  /** Where it was unwound, with the ticket of the call that it is yet to make. */
  private stopped: { ticket: Ticket } | undefined;
  private sleeps = 0;
  private exitPhase: "staying" | "draining" | "warned" = "staying";
  /** The stack behind the completion that is being delivered: a `writeFile` has none of its own after its first call. */
  private site: string | undefined;

  constructor(
    readonly machine: Machine,
    readonly pid: number,
    private readonly options: ProcessOptions,
  ) {
    ({ argv: this.argv, seed: this.seed, boot: this.boot } = options);
    this.startedAt = machine.clock.monotonicMs;
    this.files = machine.disk.openTable(options.cwd);
    this.log = machine.concurrent ? [] : undefined;
    this.instance = new Instance(this, false);
  }

  /** Queues a job as a task of its own. `P` is what `boot` returns. */
  post<P extends Program>(job: Job<P>): void {
    this.sleeps = 0;
    this.jobs.push(job as Job);
  }

  /** From now on it ends when its event loop is empty, as a Node program does. */
  endWhenDrained(): void {
    if (this.exitPhase === "staying") this.exitPhase = "draining";
  }

  /** Ends it cleanly, whatever is still pending. */
  finish(): void {
    this.post((program, report) => {
      program.finish();
      report(() => this.end({ cause: "drained" }));
    });
  }

  end(ending: Ending): void {
    if (!this.alive) return;
    this.freeze();
    this.files.closeAll();
    this.machine.remove(this);
    this.options.onEnd(ending);
  }

  /** It runs nothing, its timers included, until this much time has passed. */
  pause(ms: number): void {
    this.pausedUntilUs = this.machine.clock.nowUs + toMicroseconds(ms);
  }

  /** Stops its code for good, and tells nobody. */
  freeze(): void {
    this.alive = false;
    this.instance?.end();
  }

  /** Whether it is in the middle of synchronous code. */
  get interrupted(): boolean {
    return this.stopped !== undefined;
  }

  get runnable(): boolean {
    const { clock, scheduler } = this.machine;
    if (!this.alive || this.pausedUntilUs > clock.nowUs) return false;
    if (this.stopped || this.jobs.length > 0 || this.events.peek(clock.nowUs, scheduler.tasksRun)) return true;
    return this.exitPhase !== "staying" && !this.events.keepsAlive;
  }

  /** When it next has something to do, if it has nothing now. */
  get wakesAtUs(): number {
    return this.pausedUntilUs > this.machine.clock.nowUs ? this.pausedUntilUs : this.events.nextTimerUs;
  }

  /** Runs one task. It must be runnable. */
  step(): void {
    const instance = (this.instance ??= new Instance(this, true));
    if (instance.replaying) return instance.runLogged();
    this.machine.budget.spendTask();
    if (!this.alive) return;
    this.site = undefined;
    const job = this.jobs.shift();
    if (job) return instance.run(new Task(job));
    const event = this.events.peek(this.machine.clock.nowUs, this.machine.scheduler.tasksRun);
    if (!event) return this.drain();
    this.events.take(event);
    if (this.exitPhase === "warned") this.exitPhase = "draining";
    if (event.kind === "call") return this.advance(event, instance);
    if (event.dueUs > 0) this.timersFired += 1;
    // An immediate takes time too, or a loop of them would starve every timer.
    else this.machine.clock.chargeRead();
    instance.run(new Task(event.id));
  }

  /** Carries out a call as it is. */
  execute(call: Syscall): SyscallResult {
    if (call.name !== "kill") return this.files.execute(call);
    return this.machine.signal(call.pid, call.signal) ? undefined : new Errno("ESRCH");
  }

  callNow(call: Syscall): SyscallResult {
    const site = this.locate();
    const resumed = this.resume();
    const ticket = resumed?.ticket ?? this.machine.hooks.aim(this, call);
    if (!resumed && this.yieldsBefore(call, ticket, site)) this.unwind(ticket);
    return this.perform(call, ticket, site);
  }

  submit(id: number, call: Syscall): void {
    this.events.addCall({ kind: "call", id, call, site: this.locate(), notBeforeTask: 0 });
  }

  setTimer(id: number, delayUs: number): Alarm {
    this.machine.hooks.sensed?.("the clock");
    return this.events.addTimer(id, this.machine.clock.nowUs + Math.max(1, delayUs));
  }

  readClock(): Clock {
    this.machine.hooks.sensed?.("the clock");
    if (!this.resume() && this.yieldsBefore(undefined, NO_TICKET, undefined)) this.unwind(NO_TICKET);
    this.machine.clock.chargeRead();
    return this.machine.clock;
  }

  sleep(us: number): void {
    if (this.resume()) return;
    const { clock, scheduler, hooks } = this.machine;
    hooks.sensed?.("the clock");
    const untilUs = clock.nowUs + us;
    const givesWay = this.log && (this.sleeps++ < COURTEOUS_SLEEPS || scheduler.othersWakeBy(this, untilUs));
    if (!givesWay && untilUs < Infinity) return clock.advanceTo(untilUs);
    this.pausedUntilUs = untilUs;
    this.unwind(NO_TICKET);
  }

  private locate(): string | undefined {
    const { hooks } = this.machine;
    return hooks.locate && (hooks.locate() ?? this.site);
  }

  private resume(): { ticket: Ticket } | undefined {
    const { stopped } = this;
    this.stopped = undefined;
    return stopped;
  }

  private unwind(ticket: Ticket): never {
    this.stopped = { ticket };
    this.instance?.end();
    this.instance = undefined;
    throw DEAD;
  }

  /** Applies a pause, a switch or the end of its time slice. True if others must run before it goes on. */
  private yieldsBefore(call: Syscall | undefined, ticket: Ticket, site: string | undefined): boolean {
    const { clock, scheduler, hooks, concurrent } = this.machine;
    if (ticket.pauseMs !== undefined) {
      hooks.held?.(this, call, ticket, site);
      this.pause(ticket.pauseMs);
      if (!concurrent) clock.advanceTo(this.pausedUntilUs);
      return concurrent;
    }
    if (!concurrent || !(ticket.switchAway || scheduler.sliceIsOver(this))) return false;
    hooks.held?.(this, call, ticket, site);
    scheduler.hold(this);
    return true;
  }

  private perform(call: Syscall, ticket: Ticket, site: string | undefined): SyscallResult {
    const { budget, clock, hooks } = this.machine;
    budget.spendCall(call);
    if (!this.alive) return undefined;
    clock.chargeCall(call.name === "fsync" || call.name === "fdatasync");
    try {
      return hooks.perform(this, call, ticket, site);
    } catch (error) {
      // Runaway recursion in the program can end anywhere, here too. Nothing else thrown here is the program's to catch.
      if (error instanceof RangeError && error.message.includes("call stack")) throw error;
      this.machine.halt({ kind: "error", error });
      return undefined;
    }
  }

  /** Takes a call on the thread pool as far as its ticket lets it go. */
  private advance(pending: PoolCall, instance: Instance): void {
    const { hooks, scheduler } = this.machine;
    const { call, site } = pending;
    const delay = (tasks: number, ticket: Ticket): void => {
      hooks.held?.(this, call, ticket, site);
      this.events.delay(pending, scheduler.tasksRun + tasks);
    };
    if (!pending.ticket) {
      this.overlapping = this.events.hasReady;
      const ticket = (pending.ticket = hooks.aim(this, call));
      this.overlapping = false;
      if (this.yieldsBefore(call, ticket, site)) return this.events.putBack(pending);
      if (ticket.delayEffect) return delay(ticket.delayEffect, { delayEffect: ticket.delayEffect });
    }
    if (!pending.outcome) {
      const { delayResult } = pending.ticket;
      pending.outcome = { result: this.perform(call, pending.ticket, site) };
      if (!this.alive) return;
      if (delayResult) return delay(delayResult, { delayResult });
    }
    this.site = site;
    instance.run(new Task(pending.id, pending.outcome.result));
  }

  private drain(): void {
    if (this.exitPhase === "warned") return this.finish();
    this.exitPhase = "warned";
    this.post((program) => program.beforeExit());
  }
}
