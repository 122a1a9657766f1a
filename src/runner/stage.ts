/**
 * One machine for one run, and the loop that drives it. Models and scenarios tell it what to start and what to wait for.
 * What processes report is queued and handled between tasks, so that no judging happens on a simulated stack.
 */
import { Clock, toMicroseconds } from "../machine/clock";
import type { Disk } from "../machine/disk";
import { DEAD } from "../machine/kernel";
import { Machine } from "../machine/machine";
import type { Ending, Process } from "../machine/process";
import type { Routine } from "../machine/pump";
import { hang } from "../oracle/failures";
import { PROCESS_API } from "../spec/inside";
import type { Settings } from "../spec/settings";
import { BeyondLimits } from "../types/errors";
import type { Failure } from "../types/history";
import { minus, plus } from "../types/lists";
import type { Doubt, RunOutcome, StepRecord } from "../types/outcome";
import type { Step } from "../types/plan";
import { Activity } from "./activity";
import { DrainDeadline } from "./drain";
import { showDuration } from "./duration";
import { Exits } from "./exits";
import { FaultAttribution } from "./fault-attribution";
import { Guest, settle } from "./guest";
import type { Settled } from "./guest";
import { explainHalt } from "./halts";
import { Injector } from "./injector";
import type { FaultListener } from "./injector";
import { Narrator } from "./narrator";
import type { Situations } from "./situations";
import type { Source } from "./source";
import { Trace } from "./trace";

/** A disk on which all is durable, and the time. */
export interface Snapshot {
  disk: Disk;
  nowUs: number;
  /** A process that wrote it was ended while it still had timers to fire. */
  cutShort?: boolean;
}

export interface StageOptions {
  source: Source;
  settings: Settings;
  from: Snapshot;
  firstPid: number;
  narrate?: boolean;
  /** One of `DRAIN_LEVELS_TIMERS`. */
  drainTimers?: number | undefined;
  api?: object;
}

/** What is played on a stage. */
export interface Script {
  steps?: readonly Step[];
  listener?: Partial<Omit<FaultListener, "delayed" | "paused" | "called">>;
  /** May unstick the run, before time leaps on or a hang is declared. True if it did something. */
  rescue?: (activity: Activity) => boolean;
}

const NODE_PATH = "/usr/local/bin/node";
/** Tasks of background work after which the next step starts all the same. */
const MAX_BACKGROUND_TASKS = 1000;
/** Leaps after which a wait is cut short, so that a fast interval timer does not make an hour expensive. */
const MAX_LEAPS_IN_WAIT = 400;
const MAX_TASKS_IN_WAIT = 20_000;
/** Ends the run's routines, from however deep. */
const CURTAIN = Symbol("the run is over");

const losesPower = (step: Step): boolean => step.faults?.some((fault) => fault.kind === "powerLoss") ?? false;

function undisturbed(step: Step): Step {
  if (!step.faults && !step.switches) return step;
  const { faults, switches, ...rest } = step;
  return rest;
}

export class Stage {
  readonly machine: Machine;
  readonly injector: Injector;
  readonly narrator: Narrator | undefined;
  readonly trace: Trace;
  readonly records: StepRecord[];
  readonly attribution: FaultAttribution;
  readonly exits: Exits;
  readonly unchecked: Doubt[] = [];
  readonly recoveriesUs: number[] = [];
  situations: Situations | undefined;
  failure: Failure | undefined;
  doubt: Doubt | undefined;
  /** Whether any process has drawn a random number. */
  drewRandomness = false;
  private cutShort: boolean;
  private readonly inbox: (() => void)[] = [];
  private running: readonly Activity[] = [];
  private readonly draining = new Map<Process, DrainDeadline>();
  /** Patience is counted from here: the latest step, or the end of the latest clock fault. */
  private calmSinceUs: number;
  private owedUs = 0;
  private leaps = 0;

  constructor(
    readonly options: StageOptions,
    private readonly script: Script = {},
  ) {
    const { source, settings, from, firstPid } = options;
    const { steps = [], listener } = script;
    const clock = new Clock(from.nowUs);
    const disk = from.disk.fork(() => clock.wallMs, steps.some(losesPower));
    this.machine = new Machine({ disk, clock, limits: settings.limits, concurrent: settings.processes > 1, firstPid });
    this.attribution = new FaultAttribution(this.machine.processes);
    this.exits = new Exits(this.attribution, settings);
    this.cutShort = from.cutShort ?? false;
    this.trace = new Trace(source.root);
    this.narrator = options.narrate ? new Narrator(source, disk, settings.processes) : undefined;
    this.calmSinceUs = clock.nowUs;
    this.records = steps.map((step) => ({
      status: "unreached",
      calls: [],
      recovering: false,
      step: undisturbed(step),
    }));
    const hearing: FaultListener = {
      harmed: (process, family) => {
        this.attribution.errorInjected(process);
        listener?.harmed?.(process, family);
      },
      powerLoss: () => listener?.powerLoss?.(),
      saturated: () => listener?.saturated?.() ?? false,
      paused: (ms) => this.attribution.paused(clock.nowUs + toMicroseconds(ms)),
      called: (process, call, result) => this.attribution.called(process, call, result),
      childStarted: (child) => {
        this.attribution.started(child);
        listener?.childStarted?.(child);
      },
      childEnded: (child, ending) => {
        this.attribution.ended(child, ending);
        this.later(() => this.failIf(this.exits.judgeChild(child, ending)));
        listener?.childEnded?.(child, ending);
      },
      delayed: (ms) => void (this.owedUs += toMicroseconds(ms)),
    };
    this.machine.hooks = this.injector = new Injector(this.machine, source, this.trace, hearing, this.narrator);
    this.machine.hooks.sensed = (what) => void (this.drewRandomness ||= what === "randomness");
  }

  get now(): number {
    return this.machine.clock.trueMs;
  }

  /** The time that clock faults have added to what recovery may take. */
  get owedMs(): number {
    return this.owedUs / 1000;
  }

  snapshot(): Snapshot {
    const { nowUs, wallMs } = this.machine.clock;
    return { disk: this.machine.disk.clone(() => wallMs), nowUs, cutShort: this.cutShort };
  }

  /** Runs `routine` until it ends or the run is decided. Then its processes are stopped, unless they are to `stay`. */
  *play(routine: Routine, stay = false): Routine {
    try {
      yield routine;
      this.deliver();
    } catch (error) {
      if (error instanceof BeyondLimits) this.doubt = { problem: error.problem, remedy: error.remedy };
      else if (error !== CURTAIN) throw error;
    } finally {
      if (!stay) this.machine.shutDown();
    }
  }

  outcome(compared: number): RunOutcome {
    const { failure, doubt, records: steps, injector } = this;
    this.trace.addText(failure?.kind ?? "");
    const story = this.narrator?.story(failure?.stack);
    return {
      failure,
      doubt,
      unchecked: this.unchecked,
      cutShort: this.cutShort,
      steps,
      hash: this.trace.hash,
      fired: injector.fired,
      faultSites: injector.sites,
      recoveriesUs: this.recoveriesUs,
      situations: this.situations?.occurred,
      calls: injector.calls,
      tasks: this.machine.scheduler.tasksRun,
      timers: this.machine.scheduler.timersFired,
      compared,
      story,
      image: this.narrator?.image,
    };
  }

  /** Ends the run, with a failure or without. */
  stop(failure?: Failure): never {
    this.failure = failure;
    throw CURTAIN;
  }

  failIf(failure: Failure | undefined): void {
    if (failure) this.stop(failure);
  }

  later(handle: () => void): void {
    this.inbox.push(handle);
  }

  spawn(index: number, seed: string, onEnd: (ending: Ending) => void, reuse?: { own: number | undefined }): Process {
    // A restarted process never has the pid of the one that it replaces.
    const pid = reuse && this.machine.freedPids.findLast((freed) => freed !== reuse.own);
    const { source, settings, api = PROCESS_API } = this.options;
    const programs = source.standIns(settings.programs);
    const { disk } = this.machine;
    const readStored = (file: string): string | undefined => {
      const bytes = disk.isStored(file) ? disk.contents(file) : undefined;
      return bytes && Buffer.from(bytes).toString();
    };
    const process: Process = this.machine.spawn(
      {
        argv: [NODE_PATH, source.file],
        cwd: source.root,
        seed,
        boot: (kernel) => new Guest(kernel, source, { api, programs }, readStored),
        onEnd: (ending) => {
          this.attribution.ended(process, ending);
          this.later(() => onEnd(ending));
        },
      },
      pid,
    );
    process.reusesPids = reuse !== undefined;
    this.narrator?.started(process, index);
    this.attribution.started(process);
    return process;
  }

  /** Kills child processes, as an operator would. It is no fault, so it excuses nothing. */
  killChildren(which: (child: Process) => boolean = () => true): boolean {
    const children = this.machine.processes.filter((process) => process.parent && which(process));
    for (const child of children) child.end({ cause: "exit", status: "SIGKILL" });
    return children.length > 0;
  }

  /** `position` is that of its step in the plan, if it is one. */
  begin(
    title: () => string,
    process: Process | undefined,
    kind: { position?: number | undefined; shielded?: boolean; number?: number | undefined },
  ): Activity {
    const { position = -1, shielded = false, number } = kind;
    const activity = new Activity(title, process, shielded, this.script.steps?.[position], this.records[position]);
    if (activity.record) activity.record.status = "cut";
    activity.heading = this.narrator?.began(process, title(), number) ?? -1;
    activity.firstLeap = this.leaps;
    this.running = plus(this.running, activity);
    this.calmSinceUs = Math.max(this.calmSinceUs, this.machine.clock.nowUs);
    this.machine.beginStep();
    this.injector.begin(activity);
    return activity;
  }

  /** Calls into the activity's process. `keep` turns the value into what may leave it; `done` runs between tasks. */
  call(
    activity: Activity,
    action: (guest: Guest, report: (effect: () => void) => void) => unknown,
    keep: (value: unknown, guest: Guest) => unknown,
    done: (settled: Settled, at: number) => void,
  ): void {
    activity.process?.post<Guest>((guest, report) => {
      settle(
        () => action(guest, report),
        (settled) => {
          try {
            if ("value" in settled) settled = { value: keep(settled.value, guest) };
          } catch (thrown) {
            if (thrown === DEAD) return;
            settled = { thrown };
          }
          report(() => {
            const at = this.now;
            activity.finished = true;
            this.later(() => done(settled, at));
          });
        },
      );
    });
  }

  /** Records how an activity ended, and fires what was aimed at that moment. */
  end(activity: Activity, status: StepRecord["status"], told: () => string): void {
    this.running = minus(this.running, activity);
    if (activity.record) activity.record.status = status;
    this.trace.addText(status);
    if (status === "cut") return this.injector.abandon(activity);
    this.narrator?.ended(activity.heading, told());
  }

  skip(position: number): void {
    const record = this.records[position];
    if (record) record.status = "skipped";
  }

  /** Records a step that needs no process, as it was carried out. */
  record(position: number, step: Step, files?: number): void {
    this.records[position] = { status: "returned", calls: [], recovering: false, step, files };
  }

  /** Throws what `thrown` is if it is the user's mistake or the engine's limit, and so no finding. */
  screen(thrown: unknown): void {
    const other = thrown instanceof BeyondLimits ? thrown : this.options.source.misuseIn(thrown);
    if (other) throw other;
  }

  /** The process ends when its event loop drains, or else once this many more timers have fired. */
  retire(process: Process, timers: number): void {
    process.endWhenDrained();
    const effort = (): number => this.machine.scheduler.tasksRun + this.injector.calls;
    this.draining.set(process, new DrainDeadline(process, Math.max(timers, this.options.drainTimers ?? 0), effort));
  }

  /** Runs the machine until `ready` holds and, unless `eager`, nothing else is left to do at this moment. */
  *until(ready: () => boolean, eager = false, leapLimitUs = Infinity): Routine {
    const { scheduler } = this.machine;
    for (let spare = eager ? 0 : MAX_BACKGROUND_TASKS; ;) {
      this.deliver();
      const isReady = ready();
      if (isReady && spare-- <= 0) return;
      if (this.draining.size > 0) this.dismiss(({ outOfTasks }) => outOfTasks);
      if (scheduler.runNext()) {
        yield;
        for (let work = this.machine.takeHostWork(); work; work = this.machine.takeHostWork()) yield work;
      } else if (this.injector.closeFinished()) continue;
      else if (isReady) return;
      else if (!scheduler.release()) this.leap(leapLimitUs);
    }
  }

  /** Lets time pass, with every timer that is due in it. A busy machine gets less, unless the `whole` time is needed. */
  *pass(ms: number, whole = false): Routine {
    const { clock } = this.machine;
    const endUs = clock.nowUs + toMicroseconds(ms);
    this.calmSinceUs = Math.max(this.calmSinceUs, endUs);
    const lastLeap = this.leaps + MAX_LEAPS_IN_WAIT;
    const lastTask = this.machine.scheduler.tasksRun + MAX_TASKS_IN_WAIT;
    const spent = (): boolean => this.leaps >= lastLeap || this.machine.scheduler.tasksRun >= lastTask;
    yield* this.until(() => clock.nowUs >= endUs || (!whole && spent()), false, endUs);
  }

  private deliver(): void {
    for (let handle = this.inbox.shift(); handle; handle = this.inbox.shift()) handle();
    const { halted } = this.machine;
    if (!halted) return;
    const culprit =
      halted.kind === "limit" ? this.running.findLast(({ process }) => process === halted.process) : undefined;
    this.stop(
      explainHalt(halted, culprit?.title() ?? "background work", this.options.settings.limits, this.options.source),
    );
  }

  private leap(limitUs: number): void {
    const { scheduler } = this.machine;
    const targetUs = Math.min(scheduler.nextWakeUs, limitUs);
    const { recoverWithinMs } = this.options.settings;
    // A process that is given time to drain gets all that its timers ask for.
    if (this.options.drainTimers && this.draining.size > 0 && this.running.length === 0 && targetUs < Infinity)
      this.calmSinceUs = Math.max(this.calmSinceUs, targetUs);
    const late = targetUs > this.calmSinceUs + this.owedUs + toMicroseconds(recoverWithinMs);
    if (this.dismiss(({ outOfTimers }) => late || outOfTimers)) return;
    const overdue = (activity: Activity): boolean => late || this.leaps - activity.firstLeap > MAX_LEAPS_IN_WAIT;
    if (this.running.some((activity) => overdue(activity) && this.script.rescue?.(activity))) return;
    if (!late) {
      this.leaps += 1;
      return scheduler.leapTo(targetUs);
    }
    const who = this.running[0]?.title() ?? "the process";
    if (targetUs === Infinity) this.stop(neverSettles(who));
    this.stop(
      hang(`${who} never finishes`, `still waiting after ${showDuration(recoverWithinMs)} of simulated time`, [
        "If it may really take that long, raise timing.recoverWithinMs in the spec.",
      ]),
    );
  }

  private dismiss(due: (deadline: DrainDeadline) => boolean): boolean {
    let any = false;
    for (const [process, deadline] of this.draining) {
      if (process.alive && !due(deadline)) continue;
      this.draining.delete(process);
      if (!process.alive) continue;
      any = true;
      this.cutShort ||= process.runnable || process.wakesAtUs < Infinity;
      this.narrator?.remark(process, "it does not end by itself, and is ended");
      process.finish();
    }
    return any;
  }
}

export const neverSettles = (who: string): Failure =>
  hang(`${who} never finishes`, "a promise that nothing is left to settle: no call is pending and no timer is set");
