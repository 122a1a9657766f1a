/** Draws one departure from the default schedule. */
import { aimAt, drawCall } from "../faults/points";
import type { CallRecord } from "../types/outcome";
import type { Switch } from "../types/plan";
import type { Dice } from "../types/random";
import type { Settings } from "../types/settings";

const ATOMIC_PIPE_BYTES = 4096;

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
