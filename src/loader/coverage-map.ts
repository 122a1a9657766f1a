/** Which blocks of the real files simulated processes have run. A block that has been seen costs one load and no store. */
import type { Unit } from "./compile/unit";

export type Marks = [Unit, Uint8Array][];

export class CoverageMap {
  /** Changes with each `reset`. */
  epoch = 0;
  private readonly seen = new Map<Unit, Uint8Array>();
  private pinned = new Map<Unit, Uint8Array>();

  /** One byte for each block of the unit, shared by every process. */
  marksOf(unit: Unit): Uint8Array {
    let marks = this.seen.get(unit);
    if (marks === undefined) this.seen.set(unit, (marks = new Uint8Array(unit.blocks.length)));
    return marks;
  }

  /** Forgets what has run, but for what is pinned. */
  reset(): void {
    this.epoch += 1;
    for (const [unit, marks] of this.seen) {
      const pinned = this.pinned.get(unit);
      if (pinned) marks.set(pinned);
      else marks.fill(0);
    }
  }

  /** What has run by now counts as run from now on. */
  pin(): void {
    this.pinned = new Map(this.entries());
  }

  add(marks: Marks): void {
    for (const [unit, ran] of marks) {
      const own = this.marksOf(unit);
      for (let block = 0; block < ran.length; block++) own[block] ||= ran[block] as number;
    }
  }

  /** Gives what `action` runs, and does not count it. */
  apart<T>(action: () => T): [T, Marks] {
    const before = this.entries();
    const clear = (): void => this.seen.forEach((marks) => marks.fill(0));
    clear();
    try {
      return [action(), this.entries()];
    } finally {
      clear();
      this.add(before);
    }
  }

  /** A copy of the marks of each file that has run. */
  entries(): Marks {
    return [...this.seen].filter(([, marks]) => marks[0]).map(([unit, marks]) => [unit, marks.slice()]);
  }
}
