/** Runs one function of the spec in a process of its own, without faults: loading the judge, and `setup`. */
import type { Process } from "../machine/process";
import type { Routine } from "../machine/pump";
import { describeThrown, showError } from "../oracle/show";
import { UsageError } from "../types/errors";
import type { Guest } from "./guest";
import type { Stage } from "./stage";

/** Timers that may fire after `setup` has returned, before its process is ended. */
const LINGERING_TIMERS = 50;

/** Whatever goes wrong here is the spec's fault, not a finding. With `drain`, it waits for the process to end. */
export function* runAlone(
  stage: Stage,
  title: string,
  action: (guest: Guest) => unknown,
  drain: boolean,
): Routine<Guest> {
  const { source } = stage.options;
  const refuse = (problem: string, stack?: string): never => {
    throw new UsageError(problem, "It runs without faults, so it must simply work: mend it.", source.placeIn(stack));
  };
  const rethrow = (thrown: unknown): never => {
    stage.screen(thrown);
    const error = describeThrown(thrown);
    return refuse(`${title} threw ${showError(error)}`, error.stack);
  };
  let guest: Guest | undefined;
  const process: Process = stage.spawn(0, title, (ending) => {
    if (ending.cause === "crash") rethrow(ending.error);
    if (!guest) refuse(`${title} ended its process`);
  });
  const activity = stage.begin(() => title, process, {});
  stage.call(
    activity,
    action,
    (_value, self) => self,
    (settled) => {
      guest = "value" in settled ? (settled.value as Guest) : rethrow(settled.thrown);
      stage.end(activity, "returned", () => "returned");
      if (drain) stage.retire(process, LINGERING_TIMERS);
    },
  );
  const finished = (): boolean => guest !== undefined && !(drain && process.alive);
  yield* stage.play(stage.until(finished, true), !drain);
  const { failure, doubt } = stage.outcome(0);
  if (failure) refuse(`${failure.headline}: ${failure.actual}`, failure.stack);
  if (doubt || !guest)
    throw new UsageError(doubt?.problem ?? `${title} did not finish`, doubt?.remedy ?? "Mend it.", source.file);
  return guest;
}
