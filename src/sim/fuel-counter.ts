/**
 * The fuel of one process. Its guards get it in small portions, because the end of a portion is the only moment at which
 * the engine runs inside a loop that makes no system call, and so can look at the memory in use.
 */
import { DEAD } from "./kernel";
import type { FuelCounter } from "./kernel";
import { checkOffHeap } from "./off-heap";

/** Up to 25 turns of a loop that allocates. */
const PORTION_UNITS = 500;

export interface FuelListener {
  /** The task has used all its fuel. */
  exhausted(): void;
  outOfMemory(error: Error): void;
}

export class PortionedFuel implements FuelCounter {
  /** What is left of the portion. Below zero for good once the process has ended. */
  fuel = 0;
  private reserve = 0;

  /** `listener` is dropped at the end: loaded code may linger until a full collection, and must not hold the whole run. */
  constructor(private listener: FuelListener | undefined) {}

  /** Starts a task. The portion under way is kept, so that many short tasks come to the end of one too. */
  fill(units: number): void {
    if (!this.listener) return;
    this.fuel = Math.min(this.fuel, units);
    this.reserve = units - this.fuel;
  }

  end(): void {
    this.listener = undefined;
    this.fuel = -1;
  }

  stop(): void {
    if (this.listener) {
      const left = this.reserve + this.fuel;
      const error = checkOffHeap();
      if (left < 0) this.listener.exhausted();
      else if (error) this.listener.outOfMemory(error);
      else {
        this.fuel = Math.min(left, PORTION_UNITS);
        this.reserve = left - this.fuel;
        return;
      }
    }
    this.fuel = -1;
    throw DEAD;
  }
}
