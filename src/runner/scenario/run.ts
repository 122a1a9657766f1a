/** Takes a scenario through one plan: its workloads, whatever befalls them, and `recover` until one returns. */
import type { Ending, Process } from "../../machine/process";
import type { Routine } from "../../machine/pump";
import { hang, threw } from "../../oracle/failures";
import { describeThrown, isListed, show, showError } from "../../oracle/show";
import type { ScenarioDefinition } from "../../spec/definition";
import type { ThrownError } from "../../types/history";
import type { Family, Plan, Step } from "../../types/plan";
import { DATA_DIR } from "../../types/world";
import type { Activity } from "../activity";
import { showDuration } from "../duration";
import type { Settled } from "../guest";
import { copyResult } from "../results";
import { Stage, neverSettles } from "../stage";
import type { StageOptions } from "../stage";

/** Timers that may fire after the workload has returned, before a process that will not drain is ended. */
const WORKLOAD_DRAIN_TIMERS = 1000;
/** The same for orphans, and for `recover`. */
const SHORT_DRAIN_TIMERS = 50;
/** Orphans may start more, as a supervisor does. */
const MAX_ORPHAN_GENERATIONS = 3;
/** What `ack()` throws to stop a workload there. */
const STOPPED = new Error("the workload is stopped at an ack");

export interface Observer {
  acked?(): void;
  returned?(): void;
  /** The workload gets no further than this ack, though what it has started goes on. */
  stopAtAck?: number | undefined;
}

export class ScenarioRun {
  readonly stage: Stage;
  acked = 0;
  /** The workload has read `ack` from its context. */
  takesAck = false;
  /** Set once a `recover` has returned, with the time at which it began. */
  recovered: { view: unknown; beganUs: number } | undefined;
  /** No workload was cut short. */
  completed = true;
  /** The families that struck, with a `process.exit` as a kill. */
  readonly suffered = new Set<Family>();
  private recoveries = 0;
  private generations = 0;
  private lastPid: number | undefined;

  constructor(
    readonly plan: Plan,
    options: StageOptions,
    private readonly observer: Observer = {},
  ) {
    this.stage = new Stage(options, { steps: plan.steps });
  }

  /** The process of the last `recover` lives on, until `endRecovery`. */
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
  }

  /** Every process runs the workload once more, without faults. Gives the number of acks. */
  *workAgain(seed: string): Routine<number> {
    const before = this.acked;
    for (let index = 0; index < this.stage.options.settings.processes; index++) {
      yield* this.stage.until(() => true);
      this.start(index, `${seed}/${index}`, "the workload, again");
    }
    yield* this.allEnded();
    return this.acked - before;
  }

  *recover(title: string, position?: number, reusePid = false): Routine {
    const { stage } = this;
    let returned: { view: unknown } | undefined;
    this.recovered = undefined;
    for (const earlier of stage.machine.processes.filter(({ parent }) => !parent))
      earlier.end({ cause: "drained", status: 0 });
    stage.killChildren();
    const process: Process = stage.spawn(
      0,
      `${this.plan.seed}/recover/${this.recoveries++}`,
      (ending) => {
        if (ending.cause === "crash") this.screen(ending.error);
        if (ending.cause === "exit" && !returned)
          stage.stop(hang("recover never returns", `its process exits (${ending.status})`, [], ending.stack));
        if (ending.cause === "crash") stage.failIf(stage.exits.judge(process, ending));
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
      copyResult(stage, "recover"),
      (settled) => {
        this.conclude(activity, settled);
        if ("value" in settled) returned = { view: settled.value };
        else if (stage.attribution.explain(settled.thrown, process, false)) process.end({ cause: "kill" });
        else stage.stop(threw("recover", describeThrown(settled.thrown)));
        stage.injector.returned(activity);
      },
    );
    yield* stage.until(() => returned !== undefined || !process.alive, true);
    if (returned && recovering) stage.recoveriesUs.push(stage.machine.clock.nowUs - beganUs);
    stage.injector.closeFinished(process);
    // A crash straight after it returned leaves a disk that must be recovered once more.
    if (process.alive && returned) this.recovered = { ...returned, beganUs };
  }

  /** Lets the process of `recover` finish what it has begun, such as releasing a lock. */
  *endRecovery(): Routine {
    const { stage } = this;
    const own = stage.machine.processes.filter(({ parent }) => !parent);
    for (const process of own) stage.retire(process, SHORT_DRAIN_TIMERS);
    yield* stage.until(() => own.every(({ alive }) => !alive));
    if (stage.killChildren()) yield* stage.until(() => true);
  }

  private *take(step: Step, position: number): Routine {
    const { stage } = this;
    if (step.op === "workload") {
      yield* stage.until(() => true);
      if (!stage.injector.fired.powerLoss)
        this.start(step.process, `${this.plan.seed}/${step.process}`, "workload", position);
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
      for (const child of processes) stage.retire(child, SHORT_DRAIN_TIMERS);
      const retired = [...processes];
      yield* stage.until(() => retired.every((child) => !child.alive));
      if (++this.generations >= MAX_ORPHAN_GENERATIONS) stage.killChildren();
    }
  }

  private start(index: number, seed: string, title: string, position?: number): void {
    const { stage, observer } = this;
    let settled = false;
    const process: Process = stage.spawn(index, seed, (ending) => this.ended(activity, ending, settled));
    if (index === 0) this.lastPid = process.pid;
    const activity = stage.begin(() => title, process, { position });
    process.endWhenDrained();
    const acknowledge = (): void => {
      this.acked += 1;
      observer.acked?.();
      stage.narrator?.acked(process, this.acked);
    };
    const take = (): void => void (this.takesAck = true);
    stage.call(
      activity,
      (guest, report) => {
        let acks = 0;
        const ack = (): void => {
          report(acknowledge);
          if (++acks === observer.stopAtAck) throw STOPPED;
        };
        const context = {
          dir: DATA_DIR,
          process: index,
          get ack(): () => void {
            take();
            return ack;
          },
        };
        return guest.withSpec<ScenarioDefinition>((spec) => spec.workload(context));
      },
      () => undefined,
      (result) => {
        settled = true;
        if ("thrown" in result && result.thrown === STOPPED) result = { value: undefined };
        const error = this.conclude(activity, result);
        if (error && "thrown" in result && !stage.attribution.explain(result.thrown, process, activity.struck))
          stage.stop(threw("the workload", error));
        observer.returned?.();
        stage.injector.returned(activity);
        // Its faults stay armed through the work that it left behind.
        activity.finished = !process.alive;
        this.completed &&= !error;
        if (error && !stage.attribution.hasTimedOut(process)) process.finish();
        else stage.retire(process, WORKLOAD_DRAIN_TIMERS);
      },
    );
  }

  private ended(activity: Activity, ending: Ending, settled: boolean): void {
    const { stage } = this;
    const process = activity.process as Process;
    activity.finished = true;
    if (ending.cause === "crash") stage.narrator?.remark(process, `it dies of ${showError(this.screen(ending.error))}`);
    if (ending.cause === "exit") stage.narrator?.remark(process, `it exits by itself (${ending.status})`);
    if (ending.cause === "exit" && ending.status && process.uncaught) this.screen(process.uncaught.error);
    if (ending.cause === "drained" && !settled) stage.stop(neverSettles("the workload"));
    stage.failIf(stage.exits.judge(process, ending, activity.struck));
    if (ending.cause === "drained") return;
    this.completed = false;
    if (ending.cause !== "powerLoss" && !stage.exits.stoppedOnError(process, ending)) this.suffered.add("kill");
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
