import type { Process } from "../machine/process";
import { NONE } from "../types/lists";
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
  /** The latest call of each name. There are few names, so a list beats a table. */
  private readonly latest: Aim[] = [];

  /** `shielded`: no error may be injected into it. `record` is there if it is a step of the plan. */
  constructor(
    readonly title: () => string,
    readonly process: Process | undefined,
    readonly shielded: boolean,
    step?: Step,
    readonly record?: StepRecord,
  ) {
    this.armed = step?.faults ?? NONE;
    this.switches = step?.switches ?? NONE;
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
