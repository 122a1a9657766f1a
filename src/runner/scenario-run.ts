/** Takes a scenario through one plan: its workloads, whatever befalls them, and `recover` until one returns. */
import type { Ending, Process } from "../machine/process";
import type { Routine } from "../machine/pump";
import { snapshot } from "../oracle/copy";
import { hang, threw, unhandled } from "../oracle/failures";
import { describeThrown, isListed, show, showError } from "../oracle/show";
import type { ScenarioDefinition } from "../spec/definition";
import type { ThrownError } from "../types/history";
import type { Family, Plan, Step } from "../types/plan";
import { DATA_DIR } from "../types/world";
import type { Activity } from "./activity";
import { showDuration } from "./duration";
import type { Settled } from "./guest";
import { Stage, neverSettles } from "./stage";
import type { Snapshot, StageOptions } from "./stage";

/** Timers that may fire after the workload has returned, before a process that will not drain is ended. */
const LINGERING_TIMERS = 1000;
const ORPHANS_TIMERS = 50;
/** Orphans may start more, as a supervisor does. */
const MAX_ORPHAN_GENERATIONS = 3;

export class ScenarioRun {
  readonly stage: Stage;
  acked = 0;
  /** Set once a `recover` has returned. */
  recovered: { view: unknown } | undefined;
  /** No workload was cut short. */
  completed = true;
  /** The families that struck, with a `process.exit` as a kill. */
  readonly suffered = new Set<Family>();
  /** The disk at each `ack()` and at the end, if asked for. */
  snapshots: Snapshot[] | undefined;
  private recoveries = 0;
  private generations = 0;
  private lastPid: number | undefined;

  constructor(
    private readonly plan: Plan,
    options: StageOptions,
  ) {
    this.stage = new Stage(options, { steps: plan.steps });
  }

  *play(): Routine {
    yield* this.work();
    for (const [position, step] of this.plan.steps.entries()) {
      if (step.op === "recover") yield* this.recover("recover", position, step.reusePid);
    }
    if (!this.recovered) yield* this.recover("recover");
    for (const family of Object.keys(this.stage.injector.fired)) this.suffered.add(family as Family);
  }

  /** All that comes before the first `recover`. */
  *work(): Routine {
    for (const [position, step] of this.plan.steps.entries()) yield* this.take(step, position);
    yield* this.allEnded();
    this.stage.injector.freeDisk();
    this.snapshots?.push(this.stage.snapshot());
  }

  *recover(title: string, position?: number, reusePid = false): Routine {
    const { stage } = this;
    let returned: { view: unknown } | undefined;
    this.recovered = undefined;
    const process: Process = stage.spawn(
      0,
      `${this.plan.seed}/recover/${this.recoveries++}`,
      (ending) => {
        if (ending.cause === "crash" && !stage.excuses.isUnsettled(process))
          stage.stop(unhandled(this.screen(ending.error)));
        if (ending.cause === "exit" && !returned)
          stage.stop(hang("recover never returns", `its process exits (${ending.status})`, [], ending.stack));
        if (!returned) stage.end(activity, "cut", () => "");
      },
      reusePid ? { own: this.lastPid } : undefined,
    );
    this.lastPid = process.pid;
    const activity = stage.begin(() => title, process, { position, shielded: true });
    const recovering = Object.keys(stage.injector.fired).length > 0;
    const beganUs = stage.machine.clock.nowUs;
    if (activity.record) activity.record.recovering = recovering;
    stage.call(
      activity,
      (guest) => guest.withSpec<ScenarioDefinition>((spec) => spec.recover({ dir: DATA_DIR, process: 0 })),
      snapshot,
      (settled) => {
        this.conclude(activity, settled);
        if ("value" in settled) returned = { view: settled.value };
        else if (stage.excuses.isUnsettled(process)) process.end({ cause: "kill" });
        else stage.stop(threw("recover", describeThrown(settled.thrown)));
        stage.injector.returned(activity);
      },
    );
    yield* stage.until(() => returned !== undefined || !process.alive, true);
    if (returned && recovering) stage.recoveriesUs.push(stage.machine.clock.nowUs - beganUs);
    stage.injector.closeFinished(process);
    // A crash straight after it returned leaves a disk that must be recovered once more.
    if (process.alive) this.recovered = returned;
    process.end({ cause: "drained", status: 0 });
    stage.killChildren();
  }

  private *take(step: Step, position: number): Routine {
    const { stage } = this;
    if (step.op === "workload") {
      yield* stage.until(() => true);
      if (!stage.injector.fired.powerLoss) this.start(step.process, position);
    } else if (step.op === "jump") {
      yield* stage.until(() => true);
      stage.injector.jump(step.ms);
      stage.record(position, step);
    } else if (step.op === "wait") {
      yield* stage.until(() => true);
      stage.narrator?.remark(undefined, `${showDuration(step.ms)} pass`);
      yield* stage.pass(step.ms);
      stage.record(position, step);
    } else if (step.op === "corrupt" && !stage.injector.fired.corruption) {
      yield* this.allEnded();
      const damage = stage.injector.corrupt(step);
      if (damage) stage.record(position, damage.step, damage.files);
    }
  }

  /** Children that outlive the workloads get a while to finish. */
  private *allEnded(): Routine {
    const { stage } = this;
    const { processes } = stage.machine;
    yield* stage.until(() => processes.every(({ parent }) => parent));
    while (processes.length > 0) {
      for (const child of processes) stage.retire(child, ORPHANS_TIMERS);
      const retired = [...processes];
      yield* stage.until(() => retired.every((child) => !child.alive));
      if (++this.generations >= MAX_ORPHAN_GENERATIONS) stage.killChildren();
    }
  }

  private start(index: number, position: number): void {
    const { stage } = this;
    let settled = false;
    const process: Process = stage.spawn(index, `${this.plan.seed}/${index}`, (ending) =>
      this.ended(activity, ending, settled),
    );
    if (index === 0) this.lastPid = process.pid;
    const activity = stage.begin(() => "workload", process, { position });
    process.endWhenDrained();
    const acknowledge = (): void => {
      this.acked += 1;
      this.snapshots?.push(stage.snapshot());
      stage.narrator?.acked(process, this.acked);
    };
    stage.call(
      activity,
      (guest, report) =>
        guest.withSpec<ScenarioDefinition>((spec) =>
          spec.workload({ dir: DATA_DIR, process: index, ack: () => report(acknowledge) }),
        ),
      () => undefined,
      (result) => {
        settled = true;
        const error = this.conclude(activity, result);
        if (error && !stage.excuses.faultBehind(error, process, activity.struck))
          stage.stop(threw("the workload", error));
        stage.injector.returned(activity);
        // Its faults stay armed through the work that it left behind.
        activity.finished = !process.alive;
        this.completed &&= !error;
        if (error) process.finish();
        else stage.retire(process, LINGERING_TIMERS);
      },
    );
  }

  private ended(activity: Activity, ending: Ending, settled: boolean): void {
    const { stage } = this;
    activity.finished = true;
    if (ending.cause === "drained") return settled ? undefined : stage.stop(neverSettles("the workload"));
    this.completed = false;
    if (ending.cause === "crash") {
      const error = this.screen(ending.error);
      if (!stage.excuses.faultBehind(error, activity.process, activity.struck)) stage.stop(unhandled(error));
      stage.narrator?.remark(activity.process, `it dies of ${showError(error)}`);
    }
    if (ending.cause === "exit")
      stage.narrator?.remark(activity.process, `it exits by itself (${ending.status}), which counts as a kill`);
    if (ending.cause !== "powerLoss") this.suffered.add("kill");
    if (!settled) stage.end(activity, "cut", () => "");
  }

  private conclude(activity: Activity, settled: Settled): ThrownError | undefined {
    if ("value" in settled) {
      this.stage.end(activity, "returned", () =>
        settled.value === undefined ? "returned" : `returned ${show(settled.value)}`,
      );
      return undefined;
    }
    const error = this.screen(settled.thrown);
    this.stage.end(activity, "threw", () => `threw ${showError(error)}`);
    return error;
  }

  private screen(thrown: unknown): ThrownError {
    const { stage } = this;
    stage.screen(thrown);
    const error = describeThrown(thrown);
    const allowed = stage.options.settings.survives.corruption?.orThrow;
    if (stage.injector.fired.corruption && isListed(error, allowed)) stage.stop();
    return error;
  }
}
