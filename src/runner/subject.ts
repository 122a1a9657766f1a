/** A loaded spec, ready to run plans: plain data in, plain data out. */
import type { Patch } from "../loader";
import { Disk } from "../machine/disk";
import { pump } from "../machine/pump";
import type { Routine } from "../machine/pump";
import { Rules } from "../oracle/rules";
import type { Definition } from "../spec/definition";
import { settingsOf } from "../spec/settings";
import type { Settings } from "../spec/settings";
import { UsageError } from "../types/errors";
import type { Limits } from "../types/limits";
import type { RunOutcome } from "../types/outcome";
import type { Plan } from "../types/plan";
import { DATA_DIR, EPOCH_MS } from "../types/world";
import type { FsProfile } from "../types/world";
import { loadJudge } from "./judge";
import type { Judge } from "./judge";
import { ModelRun } from "./model-run";
import { ScenarioTrial } from "./scenario-trial";
import { runAlone } from "./solo";
import { Source } from "./source";
import { Stage } from "./stage";
import type { Snapshot, StageOptions } from "./stage";

export interface RunOptions {
  /** Also tell the story. */
  narrate?: boolean;
  /** Stricter limits, which make a hang cheaper to shrink. */
  limits?: Limits;
}

const SETUP_PID = 900;
const LOWEST_PID = 1000;
const FIRST_PIDS = 7000;

export class Subject {
  readonly definition: Definition;
  readonly settings: Settings;
  private readonly prepared = new Map<FsProfile, Snapshot>();
  private readonly trial: ScenarioTrial | undefined;
  private readonly play: (plan: Plan, options: StageOptions) => Routine<RunOutcome>;

  private constructor(
    readonly source: Source,
    readonly judge: Judge,
    private readonly onRun: (() => void) | undefined,
  ) {
    const { definition, consult } = judge;
    this.definition = definition;
    this.settings = settingsOf(definition);
    if (definition.kind === "model") {
      const rules = new Rules(definition, consult);
      this.play = (plan, options) => new ModelRun(plan, rules, judge, options).run();
    } else {
      const trial = (this.trial = new ScenarioTrial(definition, judge));
      this.play = (plan, options) => trial.run(plan, options);
    }
  }

  /** `file` is a real, absolute path. Throws a `UsageError` if it holds no valid spec. */
  static async load(
    file: string,
    { patch, onRun }: { patch?: Patch | undefined; onRun?: () => void } = {},
  ): Promise<Subject> {
    const source = new Source(file, patch);
    return new Subject(source, await pump(loadJudge(source, blank(source, "posix"))), onRun);
  }

  /** The spec loaded anew from the same compiled code: its judge, `setup` and lessons are made again. */
  async reload(): Promise<Subject> {
    const { source, onRun } = this;
    return new Subject(source, await pump(loadJudge(source, blank(source, "posix"))), onRun);
  }

  /** A routine, so that a caller can pump many runs at once. */
  *run(plan: Plan, { narrate, limits }: RunOptions = {}): Routine<RunOutcome> {
    const { source } = this;
    this.onRun?.();
    try {
      const from = this.prepared.get(plan.fs) ?? (yield* this.prepare(plan.fs));
      const settings = limits ? { ...this.settings, limits } : this.settings;
      return yield* this.play(plan, {
        source,
        settings,
        from,
        firstPid: LOWEST_PID + (plan.seed % FIRST_PIDS),
        narrate,
      });
    } catch (error) {
      throw this.placed(error);
    }
  }

  /** Makes what later runs cover the same, whichever runs this worker has made before. */
  *resetCoverage(fs: FsProfile): Routine {
    try {
      if (!this.prepared.has(fs)) yield* this.prepare(fs);
    } catch (error) {
      throw this.placed(error);
    }
    this.trial?.forgetLesson();
    this.source.loader.census.reset();
  }

  private placed(error: unknown): unknown {
    return error instanceof UsageError && error.place === undefined
      ? new UsageError(error.problem, error.remedy, this.source.file)
      : error;
  }

  /** `setup` runs once, and every run starts from a copy of the disk that it left. */
  private *prepare(fs: FsProfile): Routine<Snapshot> {
    const { source, settings } = this;
    let from = blank(source, fs);
    if (this.definition.setup) {
      source.loader.census.reset();
      const stage = new Stage({ source, settings: { ...settings, processes: 1 }, from, firstPid: SETUP_PID });
      yield* runAlone(
        stage,
        "setup",
        (guest) => guest.withSpec((spec) => spec.setup?.({ dir: DATA_DIR, process: 0 })),
        true,
      );
      from = stage.snapshot();
      source.loader.census.pin();
    }
    this.prepared.set(fs, from);
    return from;
  }
}

const blank = (source: Source, profile: FsProfile): Snapshot => ({
  disk: new Disk({ profile, host: source.host, now: () => EPOCH_MS }),
  nowUs: 0,
});
