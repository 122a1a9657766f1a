/** Plans for a scenario that goes another way when the temp folder is a file system of its own: each machine gets every other run. */
import type { RunOutcome } from "../types/outcome";
import { TEMP_APART } from "../types/plan";
import type { Plan } from "../types/plan";
import type { Branches, Planner } from "./planner";

function* withTempApart(branches: Branches): Branches {
  let next = branches.next();
  while (!next.done) next = branches.next(yield { ...next.value, mounts: TEMP_APART });
  return next.value;
}

export class AlternatingPlanner implements Planner {
  private latest: Planner;

  /** Each counts its own runs. */
  constructor(
    private readonly together: Planner,
    private readonly apart: Planner,
  ) {
    this.latest = together;
  }

  plan(run: number): Plan {
    const plan = this.plannerOf(run).plan(run >> 1);
    return { ...plan, mounts: this.latest === this.apart ? TEMP_APART : undefined };
  }

  branches(run: number): Branches | undefined {
    const branches = this.plannerOf(run).branches?.(run >> 1);
    return branches && this.latest === this.apart ? withTempApart(branches) : branches;
  }

  learn(outcome: RunOutcome): void {
    this.latest.learn(outcome);
  }

  private plannerOf(run: number): Planner {
    return (this.latest = run % 2 === 0 ? this.together : this.apart);
  }
}
