import type { Limits } from "../types/limits";
import { dataOf } from "../types/syscall";
import type { Syscall } from "../types/syscall";

/** Counts what a step has done, against the limits past which it is taken to be endless. */
export class Budget {
  private calls = 0;
  private tasks = 0;
  private bytes = 0;

  constructor(
    readonly limits: Limits,
    private readonly exceeded: (limit: keyof Limits) => void,
  ) {}

  reset(): void {
    this.calls = this.tasks = this.bytes = 0;
  }

  spendCall(call: Syscall): void {
    if (++this.calls > this.limits.calls) this.exceeded("calls");
    const data = dataOf(call);
    if (data) this.spendBytes(data.length);
  }

  spendBytes(count: number): void {
    if ((this.bytes += count) > this.limits.bytesWritten) this.exceeded("bytesWritten");
  }

  spendTask(): void {
    if (++this.tasks > this.limits.tasks) this.exceeded("tasks");
  }
}
