/** Runs a scenario's plans and has them judged: by its `check`, or by the views that a run without faults taught. */
import type { Routine } from "../machine/pump";
import { same } from "../oracle/compare";
import { snapshot } from "../oracle/copy";
import { objected } from "../oracle/failures";
import { describeThrown, show } from "../oracle/show";
import { differOnlyByChance } from "../oracle/stable";
import { describeMoment, judgeView, weakest } from "../oracle/views";
import type { Aftermath } from "../oracle/views";
import type { ScenarioDefinition } from "../spec/definition";
import type { Failure } from "../types/history";
import type { RunOutcome } from "../types/outcome";
import type { Plan } from "../types/plan";
import { requireSilence } from "./judge";
import type { Judge } from "./judge";
import { ScenarioRun } from "./scenario-run";
import { Situations } from "./situations";
import type { Snapshot, StageOptions } from "./stage";

type Learned = { views: unknown[]; snapshots: Snapshot[] };
type Lesson = Learned | { broken: RunOutcome };

/** Shifts the clock of a second lesson by an amount that changes every field of a date. */
const OTHER_TIME_US = 40_271_313_457_000;
const OTHER_PIDS = 37;

const BLURRED = {
  problem:
    "the learned views differ only in parts that change with the time or by chance, so a lost change would not show",
  remedy: "Return from recover the stored data apart from its times and ids, or add a check.",
};

/** The plan's schedule, without its faults. */
const calm = (plan: Plan): Plan => ({
  ...plan,
  steps: plan.steps.filter((step) => step.op === "workload").map(({ faults, ...step }) => step),
});

export class ScenarioTrial {
  private remembered: { key: string; lesson: Lesson } | undefined;

  constructor(
    private readonly definition: ScenarioDefinition,
    private readonly judge: Judge,
  ) {}

  *run(plan: Plan, options: StageOptions): Routine<RunOutcome> {
    const lesson = this.definition.check ? undefined : yield* this.recall(calm(plan), options);
    if (lesson && "broken" in lesson) return lesson.broken;
    const run = new ScenarioRun(plan, options);
    const { sometimes } = this.definition;
    run.stage.situations = sometimes && new Situations(sometimes, this.judge.consult);
    yield* run.stage.play(run.play());
    const { recovered } = run;
    if (recovered && !run.stage.failure) {
      run.stage.trace.addText(show(recovered.view));
      run.stage.failure = lesson
        ? yield* this.compare(run, recovered.view, lesson, calm(plan), options)
        : this.check(recovered.view, run.acked);
      const facts = { acked: run.acked, faults: run.stage.injector.fired };
      if (!run.stage.failure) run.stage.situations?.look([recovered.view], facts);
    }
    const viewsDiffer = lesson?.views.some((view) => !same(view, lesson.views[0]));
    return { ...run.stage.outcome(recovered ? 1 : 0), viewsDiffer };
  }

  forgetLesson(): void {
    this.remembered = undefined;
  }

  private check(view: unknown, acked: number): Failure | undefined {
    const answer = this.judge.consult("check", () => this.definition.check?.(snapshot(view), { acked }) as unknown);
    if ("thrown" in answer) {
      const actual = `${show(view)}, with ${acked} acknowledged`;
      return objected("check-failed", "check rejects what was recovered", describeThrown(answer.thrown), actual);
    }
    return requireSilence("check", answer.value);
  }

  private *compare(
    run: ScenarioRun,
    view: unknown,
    lesson: Learned,
    plan: Plan,
    options: StageOptions,
  ): Routine<Failure | undefined> {
    const { survives, network } = options.settings;
    const { suffered, acked, completed } = run;
    const crashes = (["kill", "powerLoss", "ioError"] as const).filter((family) => suffered.has(family));
    const aftermath: Aftermath = {
      acked,
      guarantee: weakest([
        ...crashes.map((family) => survives[family]),
        suffered.has("network") ? network.guarantee : undefined,
      ]),
      rollback: suffered.has("corruption") ? (survives.corruption?.rollback ?? 0) : 0,
      completed: completed && crashes.length === 0 && !suffered.has("network"),
    };
    if (!judgeView(view, lesson.views, aftermath)) return undefined;
    // Times, pids and random numbers in a view may rightly differ from the lesson's: in `recover` always, and in the
    // workload once it has lived on after a fault. A second lesson, with other ones, shows where they are.
    const other = { ...plan, seed: plan.seed + 1 };
    const shifted = { ...options, narrate: false, firstPid: options.firstPid + OTHER_PIDS };
    const later = (from: Snapshot): Snapshot => ({ ...from, nowUs: from.nowUs + OTHER_TIME_US });
    const twin =
      suffered.has("ioError") || suffered.has("clock") || run.stage.machine.connected
        ? yield* this.teach(other, { ...shifted, from: later(options.from) })
        : yield* this.look(other, lesson.snapshots.map(later), shifted);
    const twins = "views" in twin ? twin.views : lesson.views;
    const failure = judgeView(view, lesson.views, aftermath, twins);
    if (!failure && differOnlyByChance(lesson.views, twins)) run.stage.doubt = BLURRED;
    return failure;
  }

  private *recall(plan: Plan, options: StageOptions): Routine<Lesson> {
    const key = JSON.stringify([plan, options.settings.limits]);
    if (this.remembered?.key === key && !options.narrate) return this.remembered.lesson;
    const lesson = yield* this.teach(plan, options);
    this.remembered = "views" in lesson ? { key, lesson } : undefined;
    return lesson;
  }

  private *teach(plan: Plan, options: StageOptions): Routine<Lesson> {
    const run = new ScenarioRun(plan, options);
    const snapshots = (run.snapshots = [options.from]);
    yield* run.stage.play(run.work());
    const outcome = run.stage.outcome(0);
    if (outcome.failure || outcome.doubt) return { broken: outcome };
    const lesson = yield* this.look(plan, snapshots, options);
    return "broken" in lesson ? { broken: { ...lesson.broken, steps: outcome.steps } } : lesson;
  }

  /** Recovers from a copy of each snapshot. */
  private *look(plan: Plan, snapshots: Snapshot[], options: StageOptions): Routine<Lesson> {
    const views: unknown[] = [];
    for (const [position, from] of snapshots.entries()) {
      const run = new ScenarioRun({ ...plan, steps: [] }, { ...options, from, firstPid: options.firstPid + 1 });
      yield* run.stage.play(
        run.recover(`recover, on a copy of the disk ${describeMoment(position, snapshots.length)}`),
      );
      if (!run.recovered) return { broken: run.stage.outcome(0) };
      views.push(run.recovered.view);
    }
    return { views, snapshots };
  }
}
