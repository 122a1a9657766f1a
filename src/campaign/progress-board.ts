/** Keeps the progress of each spec that is under way, and tells that of the first. */
import type { Progress } from "../types/result";
import type { RunCount } from "./tally";

export class ProgressBoard {
  /** By the number of the spec. They begin in order. */
  private readonly specs = new Map<number, Progress>();

  constructor(private readonly onProgress: ((progress: Progress) => void) | undefined) {}

  begin(start: Pick<Progress, "name" | "spec" | "specs" | "plannedRuns" | "deadline">): void {
    this.specs.set(start.spec, { ...start, stage: "replaying", beganAt: Date.now(), runs: 0, faults: 0, failures: 0 });
    this.update(start.spec, {});
  }

  /** Before any spec is known. */
  loading(): void {
    const counts = { spec: 0, specs: 0, runs: 0, faults: 0, failures: 0, plannedRuns: 0 };
    this.onProgress?.({ ...counts, name: "", stage: "loading", beganAt: Date.now(), deadline: Infinity });
  }

  update(spec: number, change: Partial<Progress>): void {
    const progress = this.specs.get(spec);
    if (!progress) return;
    const next = { ...progress, ...change, ...(change.stage && { beganAt: Date.now() }) };
    this.specs.set(spec, next);
    if (this.specs.keys().next().value === spec) this.onProgress?.(next);
  }

  advance(spec: number, more: RunCount): void {
    const { runs = 0, faults = 0, stage } = this.specs.get(spec) ?? {};
    if (stage === "exploring") this.update(spec, { runs: runs + more.runs, faults: faults + more.faults });
  }

  /** The sum of the blocks that are over. It is ahead only where they run on other machines. */
  count(spec: number, sum: RunCount, failures: number): void {
    this.update(spec, { failures, ...(sum.runs > (this.specs.get(spec)?.runs ?? 0) && sum) });
  }

  end(spec: number): void {
    this.specs.delete(spec);
    const [first] = this.specs.keys();
    if (first !== undefined) this.update(first, {});
  }
}
