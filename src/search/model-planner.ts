/** Plans for a model: first a fault-free sequence of commands, waits and restarts, then preemptions and faults aimed into it. */
import { familyNamed } from "../faults";
import { drawDuration } from "../faults/durations";
import type { FaultFamily } from "../faults/family";
import type { ModelDefinition } from "../spec/definition";
import type { Settings } from "../types/settings";
import type { RunOutcome } from "../types/outcome";
import { withPreemption } from "../types/plan";
import type { CommandStep, Plan, Step } from "../types/plan";
import { RandomSource } from "../types/random";
import type { Arguments } from "./arguments";
import { CallProfile } from "./call-profile";
import { drawPreemption } from "./draw-preemption";
import { ModelPlanDraft } from "./model-draft";
import type { CampaignConfig, Planner } from "./planner";

/** Short runs find shallow bugs soonest; some bugs need dozens of changes. */
const LENGTHS = [
  { weight: 30, least: 1, most: 6 },
  { weight: 48, least: 6, most: 24 },
  { weight: 20, least: 24, most: 50 },
  { weight: 2, least: 50, most: 150 },
] as const;
const FAULTS_IN_RUN = [0, 1, 1, 1, 2, 2, 2, 3, 3, 4];
const COMMAND_WEIGHTS = [0, 1, 1, 3, 9];
const COMMANDS_PER_RACE = 5;
const PREEMPTIONS_IN_RACE = [1, 1, 2, 2, 2, 3, 3, 4, 6];

export class ModelPlanner implements Planner {
  private readonly profile = new CallProfile();
  private readonly families: readonly FaultFamily[];

  constructor(
    private readonly definition: ModelDefinition,
    private readonly settings: Settings,
    private readonly config: CampaignConfig,
    private readonly args: Arguments,
  ) {
    this.families = config.families.map(familyNamed);
  }

  learn(outcome: RunOutcome): void {
    this.profile.learn(outcome);
  }

  plan(run: number): Plan {
    const random = RandomSource.seeded(this.config.seed, run);
    const { families } = this;
    const steps = this.faultFreeSteps(
      random,
      run,
      random.weighted(LENGTHS, ({ weight }) => weight),
    );
    if (random.chance(0.85)) {
      for (let races = random.between(1, Math.ceil(steps.length / COMMANDS_PER_RACE)); races > 0; races--)
        this.addRace(random, steps, random.below(steps.length));
    }
    // Swarm testing: each run favours some families, as it does some commands.
    const some = families.filter(() => random.chance(0.6));
    // Each family in turn is sure of a place, so that even a short campaign fires them all.
    const due = families[run % Math.max(1, families.length)];
    const count = due ? Math.max(run < 4 * families.length ? 1 : 0, random.pick(FAULTS_IN_RUN)) : 0;
    const draft = new ModelPlanDraft(steps, random, this.settings, this.profile, families);
    for (let made = 0; made < count; made++)
      draft.add((made === 0 || some.length === 0 ? due : random.pick(some)) as FaultFamily);
    return { seed: random.seed(), fs: this.config.fs, steps };
  }

  private faultFreeSteps(random: RandomSource, run: number, { least, most }: { least: number; most: number }): Step[] {
    const { processes, clients, scalesMs } = this.settings;
    const commands = Object.entries(this.definition.commands);
    const even = random.chance(0.5);
    const weights = commands.map(() => (even ? 1 : random.pick(COMMAND_WEIGHTS) + 0.01));
    const drawArgs = this.args.drawing(
      RandomSource.seeded(this.config.seed, run, 1),
      random.pick([undefined, 2, 3, 6]),
    );
    const waits = random.pick(scalesMs.length > 0 ? [0.1, 0.25, 0.5] : [0, 0.05, 0.2]);
    const restarts = random.pick([0, 0, 0.03, 0.15]);
    const eagerness = random.pick(clients > 1 ? [0.2, 0.6, 0.95] : [0, 0.3, 0.9]);

    const all = Array.from({ length: processes }, (_, process) => process);
    const steps: Step[] = random.shuffled(all).map((process) => ({ op: "open", process }));
    const restart = (process: number): void =>
      void steps.push(
        { op: "close", process },
        { op: "open", process, reusePid: random.chance(0.3), unobserved: random.chance(0.5) },
      );
    for (let left = random.between(least, most); left > 0; left--) {
      const [name, command] = commands[random.weightedIndex(weights)] as (typeof commands)[number];
      const [process, client] = [random.below(processes), random.below(clients)];
      steps.push({
        op: "command",
        name,
        args: drawArgs(name, command),
        process,
        client,
        eager: random.chance(eagerness),
      });
      if (random.chance(waits)) steps.push({ op: "wait", ms: drawDuration(random, this.settings), process });
      if (random.chance(restarts)) restart(random.below(processes));
    }
    if (random.chance(0.3)) restart(random.below(processes));
    return steps;
  }

  /** A race needs a few preemptions close together, in neighbouring steps of different processes. */
  private addRace(random: RandomSource, steps: Step[], first: number): void {
    const { processes, clients } = this.settings;
    const [step, next] = [steps[first], steps[first + 1]];
    if (step?.op === "command" && next?.op === "command" && processes > 1 && next.process === step.process) {
      const rival: CommandStep = { ...next, process: (step.process + random.between(1, processes - 1)) % processes };
      steps[first + 1] = rival;
    }
    const width = random.pick(processes * clients > 2 ? [2, 2, 3, 4] : [2, 2, 2, 3]);
    const switches = random.pick(PREEMPTIONS_IN_RACE);
    for (let made = 0; made < switches; made++) {
      const position = first + (made % width);
      const target = steps[position];
      if (target)
        steps[position] = withPreemption(
          target,
          drawPreemption(random, this.profile.callsOf(target, random), this.settings),
        );
    }
  }
}
