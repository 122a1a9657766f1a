/** Plans for a scenario: with one process, every single fault in turn; after those, and with several, samples. */
import type { Settings } from "../spec/settings";
import type { CallRecord, RunOutcome } from "../types/outcome";
import type { Family, Fault, Plan, Step, Switch } from "../types/plan";
import { Dice, mix } from "../types/random";
import { DAMAGE_KINDS } from "../types/world";
import { Atlas } from "./atlas";
import {
  aimAt,
  drawDamage,
  drawDuration,
  drawIoError,
  drawJump,
  drawKill,
  drawNetworkFault,
  drawPause,
  drawPowerLoss,
  drawSeed,
  drawSwitch,
  withCrash,
  withFault,
  withSwitch,
} from "./draw";
import { errnosOf } from "./errnos";
import type { Brief, Planner } from "./planner";

const WORKLOAD: Step = { op: "workload", process: 0 };
const RECOVER: Step = { op: "recover", process: 0 };
/** Of a write that crosses more page boundaries than this, the rest are sampled. */
const MAX_TEARS_LISTED = 16;
/** The share of schedules in which a coin is tossed at every call, so that short workloads meet in every order. */
const TOSSED_SCHEDULES = 0.25;
const MAX_CALLS_TOSSED = 12;
const SWITCHES_IN_RUN = [0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 12];

/** A run that shows which calls the workloads make, and how many files they leave. */
export function surveyPlan({ seed, fs, families }: Brief, { processes }: Settings, damage = false): Plan {
  const workloads = Array.from({ length: processes }, (_, process): Step => ({ op: "workload", process }));
  const probe: Step[] =
    damage && families.includes("corruption") ? [{ op: "corrupt", file: 0, damage: "empty", choices: [] }] : [];
  return { seed: mix(seed), fs, steps: [...workloads, ...probe, RECOVER] };
}

function crashesAt(call: CallRecord, family: Family): Fault[] {
  const at = aimAt(call);
  if (family === "powerLoss") return [{ kind: "powerLoss", at, image: "harshest" }];
  if (family === "network")
    return call.socket ? [true, false].map((delivered) => ({ kind: "reset", at, delivered })) : [];
  if (family === "kill") {
    const tears = Array.from({ length: Math.min(call.pages, MAX_TEARS_LISTED) }, (_, index): Fault => ({
      kind: "kill",
      at,
      pages: index + 1,
    }));
    return [{ kind: "kill", at }, ...tears];
  }
  const errors = errnosOf(call)
    .slice(0, 1)
    .map((code): Fault => ({ kind: "ioError", at, code }));
  return call.grows ? [...errors, { kind: "diskFull", at, room: Math.floor(call.bytes / 2), shortages: 2 }] : errors;
}

function singleFaults(family: Family, survey: RunOutcome, files: number): Step[][] {
  if (family === "clock") return [];
  if (family === "corruption") {
    const damages = DAMAGE_KINDS.flatMap((damage) =>
      Array.from({ length: files }, (_, file): Step => ({ op: "corrupt", file, damage, choices: [] })),
    );
    return damages.map((damage) => [WORKLOAD, damage, RECOVER]);
  }
  const faultsIn = (op: Step["op"]): Fault[] =>
    survey.steps
      .filter(({ step }) => step.op === op)
      .flatMap(({ calls }) => calls.flatMap((call) => crashesAt(call, family)));
  const inWorkload = faultsIn("workload");
  if (family === "ioError" || family === "network")
    return inWorkload.map((fault) => [withFault(WORKLOAD, fault), RECOVER]);
  const last: Fault[] =
    family === "kill"
      ? [{ kind: "kill", at: "return" }]
      : (["return", "end"] as const).map((at) => ({ kind: "powerLoss", at, image: "harshest" }));
  return [
    ...[...inWorkload, ...last].map((fault) => [withFault(WORKLOAD, fault), RECOVER]),
    ...faultsIn("recover").map((fault) => [WORKLOAD, withFault(RECOVER, fault)]),
  ];
}

/** The calm run, then each crash point and error site once. Shuffled and taken in turns, so that any start of it is a fair sample. */
export function enumerate(brief: Brief, survey: RunOutcome, files: number): Step[][] {
  const dice = Dice.seeded(brief.seed);
  const lists = brief.families.map((family) => dice.shuffled(singleFaults(family, survey, files)));
  const longest = Math.max(0, ...lists.map((list) => list.length));
  const turns = Array.from({ length: longest }, (_, turn) => lists.flatMap((list) => list.slice(turn, turn + 1)));
  return [[WORKLOAD, RECOVER], ...turns.flat()];
}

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
    for (const family of faults) this.addFault(dice, steps, family);
    return { seed: this.sharedSeed ?? drawSeed(dice), fs, steps: [...steps, ...this.recoveries(dice)] };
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

  private addFault(dice: Dice, steps: Step[], family: Family): void {
    const { settings } = this;
    if (family === "corruption") return void steps.push(drawDamage(dice));
    if (family === "clock" && (settings.pauseMs === 0 || (settings.jumpMs > 0 && dice.chance(0.4)))) {
      return void steps.splice(dice.between(1, steps.length), 0, drawJump(dice, settings));
    }
    const position = dice.pick(steps.flatMap((step, at) => (step.op === "workload" ? [at] : [])));
    const step = steps[position] as Step;
    const calls = this.atlas.callsOf(step, dice);
    const draw = {
      kill: drawKill,
      powerLoss: drawPowerLoss,
      ioError: drawIoError,
      clock: drawPause,
      network: drawNetworkFault,
    }[family];
    steps[position] = withCrash(step, draw(dice, calls, settings), calls, dice);
    if (settings.processes > 1 && dice.chance(0.5)) {
      steps.splice(position + 1, 0, { op: "wait", ms: drawDuration(dice, settings), process: 0 });
    }
  }

  private recoveries(dice: Dice): Step[] {
    const crashes = this.brief.families.filter((family) => family === "kill" || family === "powerLoss");
    const interrupted = Array.from({ length: crashes.length > 0 ? dice.pick([0, 0, 0, 1, 1, 2]) : 0 }, () => {
      const draw = dice.pick(crashes) === "kill" ? drawKill : drawPowerLoss;
      return withFault(RECOVER, draw(dice, this.atlas.callsOf(RECOVER, dice, true)));
    });
    return [...interrupted, { op: "recover", process: 0, reusePid: dice.chance(0.3) }];
  }
}
