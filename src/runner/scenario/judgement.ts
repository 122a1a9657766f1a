/** What the end of a scenario's run, from its last `recover` on, adds to its outcome. Another run can take that over. */
import type { InconclusiveReason, RunOutcome, StepRecord, TraceHash } from "../../types/outcome";
import type { Driver } from "../driver";

export interface Judgement extends Pick<
  RunOutcome,
  "hash" | "calls" | "tasks" | "timers" | "starts" | "compared" | "situations" | "cutShort"
> {
  /** That of its `recover`, if that was a step of the plan. */
  record: StepRecord | undefined;
  recoveriesUs: readonly number[];
  delaysMs: readonly number[];
  unchecked: readonly InconclusiveReason[];
  drewRandomness: boolean;
}

/** Marks where the end begins. From there the driver's digest starts anew, so that it does not depend on what came before. */
export class LastRecovery {
  private readonly before: Pick<Judgement, "calls" | "tasks" | "timers" | "starts" | "drewRandomness">;
  private readonly hash: TraceHash;
  private readonly recoveries: number;
  private readonly delays: number;
  private readonly unchecked: number;

  /** `position` is that of the step, if it is one of the plan's. */
  constructor(
    private readonly driver: Driver,
    private readonly position: number | undefined,
  ) {
    const { injector, sim, host, recorder, verdict, drewRandomness } = driver;
    this.before = {
      calls: injector.calls,
      tasks: sim.scheduler.tasksRun,
      timers: sim.scheduler.timersFired,
      starts: host.starts,
      drewRandomness,
    };
    this.hash = recorder.trace.hash;
    this.recoveries = recorder.recoveriesUs.length;
    this.delays = injector.delaysMs.length;
    this.unchecked = verdict.unchecked.length;
    recorder.trace.resume([0, 0]);
    driver.drewRandomness = false;
  }

  /** From the outcome that the driver gave. */
  judgementIn(outcome: RunOutcome): Judgement {
    const { before, position } = this;
    return {
      hash: outcome.hash,
      compared: outcome.compared,
      situations: outcome.situations,
      cutShort: outcome.cutShort,
      calls: outcome.calls - before.calls,
      tasks: outcome.tasks - before.tasks,
      timers: outcome.timers - before.timers,
      starts: outcome.starts - before.starts,
      delaysMs: outcome.delaysMs.slice(this.delays),
      record: position === undefined ? undefined : outcome.steps[position],
      recoveriesUs: outcome.recoveriesUs.slice(this.recoveries),
      unchecked: outcome.unchecked.slice(this.unchecked),
      drewRandomness: this.driver.drewRandomness,
    };
  }

  /** Makes the driver's outcome that of the whole run, with this end. */
  complete(outcome: RunOutcome, end: Judgement): void {
    const { before, position, hash } = this;
    outcome.hash = [(hash[0] + end.hash[0]) >>> 0, (hash[1] + end.hash[1]) >>> 0];
    outcome.compared = end.compared;
    outcome.situations = end.situations;
    outcome.cutShort = end.cutShort;
    outcome.calls = before.calls + end.calls;
    outcome.tasks = before.tasks + end.tasks;
    outcome.timers = before.timers + end.timers;
    outcome.starts = before.starts + end.starts;
    outcome.delaysMs = [...outcome.delaysMs.slice(0, this.delays), ...end.delaysMs];
    if (position !== undefined && end.record) outcome.steps[position] = end.record;
    outcome.recoveriesUs = [...outcome.recoveriesUs.slice(0, this.recoveries), ...end.recoveriesUs];
    outcome.unchecked = [...outcome.unchecked.slice(0, this.unchecked), ...end.unchecked];
    outcome.drewRandomness = before.drewRandomness || end.drewRandomness;
  }
}
