/** A step under way, or something that the engine does between steps. Faults are aimed by counting its calls. */
import type { ActivityInfo } from "../sim/events";
import type { Process } from "../sim/process";
import { NONE } from "../types/lists";
import type { StepRecord } from "../types/outcome";
import { withFault, withPreemption } from "../types/plan";
import type { InjectionPoint, Fault, CrashPoint, Step, Preemption } from "../types/plan";
import type { SyscallName } from "../types/syscall";

export const hits = (at: CrashPoint, point: InjectionPoint): boolean =>
  typeof at === "object" && at.syscall === point.syscall && at.nth === point.nth;

export interface ActivityOptions {
  /** No error may be injected into it. */
  shielded?: boolean | undefined;
  number?: number | undefined;
  /** Both are there if it is a step of the plan. */
  planned?: Step | undefined;
  record?: StepRecord | undefined;
  /** How often time had been advanced when it began. */
  advancesBefore: number;
}

export class Activity implements ActivityInfo {
  /** The faults that have yet to strike. */
  armed: readonly Fault[];
  readonly switches: readonly Preemption[];
  finished = false;
  /** An error was injected into its process while it ran. */
  struck = false;
  readonly shielded: boolean;
  readonly number: number | undefined;
  readonly record: StepRecord | undefined;
  readonly advancesBefore: number;
  readonly beganUs: number;
  /** The latest call of each name. There are few names, so a list beats a table. */
  private readonly latest: InjectionPoint[] = [];

  constructor(
    readonly title: () => string,
    readonly process: Process | undefined,
    options: ActivityOptions,
  ) {
    this.shielded = options.shielded ?? false;
    this.number = options.number;
    this.record = options.record;
    this.advancesBefore = options.advancesBefore;
    this.beganUs = process?.sim.clock.nowUs ?? 0;
    this.armed = options.planned?.faults ?? NONE;
    this.switches = options.planned?.switches ?? NONE;
  }

  get name(): string {
    const step = this.record?.step;
    return step?.op === "command" ? step.name : (step?.op ?? "");
  }

  count(syscall: SyscallName): InjectionPoint {
    const { latest } = this;
    let index = 0;
    while (index < latest.length && latest[index]?.syscall !== syscall) index++;
    return (latest[index] = { syscall, nth: index < latest.length ? (latest[index] as InjectionPoint).nth + 1 : 1 });
  }

  disarm(fault: Fault): void {
    this.armed = this.armed.filter((other) => other !== fault);
  }

  noteFault(fault: Fault): void {
    if (this.record) this.record.step = withFault(this.record.step, fault);
  }

  notePreemption(made: Preemption): void {
    if (this.record) this.record.step = withPreemption(this.record.step, made);
  }
}
