/** Plans for a model: first a calm sequence of commands, waits and restarts, then switches and faults aimed into it. */
import { familyNamed } from "../faults";
import { drawDuration } from "../faults/durations";
import type { FaultFamily } from "../faults/family";
import type { ModelDefinition } from "../spec/definition";
import type { Settings } from "../types/settings";
import type { RunOutcome } from "../types/outcome";
import { withSwitch } from "../types/plan";
import type { CommandStep, Plan, Step } from "../types/plan";
import { Dice } from "../types/random";
import type { Arguments } from "./arguments";
import { Atlas } from "./atlas";
import { drawSwitch } from "./draw-switch";
import { ModelPlanDraft } from "./model-draft";
import type { Brief, Planner } from "./planner";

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
const SWITCHES_IN_RACE = [1, 1, 2, 2, 2, 3, 3, 4, 6];

export class ModelPlanner implements Planner {
  private readonly atlas = new Atlas();
  private readonly families: readonly FaultFamily[];

  constructor(
    private readonly definition: ModelDefinition,
    private readonly settings: Settings,
    private readonly brief: Brief,
    private readonly args: Arguments,
  ) {
    this.families = brief.families.map(familyNamed);
  }

  learn(outcome: RunOutcome): void {
    this.atlas.learn(outcome);
  }

  plan(run: number): Plan {
    const dice = Dice.seeded(this.brief.seed, run);
    const { families } = this;
    const steps = this.calmSteps(
      dice,
      run,
      dice.weighted(LENGTHS, ({ weight }) => weight),
    );
    if (dice.chance(0.85)) {
      for (let races = dice.between(1, Math.ceil(steps.length / COMMANDS_PER_RACE)); races > 0; races--)
        this.addRace(dice, steps, dice.below(steps.length));
    }
    // Swarm testing: each run favours some families, as it does some commands.
    const some = families.filter(() => dice.chance(0.6));
    // Each family in turn is sure of a place, so that even a short campaign fires them all.
    const due = families[run % Math.max(1, families.length)];
    const count = due ? Math.max(run < 4 * families.length ? 1 : 0, dice.pick(FAULTS_IN_RUN)) : 0;
    const draft = new ModelPlanDraft(steps, dice, this.settings, this.atlas, families);
    for (let made = 0; made < count; made++)
      draft.add((made === 0 || some.length === 0 ? due : dice.pick(some)) as FaultFamily);
    return { seed: dice.seed(), fs: this.brief.fs, steps };
  }

  private calmSteps(dice: Dice, run: number, { least, most }: { least: number; most: number }): Step[] {
    const { processes, clients, scalesMs } = this.settings;
    const commands = Object.entries(this.definition.commands);
    const even = dice.chance(0.5);
    const weights = commands.map(() => (even ? 1 : dice.pick(COMMAND_WEIGHTS) + 0.01));
    const drawArgs = this.args.drawing(Dice.seeded(this.brief.seed, run, 1), dice.pick([undefined, 2, 3, 6]));
    const waits = dice.pick(scalesMs.length > 0 ? [0.1, 0.25, 0.5] : [0, 0.05, 0.2]);
    const restarts = dice.pick([0, 0, 0.03, 0.15]);
    const eagerness = dice.pick(clients > 1 ? [0.2, 0.6, 0.95] : [0, 0.3, 0.9]);

    const all = Array.from({ length: processes }, (_, process) => process);
    const steps: Step[] = dice.shuffled(all).map((process) => ({ op: "open", process }));
    const restart = (process: number): void =>
      void steps.push(
        { op: "close", process },
        { op: "open", process, reusePid: dice.chance(0.3), unobserved: dice.chance(0.5) },
      );
    for (let left = dice.between(least, most); left > 0; left--) {
      const [name, command] = commands[dice.weightedIndex(weights)] as (typeof commands)[number];
      const [process, client] = [dice.below(processes), dice.below(clients)];
      steps.push({
        op: "command",
        name,
        args: drawArgs(name, command),
        process,
        client,
        eager: dice.chance(eagerness),
      });
      if (dice.chance(waits)) steps.push({ op: "wait", ms: drawDuration(dice, this.settings), process });
      if (dice.chance(restarts)) restart(dice.below(processes));
    }
    if (dice.chance(0.3)) restart(dice.below(processes));
    return steps;
  }

  /** A race needs a few switches close together, in neighbouring steps of different processes. */
  private addRace(dice: Dice, steps: Step[], first: number): void {
    const { processes, clients } = this.settings;
    const [step, next] = [steps[first], steps[first + 1]];
    if (step?.op === "command" && next?.op === "command" && processes > 1 && next.process === step.process) {
      const rival: CommandStep = { ...next, process: (step.process + dice.between(1, processes - 1)) % processes };
      steps[first + 1] = rival;
    }
    const width = dice.pick(processes * clients > 2 ? [2, 2, 3, 4] : [2, 2, 2, 3]);
    const switches = dice.pick(SWITCHES_IN_RACE);
    for (let made = 0; made < switches; made++) {
      const position = first + (made % width);
      const target = steps[position];
      if (target)
        steps[position] = withSwitch(target, drawSwitch(dice, this.atlas.callsOf(target, dice), this.settings));
    }
  }
}
