/**
 * Whom a kill or a signal strikes. At a call, that is whichever process of the tree makes it. Between calls it is the step's
 * process, or else the living child process with the fault's number `child` (from 1, counted round).
 */
import type { Process } from "../sim/process";
import type { CallRecord } from "../types/outcome";
import type { CrashPoint } from "../types/plan";
import type { RandomSource } from "../types/random";
import type { Target } from "./family";

const CHILD_NUMBERS = 12;

export function drawChild(
  random: RandomSource,
  at: CrashPoint,
  calls: readonly CallRecord[],
): { child: number } | undefined {
  const aimsAtChild = typeof at === "string" && calls.some((call) => call.children) && random.chance(0.75);
  return aimsAtChild ? { child: random.between(1, CHILD_NUMBERS) } : undefined;
}

/** `aim` is what the saved fault needs to strike the same one. */
export function victimOf(
  { host: { children }, process, call }: Target,
  child: number | undefined,
): { victim: Process | undefined; aim: { child: number } | undefined } {
  const victim = (!call && child && children[(child - 1) % children.length]) || process;
  return { victim, aim: !call && victim?.parent ? { child: children.indexOf(victim) + 1 } : undefined };
}
