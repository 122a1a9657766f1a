/** One simulated computer: a disk, a clock, and a table of processes that a scheduler runs one task at a time. */
import type { Limits } from "../types/limits";
import type { CrashChoices } from "../types/world";
import { Budget } from "./budget";
import { Network } from "./channels/network";
import type { Clock } from "./clock";
import type { Disk } from "./disk";
import { CALM, captureStack } from "./hooks";
import type { Halt, Hooks } from "./hooks";
import { Process } from "./process";
import type { ProcessOptions } from "./process";
import { Scheduler } from "./scheduler";

export interface MachineOptions {
  disk: Disk;
  clock: Clock;
  limits: Limits;
  /** Whether the runner may start a process while another lives. */
  concurrent: boolean;
  firstPid: number;
}

export class Machine {
  /** It may be replaced while no process lives. */
  disk: Disk;
  readonly clock: Clock;
  readonly network = new Network();
  readonly budget: Budget;
  readonly scheduler: Scheduler;
  readonly processes: Process[] = [];
  hooks: Hooks = CALM;
  halted: Halt | undefined;
  /** The pids of ended processes that nobody has now, oldest first. */
  readonly freedPids: number[] = [];
  /** Whether any process has used a socket or started a child, so that what befalls one process can reach another. */
  connected = false;
  private readonly shared: boolean;
  private nextPid: number;
  private hostWork: Promise<unknown>[] = [];

  constructor(options: MachineOptions) {
    ({ disk: this.disk, clock: this.clock, concurrent: this.shared, firstPid: this.nextPid } = options);
    this.scheduler = new Scheduler(this.processes, this.clock);
    this.budget = new Budget(options.limits, (limit) =>
      this.halt({ kind: "limit", limit, process: this.scheduler.running, stack: captureStack() }),
    );
  }

  /** Whether a process that is interrupted may have another to give way to. */
  get concurrent(): boolean {
    return this.shared || this.processes.length > 1;
  }

  /** `pid`, if given, is one of `freedPids`. */
  spawn(options: ProcessOptions, pid?: number): Process {
    if (pid !== undefined) this.freedPids.splice(this.freedPids.indexOf(pid), 1);
    const process = new Process(this, pid ?? this.nextPid++, options);
    this.processes.push(process);
    return process;
  }

  remove(process: Process): void {
    this.processes.splice(this.processes.indexOf(process), 1);
    this.scheduler.forget(process);
    if (!process.parent) this.freePid(process.pid);
  }

  freePid(pid: number): void {
    // The number of a group stays taken while the group has members.
    if (!this.processes.some((process) => process.group === pid)) this.freedPids.push(pid);
  }

  /** False if there is no such process. */
  signal(pid: number, signal: NodeJS.Signals | 0): boolean {
    const targets = this.processes.filter((process) => process.pid === pid || process.group === -pid);
    if (signal !== 0) for (const target of targets) target.signal(signal);
    return targets.length > 0;
  }

  cutPower(choices: CrashChoices): void {
    for (const process of [...this.processes]) process.end({ cause: "powerLoss" });
    this.disk.powerLoss(choices);
  }

  /** Gives the next step a full budget. */
  beginStep(): void {
    this.budget.reset();
    this.clock.resetPrices();
    this.scheduler.resetSlice();
  }

  halt(reason: Halt): void {
    this.halted ??= reason;
    this.shutDown();
  }

  shutDown(): void {
    for (const process of this.processes) process.freeze();
  }

  waitFor(work: Promise<unknown>): void {
    this.hostWork.push(work.catch(() => undefined));
  }

  /** What the host must finish before the next task, if anything. */
  takeHostWork(): Promise<unknown> | undefined {
    if (this.hostWork.length === 0) return undefined;
    return Promise.all(this.hostWork.splice(0));
  }
}
