import type { Process } from "../machine/process";
import type { StepRecord } from "../types/outcome";
import type { Aim, Fault, Moment, Step, Switch } from "../types/plan";
import type { SyscallName } from "../types/syscall";

export const hits = (at: Moment, aim: Aim): boolean =>
  typeof at === "object" && at.syscall === aim.syscall && at.nth === aim.nth;

/** A step under way, or something that the engine does between steps. Faults are aimed by counting its calls. */
export class Activity {
  /** The faults that have yet to strike. */
  armed: readonly Fault[];
  readonly switches: readonly Switch[];
  finished = false;
  /** An error was injected into its process while it ran. */
  struck = false;
  /** How often time had leapt when it began. */
  firstLeap = 0;
  /** Its line in the story. */
  heading = -1;
  private readonly counts: Partial<Record<SyscallName, number>> = {};

  /** `shielded`: no error may be injected into it. `record` is there if it is a step of the plan. */
  constructor(
    readonly title: () => string,
    readonly process: Process | undefined,
    readonly shielded: boolean,
    step?: Step,
    readonly record?: StepRecord,
  ) {
    this.armed = step?.faults ?? [];
    this.switches = step?.switches ?? [];
  }

  count(syscall: SyscallName): Aim {
    return { syscall, nth: (this.counts[syscall] = (this.counts[syscall] ?? 0) + 1) };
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
