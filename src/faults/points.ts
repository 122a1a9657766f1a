/** Where in a step a fault strikes: drawn, varied or made simpler. */
import type { CallRecord } from "../types/outcome";
import type { InjectionPoint, CrashPoint } from "../types/plan";
import type { RandomSource } from "../types/random";

export const pointAt = ({ syscall, nth }: InjectionPoint): InjectionPoint => ({ syscall, nth });
export const crashPointOf = (at: CallRecord | "return" | "end"): CrashPoint =>
  typeof at === "string" ? at : pointAt(at);

/** Only a call that changes the disk leaves a new state behind, so the points on either side of one matter most. */
const isBesideWrite = (call: CallRecord, index: number, calls: readonly CallRecord[]): boolean =>
  call.writes || (calls[index - 1]?.writes ?? false);

export function drawCall(random: RandomSource, calls: readonly CallRecord[]): CallRecord {
  const weights = calls.map((call, index) => (isBesideWrite(call, index, calls) ? 4 : 1));
  return calls[random.weightedIndex(weights)] as CallRecord;
}

/** `afterwards` is the probability of a point after the step's last call. */
export function drawCrashPoint(
  random: RandomSource,
  calls: readonly CallRecord[],
  afterwards: number,
): CallRecord | "return" | "end" {
  if (calls.length > 0 && !random.chance(afterwards)) return drawCall(random, calls);
  return random.chance(0.7) ? "return" : "end";
}

export const allCrashPoints = (calls: readonly CallRecord[]): CrashPoint[] => [...calls.map(pointAt), "return", "end"];

/** A crash next to a call that only reads leaves the same disk as one next to its neighbour. */
export const distinctCrashPoints = (calls: readonly CallRecord[]): CrashPoint[] =>
  allCrashPoints(calls.filter(isBesideWrite));

/** The same fault as its step returns, unless it is there already. */
export const atReturn = <F extends { at: CrashPoint }>(fault: F): F[] =>
  fault.at === "return" ? [] : [{ ...fault, at: "return" }];
