/** A step under way, or something that the engine does between steps. Faults are aimed by counting its calls. */
import type { ActivityInfo } from "../machine/events";
import type { Process } from "../machine/process";
import { NONE } from "../types/lists";
import type { StepRecord } from "../types/outcome";
import type { Aim, Fault, Moment, Step, Switch } from "../types/plan";
import type { SyscallName } from "../types/syscall";

export const hits = (at: Moment, aim: Aim): boolean =>
  typeof at === "object" && at.syscall === aim.syscall && at.nth === aim.nth;

export interface ActivityOptions {
  /** No error may be injected into it. */
  shielded?: boolean;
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
  readonly switches: readonly Switch[];
  finished = false;
  /** An error was injected into its process while it ran. */
  struck = false;
  readonly shielded: boolean;
  readonly number: number | undefined;
  readonly record: StepRecord | undefined;
  readonly advancesBefore: number;
  readonly beganUs: number;
  /** The latest call of each name. There are few names, so a list beats a table. */
  private readonly latest: Aim[] = [];

  constructor(
    readonly title: () => string,
    readonly process: Process | undefined,
    options: ActivityOptions,
  ) {
    ({
      shielded: this.shielded = false,
      number: this.number,
      record: this.record,
      advancesBefore: this.advancesBefore,
    } = options);
    this.beganUs = process?.sim.clock.nowUs ?? 0;
    this.armed = options.planned?.faults ?? NONE;
    this.switches = options.planned?.switches ?? NONE;
  }

  get name(): string {
    const step = this.record?.step;
    return step?.op === "command" ? step.name : (step?.op ?? "");
  }

  count(syscall: SyscallName): Aim {
    const { latest } = this;
    let index = 0;
    while (index < latest.length && latest[index]?.syscall !== syscall) index++;
    return (latest[index] = { syscall, nth: index < latest.length ? (latest[index] as Aim).nth + 1 : 1 });
  }

  disarm(fault: Fault): void {
    this.armed = this.armed.filter((other) => other !== fault);
  }

  noteFault(fault: Fault): void {
    if (this.record) this.record.step = { ...this.record.step, faults: [...(this.record.step.faults ?? []), fault] };
  }

  noteSwitch(made: Switch): void {
    if (this.record) this.record.step = { ...this.record.step, switches: [...(this.record.step.switches ?? []), made] };
  }
}
