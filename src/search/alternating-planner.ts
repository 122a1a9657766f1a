/** Plans for several machines, which take turns. Each has a planner of its own, since code makes other calls on each. */
import type { RunOutcome } from "../types/outcome";
import type { Plan } from "../types/plan";
import type { Branches, Planner } from "./planner";

/** What is set in each of a machine's plans. Without the key `mounts`, its planner chooses them. */
export type MachineFacts = Pick<Plan, "os" | "mounts">;

export interface MachinePlanner {
  facts: MachineFacts;
  planner: Planner;
}

function* withFacts(branches: Branches, facts: MachineFacts): Branches {
  let next = branches.next();
  while (!next.done) next = branches.next(yield { ...next.value, ...facts });
  return next.value;
}

export class AlternatingPlanner implements Planner {
  private latest: Planner | undefined;

  /** Each counts its own runs. */
  constructor(private readonly machines: readonly MachinePlanner[]) {}

  plan(run: number): Plan {
    const { planner, facts, ownRun } = this.turn(run);
    return { ...planner.plan(ownRun), ...facts };
  }

  branches(run: number): Branches | undefined {
    const { planner, facts, ownRun } = this.turn(run);
    const branches = planner.branches?.(ownRun);
    return branches && withFacts(branches, facts);
  }

  learn(outcome: RunOutcome): void {
    this.latest?.learn(outcome);
  }

  private turn(run: number): MachinePlanner & { ownRun: number } {
    const machine = this.machines[run % this.machines.length] as MachinePlanner;
    this.latest = machine.planner;
    return { ...machine, ownRun: Math.floor(run / this.machines.length) };
  }
}
