/** Plans that reached code which no earlier run of the block had. What happens next there has been tried least. */
import type { CallRecord, RunOutcome } from "../types/outcome";
import type { Plan, Step } from "../types/plan";
import type { Dice } from "../types/random";

/** In a block's first runs, everything is new. */
const FIRST_RUNS_IGNORED = 6;
const MAX_LEAD_STEPS = 80;
/** A lead is dropped once it has been followed this often. */
const MAX_FOLLOWED = 4;
/** How far back the cause of new code is looked for. */
const CAUSE_STEPS = 3;

export interface Lead {
  seed: number;
  /** As they were carried out, up to the last one that ran new code. */
  steps: readonly Step[];
  /** The calls of that step. */
  calls: readonly CallRecord[];
}

export class Leads {
  private readonly open: { lead: Lead; promise: number; followed: number }[] = [];
  private runs = 0;

  learn({ seed }: Plan, { steps, failure, doubt }: RunOutcome): void {
    if (++this.runs <= FIRST_RUNS_IGNORED || failure || doubt) return;
    const last = steps.findLastIndex((record) => record.novel);
    const record = steps[last];
    if (!record || last >= MAX_LEAD_STEPS) return;
    const lead = { seed, steps: steps.slice(0, last + 1).map(({ step }) => step), calls: record.calls };
    // Code that took many runs to reach is rare, and more so if it took a fault or a race.
    const disturbed = lead.steps.slice(-CAUSE_STEPS).some((step) => step.faults ?? step.switches);
    this.open.push({ lead, promise: this.runs * (disturbed ? 4 : 1), followed: 0 });
  }

  take(dice: Dice): Lead | undefined {
    const index = dice.weightedIndex(this.open.map(({ promise }) => promise));
    const entry = this.open[index];
    if (entry && ++entry.followed === MAX_FOLLOWED) this.open.splice(index, 1);
    return entry?.lead;
  }
}
