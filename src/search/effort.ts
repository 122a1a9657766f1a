/** What a run cost, in a unit that is the same on every machine: about one system call or one task. */
import type { RunOutcome, StepRecord } from "../types/outcome";

const START_EFFORT = 40;
const COMMAND_EFFORT = 3;
/** A task that is a timer has seldom much to do. */
const TIMER_EFFORT = 0.5;
const BYTES_PER_EFFORT = 400;
/** A model's state is copied for each command. */
const STATE_CHARS_PER_EFFORT = 80;

export const isTakenCommand = ({ step, status }: StepRecord): boolean =>
  step.op === "command" && status !== "unreached";

export function effortOf({ steps, calls, tasks, timers, starts, stateChars = 0 }: RunOutcome): number {
  let effort = calls + tasks - timers * (1 - TIMER_EFFORT) + START_EFFORT * starts;
  for (const record of steps) {
    if (isTakenCommand(record)) effort += COMMAND_EFFORT + stateChars / STATE_CHARS_PER_EFFORT;
    for (const { bytes } of record.calls) effort += bytes / BYTES_PER_EFFORT;
  }
  return effort;
}
