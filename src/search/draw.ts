/** Draws single faults, switches and stretches of time. */
import type { Settings } from "../spec/settings";
import type { CallRecord } from "../types/outcome";
import type { Aim, Fault, Moment, Step, Switch } from "../types/plan";
import type { Dice } from "../types/random";
import { DAMAGE_KINDS } from "../types/world";
import { errnosOf } from "./errnos";

const EVERYDAY_MS = [1, 5, 20, 100, 1000, 5000, 60_000];
const HOUR_MS = 3_600_000;
const MAX_SHORTAGES = 20;
const ATOMIC_PIPE_BYTES = 4096;
const CHILD_NUMBERS = 12;
const FILE_NUMBERS = 720_720;

export const aimAt = ({ syscall, nth }: Aim): Aim => ({ syscall, nth });
export const drawSeed = (dice: Dice): number => dice.next() >>> 0;

/** Only a call that changes the disk leaves a new state behind, so the moments on either side of one matter most. */
function drawCall(dice: Dice, calls: readonly CallRecord[]): CallRecord {
  const weights = calls.map((call, at) => (call.writes || (at > 0 && calls[at - 1]?.writes) ? 4 : 1));
  return calls[dice.weightedIndex(weights)] as CallRecord;
}

function drawMoment(dice: Dice, calls: readonly CallRecord[], afterwards: number): CallRecord | "return" | "end" {
  if (calls.length > 0 && !dice.chance(afterwards)) return drawCall(dice, calls);
  return dice.chance(0.7) ? "return" : "end";
}

const momentOf = (at: CallRecord | "return" | "end"): Moment => (typeof at === "string" ? at : aimAt(at));

export function drawKill(dice: Dice, calls: readonly CallRecord[]): Fault {
  const tearable = calls.filter((call) => call.pages > 0);
  if (tearable.length > 0 && dice.chance(0.3)) {
    const write = dice.pick(tearable);
    return { kind: "kill", at: aimAt(write), pages: dice.between(1, write.pages) };
  }
  const at = drawMoment(dice, calls, 0.15);
  if (typeof at === "string" && calls.some((call) => call.children) && dice.chance(0.75)) {
    return { kind: "kill", at, child: dice.between(1, CHILD_NUMBERS) };
  }
  // Whether a write crosses a page depends on where the file ends by then. If it does not, it is not made at all.
  return {
    kind: "kill",
    at: momentOf(at),
    ...(typeof at === "object" && at.syscall === "write" && at.bytes > 1 && dice.chance(0.5) && { pages: 1 }),
  };
}

export function drawPowerLoss(dice: Dice, calls: readonly CallRecord[]): Fault {
  // Just before a sync, the most is unsynced.
  const syncs = calls.filter(({ syscall }) => syscall === "fsync" || syscall === "fdatasync");
  const at = syncs.length > 0 && dice.chance(0.4) ? dice.pick(syncs) : drawMoment(dice, calls, 0.45);
  return { kind: "powerLoss", at: momentOf(at), image: { seed: drawSeed(dice) } };
}

export function drawIoError(dice: Dice, calls: readonly CallRecord[]): Fault | undefined {
  const growing = calls.filter((call) => call.grows);
  if (growing.length > 0 && dice.chance(0.45)) {
    const call = dice.weighted(growing, ({ bytes }) => (bytes > 1 ? 3 : 1));
    const room =
      call.bytes > 1 && dice.chance(0.8) ? dice.pick([1, call.bytes - 1, dice.between(1, call.bytes - 1)]) : 0;
    return {
      kind: "diskFull",
      at: aimAt(call),
      room,
      // With one, only the count that a write returns tells that anything went wrong.
      shortages: dice.pick([1, 1, 1, 2, 2, 3, dice.between(4, MAX_SHORTAGES)]),
      // A folder often has space for one more name, so a link can succeed between two calls that fail.
      ...(call.syscall !== "link" &&
        growing.some(({ syscall }) => syscall === "link") &&
        dice.chance(0.5) && { preallocated: true }),
    };
  }
  const fallible = calls.filter((call) => errnosOf(call).length > 0);
  if (fallible.length === 0) return undefined;
  const call = dice.weighted(fallible, ({ writes }) => (writes ? 2 : 1));
  return { kind: "ioError", at: aimAt(call), code: dice.pick(errnosOf(call)) };
}

export function drawNetworkFault(dice: Dice, calls: readonly CallRecord[], settings: Settings): Fault | undefined {
  const sends = calls.filter((call) => call.socket);
  if (sends.length === 0) return undefined;
  const at = aimAt(dice.pick(sends));
  const { delayMs } = settings.network;
  if (delayMs === 0 || dice.chance(0.6)) return { kind: "reset", at, delivered: dice.chance(0.5) };
  return { kind: "delay", at, ms: drawUpTo(dice, settings, delayMs) };
}

/** Clusters around the system's own durations: just short of one, exactly one, just past it, and so on. */
export function drawDuration(dice: Dice, { scalesMs }: Settings, mostMs = Infinity): number {
  const own = scalesMs.length > 0 && dice.chance(0.8);
  const scale = own ? dice.pick(scalesMs) : dice.chance(0.05) ? HOUR_MS : dice.pick(EVERYDAY_MS);
  const near = [scale - 1, scale, scale + 1, scale * 1.1, scale / 2, scale * 2, scale * dice.fraction()];
  return Math.max(0, Math.round(Math.min(mostMs, own ? dice.pick(near) : scale)));
}

const drawUpTo = (dice: Dice, settings: Settings, mostMs: number): number =>
  dice.chance(0.2) ? mostMs : drawDuration(dice, settings, mostMs);

export function drawPause(dice: Dice, calls: readonly CallRecord[], settings: Settings): Fault & { kind: "pause" } {
  return {
    kind: "pause",
    at: momentOf(drawMoment(dice, calls, 0.25)),
    ms: drawUpTo(dice, settings, settings.pauseMs),
  };
}

export function drawJump(dice: Dice, settings: Settings): Step {
  return { op: "jump", ms: drawUpTo(dice, settings, settings.jumpMs) * dice.pick([1, -1]) || 0 };
}

export function drawDamage(dice: Dice): Step {
  return {
    op: "corrupt",
    file: dice.below(FILE_NUMBERS),
    damage: dice.pick(DAMAGE_KINDS),
    choices: { seed: drawSeed(dice) },
  };
}

/** Nothing, if there is neither another process nor another call to give way to. */
export function drawSwitch(
  dice: Dice,
  calls: readonly CallRecord[],
  { processes, clients }: Settings,
): Switch | undefined {
  const overlapping = calls.filter((call) => call.overlaps);
  const sends = calls.filter(
    (call) => call.bytes > 1 && (call.socket || (call.syscall === "send" && call.bytes > ATOMIC_PIPE_BYTES)),
  );
  if (sends.length > 0 && dice.chance(0.4)) {
    const send = dice.pick(sends);
    return { hold: "chunks", at: aimAt(send), bytes: dice.pick([1, send.bytes - 1, dice.between(1, send.bytes - 1)]) };
  }
  const rivals = processes > 1 || calls.some((call) => call.children);
  if (rivals && calls.length > 0 && (overlapping.length === 0 || dice.chance(clients > 1 ? 0.5 : 0.8))) {
    return { hold: "process", at: aimAt(drawCall(dice, calls)) };
  }
  if (overlapping.length === 0) return undefined;
  const tasks = dice.pick([1, 2, 3, dice.between(4, 12), dice.between(12, 100)]);
  return { hold: dice.chance(0.7) ? "call" : "result", at: aimAt(dice.pick(overlapping)), tasks };
}

export const withFault = <S extends Step>(step: S, fault: Fault | undefined): S =>
  fault ? { ...step, faults: [...(step.faults ?? []), fault] } : step;

/** A server that has replied runs on at once. Unless it is held, the power goes before its client has read the reply. */
export function withCrash<S extends Step>(
  step: S,
  fault: Fault | undefined,
  calls: readonly CallRecord[],
  dice: Dice,
): S {
  const at = fault?.kind === "powerLoss" ? fault.at : undefined;
  const held = typeof at === "object" && calls.some((call) => call.children) && dice.chance(0.5);
  return withSwitch(withFault(step, fault), held ? { hold: "process", at } : undefined);
}

export const withSwitch = <S extends Step>(step: S, made: Switch | undefined): S =>
  made ? { ...step, switches: [...(step.switches ?? []), made] } : step;
