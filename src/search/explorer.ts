/** Gives each block of a campaign its planner. */
import type { Routine } from "../sim/pump";
import { same } from "../oracle/compare";
import type { LoadedSpec } from "../runner/loaded-spec";
import { JudgedStates } from "../runner/scenario/judged-states";
import type { InconclusiveReason, RunOutcome } from "../types/outcome";
import { ensure } from "../types/errors";
import { TEMP_DIR } from "../types/machine";
import { TEMP_APART } from "../types/plan";
import type { Plan, Step } from "../types/plan";
import type { SweepSize } from "../types/result";
import { AlternatingPlanner } from "./alternating-planner";
import { Arguments } from "./arguments";
import { ModelPlanner } from "./model-planner";
import type { CampaignConfig, Planner } from "./planner";
import { ScenarioPlanner } from "./scenario-planner";
import { enumerate, probesOf, surveyPlan } from "./sweep";
import { WholeSweep } from "./whole-sweep";
import { checkLossIsNoticed } from "./loss-check";

interface Survey {
  outcome: RunOutcome;
  listed: Step[][];
  sweep?: WholeSweep | undefined;
}

const inTemp = (path: string | undefined): boolean => path?.startsWith(TEMP_DIR) ?? false;

export class Explorer {
  readonly args: Arguments;
  /** For the runs of a scenario. */
  readonly judged = new JudgedStates();
  private checked = false;
  private lossCheck: { vacuity: InconclusiveReason | undefined } | undefined;
  /** A scenario has a second if it goes another way when the temp folder is a file system of its own. */
  private surveys: readonly Survey[] | undefined;

  constructor(
    readonly loadedSpec: LoadedSpec,
    private readonly config: CampaignConfig,
  ) {
    this.args = new Arguments(loadedSpec);
  }

  /** The number of runs that tries every single fault, where they can be listed. Known once there is a planner. */
  get exhaustiveAt(): number | undefined {
    const { surveys = [] } = this;
    const most = Math.max(0, ...surveys.map(({ listed }) => listed.length));
    return most > 1 ? most * surveys.length : most || undefined;
  }

  /** Nothing, unless the config asks for a whole sweep and the spec has faults that can be listed. */
  *sweepSize(): Routine<SweepSize | undefined> {
    if (this.loadedSpec.definition.kind === "scenario") this.surveys ??= yield* this.takeSurveys();
    const sizes = this.surveys?.flatMap(({ sweep }) => sweep?.size ?? []) ?? [];
    if (sizes.length === 0) return undefined;
    return {
      runs: Math.max(...sizes.map(({ runs }) => runs)) * (this.surveys?.length ?? 1),
      branchingRuns: sizes.reduce((sum, { branchingRuns }) => sum + branchingRuns, 0),
      images: Math.min(...sizes.map(({ images }) => images)),
    };
  }

  /** Why the spec cannot pass, if it would not notice lost data. */
  *vacuity(): Routine<InconclusiveReason | undefined> {
    this.lossCheck ??= { vacuity: yield* checkLossIsNoticed(this.loadedSpec, this.config, this.args) };
    return this.lossCheck.vacuity;
  }

  *planner(firstRun: number): Routine<Planner> {
    const { definition, settings } = this.loadedSpec;
    if (definition.kind === "scenario") this.surveys ??= yield* this.takeSurveys();
    else if (!this.checked) this.args.requirePurity(definition.commands);
    this.checked = true;
    yield* this.loadedSpec.resetCoverage(this.config.fs);
    if (definition.kind === "model") return new ModelPlanner(definition, settings, this.config, this.args, firstRun);
    const surveys = this.surveys as readonly Survey[];
    this.judged.beginBlock(firstRun);
    const [together, apart] = surveys.map(({ outcome, listed, sweep }) => {
      const block = { firstRun: Math.floor(firstRun / surveys.length), listed, sweep, learns: !definition.check };
      return new ScenarioPlanner(settings, this.config, block, outcome);
    });
    ensure(together, "a scenario has been surveyed");
    return apart ? new AlternatingPlanner(together, apart) : together;
  }

  private *takeSurveys(): Routine<Survey[]> {
    const together = yield* this.takeSurvey(undefined);
    const usesTemp = together.outcome.steps.some(({ calls }) =>
      calls.some(({ path, to }) => inTemp(path) || inTemp(to)),
    );
    if (this.loadedSpec.settings.mounts || !usesTemp) return [together];
    const apart = yield* this.takeSurvey(TEMP_APART);
    return same(apart.outcome.hash, together.outcome.hash) ? [together] : [together, apart];
  }

  private *takeSurvey(mounts: Plan["mounts"]): Routine<Survey> {
    const { loadedSpec, config } = this;
    const outcome = yield* loadedSpec.run({ ...surveyPlan(config, loadedSpec.settings), mounts });
    if (loadedSpec.settings.processes > 1) return { outcome, listed: [] };
    const probes = probesOf(config);
    const probe =
      probes.length > 0 && !outcome.failure
        ? yield* loadedSpec.run({ ...surveyPlan(config, loadedSpec.settings, probes), mounts })
        : outcome;
    const listed = enumerate(config, outcome, probe.steps.find((record) => record.files)?.files ?? 0);
    return {
      outcome,
      listed,
      sweep: config.sweep && listed.length > 1 ? new WholeSweep(config, listed, outcome) : undefined,
    };
  }
}
