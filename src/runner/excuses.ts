/** Which throws a fault can account for. */
import type { Process } from "../machine/process";
import type { ThrownError } from "../types/history";

const PROGRAMMING_ERRORS = ["TypeError", "ReferenceError", "RangeError", "SyntaxError"];

export class Excuses {
  private readonly harmed = new Set<Process>();
  private readonly bereft = new Set<Process>();

  /** An error was injected into the process. */
  harm(process: Process): void {
    this.harmed.add(process);
  }

  /** Something has befallen a process or a connection that these may be talking to. */
  unsettle(processes: readonly Process[]): void {
    for (const process of processes) this.bereft.add(process);
  }

  isHarmed(process: Process | undefined): boolean {
    return process !== undefined && this.harmed.has(process);
  }

  isUnsettled(process: Process | undefined): boolean {
    return process !== undefined && this.bereft.has(process);
  }

  /**
   * An error `during` the call accounts for any throw, and so does a peer's trouble, which can arrive in any form. An error
   * earlier in the process's life accounts for a store that refuses to go on, or reports a failed background write, but
   * not for a slip in its code.
   */
  faultBehind(error: ThrownError, process: Process | undefined, during: boolean): "during" | "earlier" | undefined {
    if (during || this.isUnsettled(process)) return "during";
    return this.isHarmed(process) && !PROGRAMMING_ERRORS.includes(error.name) ? "earlier" : undefined;
  }
}
