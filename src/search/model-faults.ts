/** Puts one fault into a model's plan, with what makes it count: a recovery to interrupt, or a second fault close behind. */
import type { Settings } from "../spec/settings";
import type { Family, Fault, Step } from "../types/plan";
import type { Dice } from "../types/random";
import type { Atlas } from "./atlas";
import {
  drawDamage,
  drawDuration,
  drawIoError,
  drawJump,
  drawKill,
  drawNetworkFault,
  drawPause,
  drawPowerLoss,
  withCrash,
  withFault,
} from "./draw";

export interface Tools {
  dice: Dice;
  atlas: Atlas;
  settings: Settings;
  families: readonly Family[];
  /** Whether a fault looks for its place, and may bring others along. */
  aims: boolean;
}

const MAX_CHAINED_FAULTS = 3;

export function addFault(family: Family, steps: Step[], tools: Tools): void {
  const { dice, atlas, settings } = tools;
  if (family === "corruption") {
    // Late rather than early: there is more to lose.
    return damage(
      steps,
      Math.max(dice.between(1, steps.length), dice.between(1, steps.length)),
      tools,
      tools.aims ? 0 : MAX_CHAINED_FAULTS,
    );
  }
  if (family === "clock" && (settings.pauseMs === 0 || (settings.jumpMs > 0 && dice.chance(0.4)))) {
    return void steps.splice(dice.between(1, steps.length), 0, drawJump(dice, settings));
  }
  if (family === "network" && tools.aims) return disturbNetwork(steps, tools);
  const position = dice.weightedIndex(
    steps.map((step) => (step.op === "corrupt" || step.op === "jump" ? 0 : atlas.appeal(step))),
  );
  strike(family, steps, position, tools, tools.aims ? 0 : MAX_CHAINED_FAULTS, false);
}

/** Often only a few steps send anything, and only on some of their routes. */
function disturbNetwork(steps: Step[], { dice, atlas, settings }: Tools): void {
  const sending = steps.map((step) => atlas.sendingRoutesOf(step));
  const position = dice.weightedIndex(sending.map((routes) => Math.min(1, routes.length)));
  const [step, routes = []] = [steps[position], sending[position]];
  if (step && routes.length > 0) steps[position] = withFault(step, drawNetworkFault(dice, dice.pick(routes), settings));
}

function strike(
  family: Family,
  steps: Step[],
  position: number,
  tools: Tools,
  depth: number,
  recovering: boolean,
): void {
  const { dice, atlas, settings, families } = tools;
  const step = steps[position];
  if (!step || !("process" in step)) return;
  const calls = atlas.callsOf(step, dice, recovering);
  const { process } = step;
  const next = (among: readonly Family[], chance: number): Family | undefined => {
    const possible = among.filter((each) => families.includes(each));
    return depth < MAX_CHAINED_FAULTS && possible.length > 0 && dice.chance(chance) ? dice.pick(possible) : undefined;
  };

  if (family === "clock") {
    const pause = drawPause(dice, calls, settings);
    steps[position] = withFault(step, pause);
    if (settings.processes > 1) outwait(steps, position, process, pause.ms, tools);
    return;
  }
  if (family === "network") return void (steps[position] = withFault(step, drawNetworkFault(dice, calls, settings)));
  if (family === "ioError") {
    steps[position] = withFault(step, drawIoError(dice, calls));
    // What an error left half done often shows only once the process or the page cache is gone.
    const sequel = next(["powerLoss", "powerLoss", "kill"], 0.45);
    if (sequel)
      strike(sequel, steps, Math.min(position + dice.pick([0, 0, 1, 2]), steps.length - 1), tools, depth + 1, false);
    else if (dice.chance(0.3)) steps.splice(position + 1, 0, { op: "close", process });
    return;
  }
  const crash = (family === "kill" ? drawKill : drawPowerLoss)(dice, calls);
  steps[position] = withCrash(step, crash, calls, dice);
  // What is written onto half a write shows only when it is read from the disk again.
  if (depth === 0 && mayTear(crash) && dice.chance(0.5)) restartLater(steps, position, process, dice);
  if (next(["corruption"], 0.1)) return damage(steps, position + 1, tools, depth + 1);
  const downtime: Step[] = dice.chance(0.2) ? [{ op: "wait", ms: drawDuration(dice, settings), process }] : [];
  // With several processes it matters too what the others do while this one is dead.
  const after = position + 1 + (settings.processes > 1 ? dice.below(3) : 0);
  // The death of a child leaves the spec's process up. Often it is restarted at once, and the child with it.
  if (calls.some((call) => call.children) && dice.chance(0.6)) downtime.push({ op: "close", process });
  steps.splice(after, 0, ...downtime);
  reopen(steps, Math.min(after + downtime.length, steps.length), process, tools, depth);
}

const mayTear = (fault: Fault): boolean =>
  typeof fault.at === "object" && (fault.kind !== "kill" || fault.pages !== undefined);

function restartLater(steps: Step[], position: number, process: number, dice: Dice): void {
  steps.splice(position + dice.between(2, 6), 0, { op: "close", process }, { op: "open", process });
}

function damage(steps: Step[], position: number, tools: Tools, depth: number): void {
  if (steps.some((step) => step.op === "corrupt")) return;
  steps.splice(position, 0, drawDamage(tools.dice));
  reopen(steps, position + 1, tools.dice.below(tools.settings.processes), tools, depth);
}

/** Recovery code runs seldom and so is tested least: it gets faults of its own. */
function reopen(steps: Step[], position: number, process: number, tools: Tools, depth: number): void {
  const { dice, families, settings } = tools;
  const reborn = dice.chance(0.7) ? process : dice.below(settings.processes);
  if (reborn !== process) steps.splice(position++, 0, { op: "close", process: reborn });
  const open: Step = { op: "open", process: reborn, reusePid: dice.chance(0.4) };
  steps.splice(position, 0, open);
  if (!tools.atlas.knows(open)) return;
  const again = families.filter((family) => family === "kill" || family === "powerLoss" || family === "ioError");
  if (depth < MAX_CHAINED_FAULTS && again.length > 0 && dice.chance(0.35)) {
    strike(dice.pick(again), steps, position, tools, depth + 1, true);
  }
}

/** A pause matters when others go on meanwhile: time passes, and the next few commands are theirs. */
function outwait(steps: Step[], position: number, paused: number, pauseMs: number, { dice, settings }: Tools): void {
  const other = (): number => (paused + dice.between(1, settings.processes - 1)) % settings.processes;
  for (let at = position + dice.between(1, 4); at > position; at--) {
    const step = steps[at];
    if (step?.op === "command" && step.process === paused) steps[at] = { ...step, process: other() };
  }
  const ms = dice.chance(0.5) ? Math.max(0, pauseMs - dice.pick([1, 20, 1000])) : drawDuration(dice, settings, pauseMs);
  steps.splice(position + 1, 0, { op: "wait", ms, process: other() });
}
