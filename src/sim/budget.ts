/** Counts what a step has done, against the limits past which it is taken to be endless. */
import type { Limits } from "../types/limits";
import { dataOf } from "../types/syscall";
import type { Syscall } from "../types/syscall";

const PRINT_UNITS = 100;
const PRINTED_BYTES_PER_UNIT = 2;

export const workOfPrinting = (bytes: number): number => PRINT_UNITS + bytes / PRINTED_BYTES_PER_UNIT;

export class Budget {
  private calls = 0;
  private tasks = 0;
  private bytes = 0;
  private work = 0;

  constructor(
    public limits: Limits,
    private readonly exceeded: (limit: keyof Limits) => void,
  ) {}

  reset(): void {
    this.calls = this.tasks = this.bytes = this.work = 0;
  }

  spendCall(call: Syscall): void {
    if (++this.calls > this.limits.calls) this.exceeded("calls");
    const data = dataOf(call);
    if (data) this.spendBytes(data.length);
  }

  spendBytes(count: number): void {
    if ((this.bytes += count) > this.limits.bytesWritten) this.exceeded("bytesWritten");
  }

  /** The work of builtins. Unlike fuel it adds up over a step, or a loop that awaits between costly calls would escape. */
  spendWork(units: number): void {
    if ((this.work += units) > this.limits.work) this.exceeded("work");
  }

  spendTask(): void {
    if (++this.tasks > this.limits.tasks) this.exceeded("tasks");
  }
}
