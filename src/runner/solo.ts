/** Runs one function of the spec in a process of its own, without faults: loading the judge, and `setup`. */
import type { Process } from "../machine/process";
import type { Routine } from "../machine/pump";
import { showError } from "../oracle/show";
import { UsageError } from "../types/errors";
import type { Guest } from "./guest";
import type { Driver } from "./driver";

/** Timers that may fire after `setup` has returned, before its process is ended. */
const DRAIN_TIMERS = 50;

/** Whatever goes wrong here is the spec's fault, not a finding. With `drain`, it waits for the process to end. */
export function* runAlone(
  driver: Driver,
  title: string,
  action: (guest: Guest) => unknown,
  drain: boolean,
): Routine<Guest> {
  const { source } = driver.config;
  const refuse = (problem: string, stack?: string): never => {
    throw new UsageError(problem, "It runs without faults, so it must simply work: mend it.", source.placeIn(stack));
  };
  const rethrow = (thrown: unknown): never => {
    const error = driver.screen(thrown);
    return refuse(`${title} threw ${showError(error)}`, error.stack);
  };
  let guest: Guest | undefined;
  const process: Process = driver.spawn(0, title, (ending) => {
    if (ending.cause === "crash") rethrow(ending.error);
    if (!guest) refuse(`${title} ended its process`);
  });
  const activity = driver.begin(() => title, process, {});
  driver.call(
    activity,
    action,
    (_value, self) => self,
    (settled) => {
      guest = "value" in settled ? (settled.value as Guest) : rethrow(settled.thrown);
      driver.end(activity, "returned", () => "returned");
      if (drain) driver.loop.drain(process, DRAIN_TIMERS);
    },
  );
  const finished = (): boolean => guest !== undefined && !(drain && process.alive);
  yield* driver.run(driver.loop.until(finished, true), !drain);
  const { failure, doubt } = driver.outcome(0);
  if (failure) refuse(`${failure.headline}: ${failure.actual}`, failure.stack);
  if (doubt || !guest)
    throw new UsageError(doubt?.problem ?? `${title} did not finish`, doubt?.remedy ?? "Mend it.", source.file);
  return guest;
}
