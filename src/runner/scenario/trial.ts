/** Runs a scenario's plans and has them judged: by its `check`, or by the views of runs without faults. */
import type { Routine } from "../../sim/pump";
import { same } from "../../oracle/compare";
import { snapshot } from "../../oracle/copy";
import { objected } from "../../oracle/failures";
import { describeThrown, show } from "../../oracle/show";
import type { FaultCounts } from "../../spec/api";
import type { ScenarioDefinition } from "../../spec/definition";
import type { Failure } from "../../types/history";
import type { RunOutcome } from "../../types/outcome";
import type { Family, Plan } from "../../types/plan";
import { requireSilence } from "../judge";
import type { Judge } from "../judge";
import { Situations } from "../situations";
import type { Snapshot, RunConfig } from "../driver";
import { LearnedViews } from "./learned-views";
import { ReferenceRun, withoutFaults } from "./reference-run";
import { Reruns } from "./rerun";
import { ScenarioRun } from "./run";

/** A workload that is written as `(context) => ...` reads `ack` only once it gets there. */
const MENTIONS_ACK = /\.ack\b/;

export class ScenarioTrial {
  private learned: { key: string; views: LearnedViews } | undefined;
  private reruns: { key: string; checker: Reruns } | undefined;
  private readonly mentionsAck: boolean;

  constructor(
    private readonly definition: ScenarioDefinition,
    private readonly judge: Judge,
  ) {
    this.mentionsAck = MENTIONS_ACK.test(String(definition.workload));
  }

  *run(plan: Plan, options: RunConfig): Routine<RunOutcome> {
    const { check, sometimes } = this.definition;
    const learned = check ? undefined : yield* this.learn(plan, options);
    if (learned && !(learned instanceof LearnedViews)) return learned;
    options = { ...options, drainTimers: learned?.drainTimers ?? options.drainTimers };
    const broken = learned && (yield* learned.prepare(plan, options));
    if (broken) return broken;
    const run = new ScenarioRun(plan, options);
    const { driver } = run;
    driver.situations = sometimes && new Situations(sometimes, this.judge.consult);
    driver.verdict.unchecked.push(...(learned?.unchecked ?? []));
    const judged = { views: 0, acks: 0 };
    yield* driver.run(this.play(run, learned, judged));
    const acks = { count: judged.acks, taken: run.takesAck || this.mentionsAck };
    return { ...driver.outcome(judged.views), viewsDiffer: learned?.viewsDiffer, acks };
  }

  /**
   * Whether `check` takes one of the `disks` for what a whole workload left, when `family` has struck. A `recover` that
   * does the work over again needs nothing to be kept.
   */
  *acceptsLoss(plan: Plan, options: RunConfig, disks: readonly Snapshot[], family: Family): Routine<boolean> {
    const reference = yield* ReferenceRun.record(withoutFaults(plan), options);
    const whole = reference.broken || reference.end < 2 ? undefined : yield* reference.look(reference.end);
    if (!whole || "broken" in whole) return false;
    for (const from of disks) {
      const run = new ScenarioRun({ ...plan, steps: [] }, { ...options, from });
      const files = (): number => run.driver.host.disk.list().length;
      const before = files();
      yield* run.driver.run(run.recover("recover"));
      const { recovered } = run;
      if (!recovered || this.check(recovered.view, reference.end - 1, { [family]: 1 })) return false;
      if (same(recovered.view, whole.view) && files() > before) return false;
    }
    return true;
  }

  /** Makes the next run do all that a first one does. */
  forget(): void {
    this.learned = this.reruns = undefined;
  }

  private *play(run: ScenarioRun, learned: LearnedViews | undefined, judged: { views: number; acks: number }): Routine {
    const { driver } = run;
    yield* run.play();
    const { recovered, acked } = run;
    judged.acks = acked;
    if (!recovered) return;
    judged.views = 1;
    const faults = driver.recorder.fired;
    driver.recorder.trace.addText(show(recovered.view));
    driver.verdict.failIf(learned ? yield* learned.judge(run, recovered) : this.check(recovered.view, acked, faults));
    driver.situations?.look([recovered.view], { acked, faults });
    const key = keyOf({ ...run.plan, seed: 0 }, driver.config);
    if (this.reruns?.key !== key) this.reruns = { key, checker: new Reruns() };
    yield* this.reruns.checker.check(run, recovered.view);
  }

  private check(view: unknown, acked: number, faults: FaultCounts): Failure | undefined {
    const facts = { acked, faults: { ...faults } };
    const answer = this.judge.consult("check", () => this.definition.check?.(snapshot(view), facts) as unknown);
    if ("thrown" in answer) {
      const actual = `${show(view)}, with ${acked} acknowledged`;
      return objected("check-failed", "check rejects what was recovered", describeThrown(answer.thrown), actual);
    }
    return requireSilence("check", answer.value);
  }

  private *learn(plan: Plan, options: RunConfig): Routine<LearnedViews | RunOutcome> {
    const key = keyOf(plan, options);
    if (this.learned?.key === key) return this.learned.views;
    const views = yield* LearnedViews.from(plan, { ...options, narrate: false });
    if (views instanceof LearnedViews) this.learned = { key, views };
    return views instanceof LearnedViews || !options.narrate ? views : yield* LearnedViews.from(plan, options);
  }
}

const keyOf = ({ seed, fs }: Plan, { settings, drainTimers }: RunConfig): string =>
  JSON.stringify([seed, fs, settings.limits, drainTimers]);
