/** Plans for a scenario: with one process, every single fault in turn; after those, and with several, samples. */
import { familyNamed } from "../faults";
import { drawDuration } from "../faults/durations";
import type { Draft, FaultFamily } from "../faults/family";
import { aimAt } from "../faults/points";
import type { RunOutcome } from "../types/outcome";
import { withFault, withSwitch } from "../types/plan";
import type { Plan, Step, Switch } from "../types/plan";
import { Dice, mix } from "../types/random";
import type { Settings } from "../types/settings";
import { Atlas } from "./atlas";
import { drawSwitch } from "./draw-switch";
import type { Brief, Planner } from "./planner";
import { RECOVER } from "./sweep";

/** The share of schedules in which a coin is tossed at every call, so that short workloads meet in every order. */
const TOSSED_SCHEDULES = 0.25;
const MAX_CALLS_TOSSED = 12;
const SWITCHES_IN_RUN = [0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 12];

export class ScenarioPlanner implements Planner {
  private readonly atlas = new Atlas();

  /** `listed` is what `enumerate` gave. `sharedSeed`, if any, spares the block's runs a lesson each. */
  constructor(
    private readonly settings: Settings,
    private readonly brief: Brief,
    private readonly listed: readonly Step[][],
    private readonly sharedSeed: number | undefined,
  ) {}

  learn(outcome: RunOutcome): void {
    this.atlas.learn(outcome);
  }

  plan(run: number): Plan {
    const { seed, fs, families } = this.brief;
    const listed = this.listed[run];
    if (listed) return { seed: mix(seed), fs, steps: listed };
    const dice = Dice.seeded(seed, run);
    const { processes } = this.settings;
    const steps = dice.shuffled(Array.from({ length: processes }, (_, process): Step => ({ op: "workload", process })));
    if (processes > 1 || dice.chance(0.3)) this.addSwitches(dice, steps);
    const due = families[run % Math.max(1, families.length)];
    const first = due && (processes === 1 || dice.chance(0.75)) ? [due] : [];
    const faults = [...first, ...first.flatMap(() => (dice.chance(0.4) ? [dice.pick(families)] : []))];
    const strikeSomewhere = (family: FaultFamily): void => this.strikeWorkload(dice, steps, family);
    const draft: Draft = { steps, random: dice, settings: this.settings, strikeSomewhere };
    for (const family of faults.map(familyNamed)) {
      if (family.addToScenario) family.addToScenario(draft);
      else strikeSomewhere(family);
    }
    return { seed: this.sharedSeed ?? dice.seed(), fs, steps: [...steps, ...this.recoveries(dice)] };
  }

  private addSwitches(dice: Dice, steps: Step[]): void {
    const routes = steps.map((step) => this.atlas.callsOf(step, dice));
    if (steps.length > 1 && routes.every(({ length }) => length <= MAX_CALLS_TOSSED) && dice.chance(TOSSED_SCHEDULES)) {
      const density = dice.pick([0.5, 0.7]);
      for (const [position, calls] of routes.entries()) {
        // To hold a process at its first call is only to start another first.
        const switches = calls
          .filter((_, at) => at > 0 && dice.chance(density))
          .map((call): Switch => ({ hold: "process", at: aimAt(call) }));
        steps[position] = { ...(steps[position] as Step), switches };
      }
      return;
    }
    const switches = dice.pick(SWITCHES_IN_RUN);
    for (let made = 0; made < switches; made++) {
      // Until the first process is interrupted, no other runs.
      const position = made < 2 ? made % steps.length : dice.below(steps.length);
      const calls = dice.chance(0.5) ? routes[position] : dice.pick(routes);
      steps[position] = withSwitch(steps[position] as Step, drawSwitch(dice, calls ?? [], this.settings));
    }
  }

  private strikeWorkload(dice: Dice, steps: Step[], family: FaultFamily): void {
    const { settings } = this;
    const position = dice.pick(steps.flatMap((step, at) => (step.op === "workload" ? [at] : [])));
    const step = steps[position] as Step;
    const calls = this.atlas.callsOf(step, dice);
    const fault = family.draw?.(dice, calls, settings);
    steps[position] = withSwitch(withFault(step, fault), fault && family.drawSwitch?.(fault, calls, dice));
    if (settings.processes > 1 && dice.chance(0.5)) {
      steps.splice(position + 1, 0, { op: "wait", ms: drawDuration(dice, settings), process: 0 });
    }
  }

  private recoveries(dice: Dice): Step[] {
    const crashes = this.brief.families.map(familyNamed).filter(({ sweep }) => sweep?.inRecover);
    const interrupted = Array.from({ length: crashes.length > 0 ? dice.pick([0, 0, 0, 1, 1, 2]) : 0 }, () =>
      withFault(RECOVER, dice.pick(crashes).draw?.(dice, this.atlas.callsOf(RECOVER, dice, true), this.settings)),
    );
    return [...interrupted, { op: "recover", process: 0, reusePid: dice.chance(0.3) }];
  }
}
