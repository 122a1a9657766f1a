/** Gives each block of a campaign its planner. */
import type { Routine } from "../sim/pump";
import type { LoadedSpec } from "../runner/loaded-spec";
import { JudgedStates } from "../runner/scenario/judged-states";
import type { InconclusiveReason, RunOutcome } from "../types/outcome";
import type { Step } from "../types/plan";
import type { SweepSize } from "../types/result";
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

export class Explorer {
  readonly args: Arguments;
  /** Why the spec cannot pass, if it would not notice lost data. Known once there is a planner. */
  vacuity: InconclusiveReason | undefined;
  /** For the runs of a scenario. */
  readonly judged = new JudgedStates();
  private checked = false;
  private survey: Survey | undefined;

  constructor(
    readonly loadedSpec: LoadedSpec,
    private readonly config: CampaignConfig,
  ) {
    this.args = new Arguments(loadedSpec);
  }

  /** The number of runs that tries every single fault, where they can be listed. Known once there is a planner. */
  get exhaustiveAt(): number | undefined {
    return this.survey?.listed.length || undefined;
  }

  /** Nothing, unless the config asks for a whole sweep and the spec has faults that can be listed. */
  *sweepSize(): Routine<SweepSize | undefined> {
    if (this.loadedSpec.definition.kind === "scenario") this.survey ??= yield* this.takeSurvey();
    return this.survey?.sweep?.size;
  }

  *planner(firstRun: number): Routine<Planner> {
    const { definition, settings } = this.loadedSpec;
    if (definition.kind === "scenario") this.survey ??= yield* this.takeSurvey();
    else if (!this.checked) this.args.requirePurity(definition.commands);
    if (!this.checked) this.vacuity = yield* checkLossIsNoticed(this.loadedSpec, this.config, this.args);
    this.checked = true;
    yield* this.loadedSpec.resetCoverage(this.config.fs);
    if (definition.kind === "model") return new ModelPlanner(definition, settings, this.config, this.args, firstRun);
    const { outcome, listed, sweep } = this.survey as Survey;
    this.judged.beginBlock(firstRun);
    return new ScenarioPlanner(settings, this.config, { firstRun, listed, sweep, learns: !definition.check }, outcome);
  }

  private *takeSurvey(): Routine<Survey> {
    const { loadedSpec, config } = this;
    const outcome = yield* loadedSpec.run(surveyPlan(config, loadedSpec.settings));
    if (loadedSpec.settings.processes > 1) return { outcome, listed: [] };
    const probes = probesOf(config);
    const probe =
      probes.length > 0 && !outcome.failure
        ? yield* loadedSpec.run(surveyPlan(config, loadedSpec.settings, probes))
        : outcome;
    const listed = enumerate(config, outcome, probe.steps.find((record) => record.files)?.files ?? 0);
    return {
      outcome,
      listed,
      sweep: config.sweep && listed.length > 1 ? new WholeSweep(config, listed, outcome) : undefined,
    };
  }
}
