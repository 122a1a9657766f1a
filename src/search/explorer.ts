/** Gives each block of a campaign its planner. */
import type { Routine } from "../machine/pump";
import type { Subject } from "../runner/subject";
import type { Doubt, RunOutcome } from "../types/outcome";
import type { Step } from "../types/plan";
import { mix } from "../types/random";
import { Arguments } from "./arguments";
import { ModelPlanner } from "./model-planner";
import type { Brief, Planner } from "./planner";
import { ScenarioPlanner } from "./scenario-planner";
import { enumerate, probesOf, surveyPlan } from "./sweep";
import { checkVacuity } from "./vacuity";

interface Survey {
  outcome: RunOutcome;
  listed: Step[][];
}

export class Explorer {
  readonly args: Arguments;
  /** Why the spec cannot pass, if it would not notice lost data. Known once there is a planner. */
  vacuity: Doubt | undefined;
  private checked = false;
  private survey: Survey | undefined;

  constructor(
    readonly subject: Subject,
    private readonly brief: Brief,
  ) {
    this.args = new Arguments(subject);
  }

  /** The number of runs that tries every single fault, where they can be listed. Known once there is a planner. */
  get exhaustiveAt(): number | undefined {
    return this.survey?.listed.length || undefined;
  }

  *planner(firstRun: number): Routine<Planner> {
    const { definition, settings } = this.subject;
    if (definition.kind === "scenario") this.survey ??= yield* this.takeSurvey();
    else if (!this.checked) this.args.requirePurity(definition.commands);
    if (!this.checked) this.vacuity = yield* checkVacuity(this.subject, this.brief, this.args);
    this.checked = true;
    yield* this.subject.resetCoverage(this.brief.fs);
    if (definition.kind === "model") return new ModelPlanner(definition, settings, this.brief, this.args);
    const { outcome, listed } = this.survey as Survey;
    const sharedSeed = definition.check
      ? undefined
      : firstRun < listed.length
        ? mix(this.brief.seed)
        : mix(this.brief.seed, firstRun);
    const planner = new ScenarioPlanner(settings, this.brief, listed, sharedSeed);
    planner.learn(outcome);
    return planner;
  }

  private *takeSurvey(): Routine<Survey> {
    const { subject, brief } = this;
    const outcome = yield* subject.run(surveyPlan(brief, subject.settings));
    if (subject.settings.processes > 1) return { outcome, listed: [] };
    const probes = probesOf(brief);
    const probe =
      probes.length > 0 && !outcome.failure ? yield* subject.run(surveyPlan(brief, subject.settings, probes)) : outcome;
    return { outcome, listed: enumerate(brief, outcome, probe.steps.find((record) => record.files)?.files ?? 0) };
  }
}
