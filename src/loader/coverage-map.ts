/** Which blocks of the real files simulated processes have run. A block that has been seen costs one load and no store. */
import type { Unit } from "./compile/unit";

export class CoverageMap {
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

  /** A copy of the marks of each file that has run. */
  entries(): [Unit, Uint8Array][] {
    return [...this.seen].filter(([, marks]) => marks[0]).map(([unit, marks]) => [unit, marks.slice()]);
  }
}
