/**
 * The way of a process's calls into the simulation. The hooks see each system call once, and may have it held, delayed or
 * failed. A process that must wait in synchronous code is unwound here, and is taken up at the same call when it resumes.
 */
import { BeyondLimits } from "../types/errors";
import { isThreadCall } from "../types/syscall";
import type { ChannelEvent, FileSyscall, Syscall, SyscallResult } from "../types/syscall";
import { CallStack } from "./call-stack";
import type { Endpoint } from "./channels/endpoint";
import type { Clock } from "./clock";
import type { PoolCall } from "./event-queue";
import { NO_DIRECTIVE } from "./hooks";
import type { CallDirective } from "./hooks";
import { MAX_LOG_BYTES } from "./input-log";
import { Task } from "./instance";
import type { Instance } from "./instance";
import { DEAD } from "./kernel";
import type { Process } from "./process";
import type { Simulation } from "./simulation";

/** Blocking sleeps that give way to the runner even when no other process has work yet. Each costs a re-execution. */
const COURTEOUS_SLEEPS = 3;

/** In a prompt schedule, after which each process is left to run on. Each costs a re-execution too. */
const MAX_PROMPT_REPORTS = 200;

const isReport = (call: Syscall): boolean =>
  call.name === "post" || call.name === "send" || (call.name === "memory" && call.operation === "notify");

export class CallDispatcher {
  /** Where the process was unwound, with the directive of the call that it is yet to make and the instance that it was. */
  stopped: { directive: CallDirective; instance: Instance | undefined } | undefined;
  /** The call that it is about to make, if that has an effect even when the process dies first. */
  marked: FileSyscall | undefined;
  /** Blocking sleeps since its last job. */
  sleeps = 0;
  /** The channel on which it blocks, until its `pausedUntilUs` at the latest. */
  awaited: Endpoint | undefined;
  /** The stack behind the completion that is being delivered: a `writeFile` has none of its own after its first call. */
  stack: string | undefined;
  /** In a prompt schedule: how often it has told another something, and whether its latest call did. */
  private reports = 0;
  private hasReported = false;

  constructor(
    private readonly process: Process,
    private readonly sim: Simulation,
  ) {}

  receive(channel: number, timeoutUs: number): ChannelEvent | undefined {
    const { nowUs } = this.sim.clock;
    const waited = this.resume() !== undefined;
    if (waited) [this.awaited, this.process.pausedUntilUs] = [undefined, 0];
    const endpoint = this.process.channels.get(channel);
    if (endpoint) endpoint.drainedByBlocking = true;
    const event = this.process.channels.take(channel, nowUs);
    this.awaited = event || waited || timeoutUs <= 0 ? undefined : this.process.channels.get(channel);
    if (!this.awaited) return event;
    if (this.process.hasThreads && timeoutUs < Infinity && !this.givesWayUntil(nowUs + timeoutUs)) {
      this.awaited = undefined;
      return void this.sim.clock.advanceTo(nowUs + timeoutUs);
    }
    this.process.pausedUntilUs = nowUs + timeoutUs;
    return this.unwind(NO_DIRECTIVE);
  }

  callNow(call: Syscall): SyscallResult {
    if (isThreadCall(call) && call.name !== "clone" && !this.process.hasThreads && !this.stopped)
      return this.process.execute(call);
    const stack = this.locate();
    const resumed = this.resume();
    const directive = resumed?.directive ?? this.sim.hooks.direct(this.process, call);
    if (call.alwaysSyncs || call.tearsMapped !== undefined) this.marked = call as FileSyscall;
    if (!resumed && this.yieldsBefore(call, directive, stack)) this.unwind(directive);
    const result = this.perform(call, directive, stack);
    this.marked = undefined;
    return result;
  }

  submit(id: number, call: Syscall): void {
    const callStack = this.sim.hooks.expectsFault ? new CallStack(this.process.callStack) : undefined;
    const pending: PoolCall = { kind: "call", id, call, stack: this.locate(), callStack, notBeforeTask: 0 };
    const { serial } = this.sim.scheduler;
    if (serial) serial.hold(this.process, pending, this.process.task !== "other");
    else this.process.events.addCall(pending);
  }

  readClock(): Clock {
    this.sim.hooks.sensed?.("the clock");
    if (!this.resume() && this.yieldsBefore(undefined, NO_DIRECTIVE, undefined)) this.unwind(NO_DIRECTIVE);
    this.sim.clock.chargeRead();
    return this.sim.clock;
  }

  sleep(us: number): void {
    if (this.resume()) return;
    const { clock, hooks } = this.sim;
    hooks.sensed?.("the clock");
    const untilUs = clock.nowUs + us;
    if (!this.givesWayUntil(untilUs) && untilUs < Infinity) return clock.advanceTo(untilUs);
    this.process.pausedUntilUs = untilUs;
    this.unwind(NO_DIRECTIVE);
  }

  /** Takes a call on the thread pool as far as its directive lets it go. */
  advance(pending: PoolCall, instance: Instance): void {
    const { hooks, scheduler, events } = this.sim;
    const { call, stack } = pending;
    this.process.callStack = pending.callStack;
    const delay = (tasks: number, directive: CallDirective): void => {
      events.emit("held", this.process, call, directive, stack);
      this.process.events.delay(pending, scheduler.tasksRun + tasks);
    };
    if (!pending.directive) {
      this.process.overlapping = this.process.events.hasReady;
      const directive = (pending.directive = hooks.direct(this.process, call));
      this.process.overlapping = false;
      if (this.yieldsBefore(call, directive, stack)) return this.process.events.putBack(pending);
      if (directive.delayEffect) return delay(directive.delayEffect, { delayEffect: directive.delayEffect });
    }
    if (!pending.outcome) {
      const { delayResult } = pending.directive;
      pending.outcome = { result: this.perform(call, pending.directive, stack) };
      if (!this.process.alive) return;
      if (delayResult) return delay(delayResult, { delayResult });
    }
    this.stack = stack;
    instance.run(new Task(pending.id, pending.outcome.result));
  }

  /** Unwinds it, never to be resumed. */
  abandon(): void {
    this.process.pausedUntilUs = Infinity;
    this.stopped = { directive: NO_DIRECTIVE, instance: this.process.dropInstance() };
  }

  private get interruptible(): boolean {
    return this.process.log.entries !== undefined && this.sim.concurrent;
  }

  /** Whether a blocking wait unwinds it. Otherwise the time simply passes. */
  private givesWayUntil(untilUs: number): boolean {
    const { process } = this;
    if (!this.interruptible) return false;
    const sleeps = this.sleeps++;
    // A worker that polls for ever is like a heartbeat: the runner must get a turn now and then, and may end it.
    const isWorker = process.main !== process;
    if (isWorker && untilUs < Infinity) process.main.timersFired += 1;
    const courteous = sleeps < COURTEOUS_SLEEPS || (isWorker && Number.isInteger(Math.log2(sleeps)));
    return courteous || this.sim.scheduler.othersWakeBy(process, untilUs);
  }

  private locate(): string | undefined {
    const { hooks } = this.sim;
    return hooks.locate && (hooks.locate() ?? this.stack);
  }

  private resume(): { directive: CallDirective } | undefined {
    const { stopped } = this;
    this.stopped = undefined;
    return stopped;
  }

  private unwind(directive: CallDirective): never {
    if (!this.process.log.entries) {
      const problem = `a process blocks after more than ${MAX_LOG_BYTES / 2 ** 20} MiB of input, which is more than the engine keeps`;
      this.sim.halt({
        kind: "error",
        error: new BeyondLimits(problem, "Let it read less, or wait asynchronously."),
      });
    }
    this.stopped = { directive, instance: this.process.dropInstance() };
    throw DEAD;
  }

  /** Applies a pause, a preemption or the end of its time slice. True if others must run before it goes on. */
  private yieldsBefore(call: Syscall | undefined, directive: CallDirective, stack: string | undefined): boolean {
    const { clock, scheduler, events } = this.sim;
    const concurrent = this.interruptible;
    if (directive.pauseMs !== undefined) {
      events.emit("held", this.process, call, directive, stack);
      const untilUs = this.process.pause(directive.pauseMs);
      if (!concurrent) clock.advanceTo(untilUs);
      return concurrent;
    }
    if (
      !concurrent ||
      !(directive.preempt || this.handsOver() || this.spins(call) || scheduler.sliceIsOver(this.process))
    )
      return false;
    events.emit("held", this.process, call, directive, stack);
    scheduler.hold(this.process);
    return true;
  }

  private handsOver(): boolean {
    const { hasReported } = this;
    this.hasReported = false;
    return hasReported;
  }

  /** A thread that only waits for another to change something gives way long before its time slice ends. */
  private spins(call: Syscall | undefined): boolean {
    if (call?.name !== "memory" && call?.name !== "poll") return false;
    const { pace } = this.process.thread;
    if (!pace.spins || !this.sim.scheduler.othersWakeBy(this.process, this.sim.clock.nowUs)) return false;
    pace.giveWay();
    return true;
  }

  private perform(call: Syscall, directive: CallDirective, stack: string | undefined): SyscallResult {
    const { budget, clock, hooks } = this.sim;
    budget.spendCall(call);
    if (this.sim.scheduler.prompt && this.process !== this.process.ancestor && isReport(call))
      this.hasReported = this.reports++ < MAX_PROMPT_REPORTS;
    // Closing a socket is part of giving up on it.
    if (this.process.task === "timer" && call.name !== "release") this.process.task = "timer with calls";
    if (!this.process.alive) return undefined;
    if (isThreadCall(call)) clock.chargeRead();
    else clock.chargeCall(call.name === "fsync" || call.name === "fdatasync");
    try {
      return hooks.perform(this.process, call, directive, stack);
    } catch (error) {
      // Runaway recursion in the program can end anywhere, here too. Nothing else thrown here is the program's to catch.
      if (error instanceof RangeError && error.message.includes("call stack")) throw error;
      this.sim.halt({ kind: "error", error });
      return undefined;
    }
  }
}
