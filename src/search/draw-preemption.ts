/** Draws one departure from the default schedule. */
import { pointAt, drawCall } from "../faults/points";
import type { CallRecord } from "../types/outcome";
import type { Preemption } from "../types/plan";
import type { RandomSource } from "../types/random";
import type { Settings } from "../types/settings";

const ATOMIC_PIPE_BYTES = 4096;

/** Nothing, if there is neither another process or thread nor another call to give way to. */
export function drawPreemption(
  random: RandomSource,
  calls: readonly CallRecord[],
  { processes, clients }: Settings,
): Preemption | undefined {
  const overlapping = calls.filter((call) => call.overlaps);
  const sends = calls.filter(
    (call) => call.bytes > 1 && (call.socket || (call.syscall === "send" && call.bytes > ATOMIC_PIPE_BYTES)),
  );
  if (sends.length > 0 && random.chance(0.4)) {
    const send = random.pick(sends);
    return {
      hold: "chunks",
      at: pointAt(send),
      bytes: random.pick([1, send.bytes - 1, random.between(1, send.bytes - 1)]),
    };
  }
  const rivals = processes > 1 || calls.some((call) => call.children);
  const contested = calls.filter((call) => call.contested);
  const targets = rivals && (contested.length === 0 || random.chance(0.4)) ? calls : contested;
  if (targets.length > 0 && (overlapping.length === 0 || random.chance(clients > 1 ? 0.5 : 0.8))) {
    return { hold: "process", at: pointAt(drawCall(random, targets)) };
  }
  if (overlapping.length === 0) return undefined;
  const tasks = random.pick([1, 2, 3, random.between(4, 12), random.between(12, 100)]);
  return { hold: random.chance(0.7) ? "call" : "result", at: pointAt(random.pick(overlapping)), tasks };
}
