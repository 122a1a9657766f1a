/**
 * Steps one plan through one simulation, for a model or a scenario alike.
 *
 * The driver starts processes, calls into the spec inside them, and takes the steps that are faults. The steps that call
 * the spec it hands to a `Client`. Around it, the injector strikes, the loop runs tasks and time, and the verdict, the
 * recorder and the narrator listen.
 */
import { posix } from "node:path";
import { UTILITIES } from "../node";
import { isFaultStep, kindOf, stepKindOf } from "../faults";
import { hostNamed } from "../faults/victims";
import type { Disk } from "../sim/disk";
import type { Halt } from "../sim/hooks";
import { Host } from "../sim/host";
import { DEAD } from "../sim/kernel";
import type { Ending, Process } from "../sim/process";
import type { Routine } from "../sim/pump";
import { Simulation } from "../sim/simulation";
import { neverFinishes, neverSettles } from "../oracle/failures";
import { describeThrown, isListed, show, showError } from "../oracle/show";
import { ABORT, Verdict } from "../oracle/verdict";
import { PROCESS_API } from "../spec/inside";
import { BeyondLimits } from "../types/errors";
import { type Absence, withDummies } from "../types/absence";
import type { ThrownError } from "../types/history";
import { identitiesOf } from "../types/hosts";
import { minus, plus } from "../types/lists";
import { EXEC_PATH } from "../types/machine";
import { setMember } from "../types/members";
import type { RunOutcome, StepRecord } from "../types/outcome";
import type { FaultStep, SpecStep, Step } from "../types/plan";
import type { Settings } from "../types/settings";
import { Absences } from "./absences";
import { Activity } from "./activity";
import { Harness, settle } from "./harness";
import type { Settled } from "./harness";
import { explainHalt } from "./halts";
import { HostSet, type HostsConfig } from "./hosts/host-set";
import { Injector } from "./injector";
import { Recorder } from "./recorder";
import { MAX_ADVANCES_IN_WAIT, RunLoop } from "./run-loop";
import type { Situations } from "./situations";
import type { Source } from "./source";
import { Narrator } from "./story/narrator";

/** A disk on which all is durable, and the time. */
export interface Snapshot {
  disk: Disk;
  nowUs: number;
  /** A process that wrote it was ended while it still had timers to fire. */
  cutShort?: boolean;
  absences?: readonly Absence[] | undefined;
}

/** How the machine of a control run differs. */
export interface Variation {
  /** See `HostOptions`. */
  bootsSlowly?: boolean | undefined;
  /** Programs that are not installed otherwise. Each only prints a line. */
  dummies?: readonly string[] | undefined;
}

export interface RunConfig extends Variation {
  source: Source;
  settings: Settings;
  from: Snapshot;
  firstPid: number;
  /** For a run of a spec that has `hosts`. */
  hosts?: HostsConfig | undefined;
  narrate?: boolean;
  /** One of `DRAIN_LEVELS_TIMERS`. */
  drainTimers?: number | undefined;
  /** See `Scheduler.prompt`. */
  prompt?: boolean;
  /** What an import of "powercut" gives. */
  api?: typeof PROCESS_API;
}

/** What a model and a scenario each do in their own way. */
export interface Client {
  take(step: SpecStep, position: number): Routine;
  /** Ends every process cleanly, before stored data is damaged. */
  stopAll(): Routine;
  /** True once no further step is to be taken. */
  done?(): boolean;
  /** See `InjectorOptions`. */
  saturated?(): boolean;
  /** May unstick an activity that has waited long. True if it did. */
  rescue?(activity: Activity): boolean;
}

/** A new process gets a free pid: the `same` as its predecessor's `own`, or else any other. */
export interface PidReuse {
  own: number | undefined;
  same?: boolean;
}

/** What a process runs in place of the spec. */
export interface OwnProgram {
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  /** More stand-ins, by their absolute paths. */
  programs: Readonly<Record<string, string>>;
}

/** Far enough apart that no two hosts have one pid in a run of the usual length. */
const PIDS_OF_HOST = 1000;

const losesPower = ({ faults = [] }: Step): boolean => faults.some((fault) => kindOf(fault).effect === "powerLoss");

const installedPrograms = ({ settings, dummies = [] }: RunConfig): string[] =>
  [...UTILITIES, ...Object.keys(settings.programs), ...dummies].map((name) => posix.basename(name));

function undisturbed(step: Step): Step {
  if (!step.faults && !step.switches) return step;
  const { faults, switches, ...rest } = step;
  return rest;
}

export class Driver {
  readonly sim: Simulation;
  /** That of the spec's own processes. */
  readonly host: Host;
  readonly hosts: HostSet | undefined;
  readonly injector: Injector;
  readonly loop: RunLoop;
  readonly verdict: Verdict;
  readonly recorder: Recorder;
  readonly absences: Absences;
  readonly narrator: Narrator | undefined;
  /** What came of each step of the plan. */
  readonly records: StepRecord[];
  situations: Situations | undefined;
  /** Whether any process has drawn a random number. */
  drewRandomness = false;
  private running: readonly Activity[] = [];

  constructor(
    readonly config: RunConfig,
    private readonly steps: readonly Step[] = [],
    private readonly client?: Client,
  ) {
    const { source, settings, from, firstPid, bootsSlowly, drainTimers = 0 } = config;
    const { limits, processes, recoverWithinMs, busyRecoverWithinMs } = settings;
    const sim = (this.sim = new Simulation({ nowUs: from.nowUs, limits, concurrent: processes > 1 }));
    sim.scheduler.prompt = config.prompt ?? false;
    const programs = (): string[] => installedPrograms(config);
    const others = config.hosts ? settings.hosts : [];
    const hosts = identitiesOf(others).map(
      (identity, index) =>
        new Host(sim, {
          identity,
          disk: config.hosts && index > 0 ? config.hosts.disk : from.disk,
          spared: others[index - 1]?.spared,
          losesPower: steps.some(losesPower),
          firstPid: firstPid + index * PIDS_OF_HOST,
          bootsSlowly: bootsSlowly && index === 0,
          programs,
        }),
    );
    this.host = hosts[0] as Host;
    if (config.hosts) sim.join(hosts, config.hosts.seed);
    sim.hooks = this.injector = new Injector(this.host, {
      placeOf: (origin) => source.placeOf(origin),
      saturated: () => client?.saturated?.() ?? false,
    });
    this.loop = new RunLoop(sim, this.injector, {
      recoverWithinMs,
      busyRecoverWithinMs,
      drainTimers,
      idle: () => this.running.length === 0,
      rescue: (late) => this.rescue(late),
      hung: (forEver) => this.hung(forEver),
      halted: (halt) => this.halted(halt),
    });
    this.verdict = new Verdict(sim, settings, this.loop.later);
    this.recorder = new Recorder(sim.events, source.root);
    this.absences = new Absences(sim.events, source, from.absences);
    this.narrator = config.narrate ? new Narrator(source, this.host, processes) : undefined;
    this.hosts = config.hosts && sim.network && new HostSet(this, sim.network, config.hosts);
    this.injector.locate = this.narrator?.locate;
    setMember(this.injector, "sensed", (what) => void (this.drewRandomness ||= what === "randomness"));
    this.records = steps.map((step) => ({
      status: "unreached",
      calls: [],
      recovering: false,
      step: undisturbed(step),
    }));
  }

  /** Runs `routine` until it ends or the run is decided. Then its processes are stopped, unless they are to `stay`. */
  *run(routine: Routine, stay = false): Routine {
    try {
      yield routine;
      this.loop.deliver();
    } catch (error) {
      if (error instanceof BeyondLimits) this.verdict.inconclusive = { problem: error.problem, remedy: error.remedy };
      else if (error !== ABORT) throw error;
    } finally {
      if (!stay) this.sim.shutDown();
    }
  }

  /** Takes the plan's steps from one position up to another. */
  *takeSteps(from = 0, to = this.steps.length): Routine {
    const client = this.client as Client;
    if (this.hosts) yield* this.hosts.boot();
    for (let position = from; position < to && !client.done?.(); position++) {
      const step = this.steps[position] as Step;
      yield isFaultStep(step) ? this.inject(step, position, client) : client.take(step, position);
    }
  }

  snapshot(): Snapshot {
    const { wallMs, disk } = this.host;
    return {
      disk: disk.clone(() => wallMs),
      nowUs: this.sim.clock.nowUs,
      cutShort: this.cutShort,
      absences: this.absences.all,
    };
  }

  outcome(compared: number): RunOutcome {
    const { failure, inconclusive, unchecked } = this.verdict;
    const { trace, fired, sites: faultSites, recoveriesUs } = this.recorder;
    const { tasksRun: tasks, timersFired: timers } = this.sim.scheduler;
    trace.addText(failure?.kind ?? "");
    return {
      failure,
      inconclusive,
      unchecked,
      absences: this.absences.all,
      fired,
      faultSites,
      recoveriesUs,
      tasks,
      timers,
      delaysMs: this.injector.delaysMs,
      starts: this.sim.network?.hosts.reduce((sum, { starts }) => sum + starts, 0) ?? this.host.starts,
      compared,
      cutShort: this.cutShort,
      neverDrains: this.loop.neverDrains,
      rebootWasTimed: this.host.rebootWasTimed,
      steps: this.records,
      hash: trace.hash,
      situations: this.situations?.occurred,
      calls: this.injector.calls,
      story: this.narrator?.story(failure?.stack),
      image: this.narrator?.wholeImage,
    };
  }

  remark(process: Process | undefined, text: string): void {
    this.sim.events.emit("remark", process, text);
  }

  /** Starts one of the spec's own processes. `onEnd` runs between tasks. */
  spawn(index: number, seed: string, onEnd: (ending: Ending) => void, reuse?: PidReuse, own?: OwnProgram): Process {
    return this.spawnOn(this.host, seed, onEnd, reuse, index, own);
  }

  spawnOn(
    host: Host,
    seed: string,
    onEnd: (ending: Ending) => void,
    reuse?: PidReuse,
    index?: number,
    own?: OwnProgram,
  ): Process {
    const pid = reuse && host.freedPids.findLast((freed) => (reuse.same ? freed === reuse.own : freed !== reuse.own));
    const { source, settings, dummies, api = PROCESS_API } = this.config;
    const programs = withDummies(source.standIns(settings.programs), dummies);
    const process = host.spawn(
      {
        argv: own?.argv ?? [EXEC_PATH, source.entry],
        env: own?.env,
        cwd: source.root,
        seed,
        boot: (kernel) =>
          new Harness(
            kernel,
            source,
            { api, programs: own ? { ...own.programs, ...programs } : programs },
            host.disk,
            this.sim.events,
          ),
        onEnd: (ending) => this.loop.later(() => onEnd(ending)),
      },
      pid,
    );
    process.reusesPids = reuse !== undefined && !reuse.same;
    this.sim.events.emit("started", process, index);
    return process;
  }

  /** Kills child processes, as an operator would. It is no fault, so it explains nothing. */
  killChildren(which: (child: Process) => boolean = () => true): boolean {
    const children = this.host.children.filter(which);
    for (const child of children) child.end({ cause: "exit", status: "SIGKILL" });
    return children.length > 0;
  }

  /** `position` is that of its step in the plan, if it is one. */
  begin(
    title: () => string,
    process: Process | undefined,
    { position, shielded, number }: { position?: number | undefined; shielded?: boolean; number?: number | undefined },
  ): Activity {
    const planned = position === undefined ? undefined : this.steps[position];
    const record = position === undefined ? undefined : this.records[position];
    const activity = new Activity(title, process, {
      shielded,
      number,
      planned,
      record,
      advancesBefore: this.loop.advances,
    });
    if (activity.record) activity.record.status = "cut";
    this.running = plus(this.running, activity);
    this.sim.events.emit("activityBegan", activity);
    this.sim.beginStep();
    if (planned) this.sim.network?.latency.vary(planned.latencies);
    this.injector.begin(activity);
    return activity;
  }

  /** Calls into the activity's process. `keep` turns the value into what may leave it; `done` runs between tasks. */
  call(
    activity: Activity,
    action: (harness: Harness, report: (effect: () => void) => void) => unknown,
    keep: (value: unknown, harness: Harness) => unknown,
    done: (settled: Settled, at: number) => void,
  ): void {
    activity.process?.post<Harness>((harness, report) => {
      settle(
        () => action(harness, report),
        (settled) => {
          try {
            if ("value" in settled) settled = { value: keep(settled.value, harness) };
          } catch (thrown) {
            if (thrown === DEAD) return;
            settled = { thrown };
          }
          report(() => {
            const at = this.sim.clock.trueMs;
            activity.finished = true;
            this.loop.later(() => done(settled, at));
          });
        },
      );
    });
  }

  /** `summary` is for the story. An activity whose process died first has none. */
  end(activity: Activity, status: StepRecord["status"], summary?: () => string): void {
    this.running = minus(this.running, activity);
    if (activity.record) activity.record.status = status;
    if (status === "cut") this.injector.abandon(activity);
    this.sim.events.emit("activityEnded", activity, status, summary);
  }

  endWithValue(activity: Activity, value: unknown): void {
    this.end(activity, "returned", () => (value === undefined ? "returned" : `returned ${show(value)}`));
  }

  /** Tells the story how a process ended by itself, and screens the error that it died of, if any. */
  screenEnding(process: Process, ending: Ending): void {
    if (ending.cause === "crash") {
      this.remark(process, `it dies of ${showError(describeThrown(ending.error))}`);
      this.screen(ending.error);
    } else if (ending.cause === "exit") {
      const { status } = ending;
      const ofSignal = process.stoppedBy && typeof status === "string";
      this.remark(process, ofSignal ? `it dies of ${status}` : `it exits by itself (${status})`);
      if (ending.status && process.uncaught) this.screen(process.uncaught.error);
    }
  }

  /** Records a step that needs no process, as it was carried out. */
  record(position: number, step: Step, files?: number): void {
    this.records[position] = { status: "returned", calls: [], recovering: false, step, files };
  }

  /**
   * What a process threw, as plain data. Throws it on if it is the user's mistake or the engine's limit, and so no finding.
   * Ends the run if the spec allows this error once a file has been damaged.
   */
  screen(thrown: unknown): ThrownError {
    const { source, settings } = this.config;
    const other = thrown instanceof BeyondLimits ? thrown : source.misuseIn(thrown);
    if (other) throw other;
    this.absences.hearThrown(thrown);
    const error = describeThrown(thrown);
    if (this.verdict.effects.has("damage") && isListed(error, settings.survives.corruption?.orThrow))
      this.verdict.stop();
    return error;
  }

  private get cutShort(): boolean {
    return this.loop.cutShort || (this.config.from.cutShort ?? false);
  }

  private *inject(step: FaultStep, position: number, client: Client): Routine {
    const damages = stepKindOf(step).effect === "damage";
    if (damages && this.verdict.effects.has("damage")) return;
    yield* damages ? client.stopAll() : this.loop.settle();
    const host = hostNamed(this.host, step.host);
    if (damages && host && host !== this.host) yield* (this.hosts as HostSet).stop(host);
    const applied = this.injector.applyStep(step);
    if (applied) this.record(position, applied.struck, applied.files);
  }

  private rescue(late: boolean): boolean {
    const overdue = ({ advancesBefore }: Activity): boolean =>
      late || (!this.hosts && this.loop.advances - advancesBefore > MAX_ADVANCES_IN_WAIT);
    return this.running.some((activity) => overdue(activity) && this.client?.rescue?.(activity));
  }

  private hung(forEver: boolean): never {
    const endless = this.sim.processes.map(({ threads }) => threads.endless).find(Boolean);
    if (endless) return this.halted(this.sim.halted ?? endless);
    const who = this.running[0]?.title() ?? "the process";
    return this.verdict.stop(forEver ? neverSettles(who) : neverFinishes(who, this.loop.recoverWithinMs));
  }

  private halted(halt: Halt): never {
    const { settings, source } = this.config;
    const culprit =
      halt.kind === "limit" ? this.running.findLast(({ process }) => process === halt.process) : undefined;
    return this.verdict.stop(explainHalt(halt, culprit?.title() ?? "background work", settings.limits, source));
  }
}
