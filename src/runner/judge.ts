/** The instance of a spec that judges. It loads like a process; after that, any use of the disk, the clock or randomness is the spec's mistake. */
import { types } from "node:util";
import { captureStack } from "../sim/hooks";
import type { Hooks } from "../sim/hooks";
import { DEAD } from "../sim/kernel";
import { makeCurrent } from "../sim/pump";
import type { Routine } from "../sim/pump";
import type { Consult } from "../oracle/rules";
import { describeThrown, showError } from "../oracle/show";
import type { Definition } from "../spec/definition";
import { JUDGE_API } from "../spec/inside";
import { settingsOf } from "../spec/settings";
import { BeyondLimits, UsageError, ensure } from "../types/errors";
import { inherits } from "../types/inherits";
import { runAlone } from "./solo";
import type { Source } from "./source";
import { Driver } from "./driver";
import type { Snapshot } from "./driver";

const JUDGE_PID = 800;
const PURITY =
  "The judging half of a spec is pure: pass it what it needs as arguments, and take the time from context.time.";

export interface Judge {
  definition: Definition;
  consult: Consult;
}

export function* loadJudge(source: Source, blank: Snapshot): Routine<Judge> {
  const settings = settingsOf({ kind: "scenario" } as Definition);
  const driver = new Driver({ source, settings, from: blank, firstPid: JUDGE_PID, api: JUDGE_API });
  const { definition, kernel } = yield* runAlone(
    driver,
    "loading the spec",
    (harness) => harness.withSpec(() => undefined),
    false,
  );
  ensure(definition, "a loaded spec has a definition");
  const { sim } = driver;
  const { work } = (sim.budget.limits = settingsOf(definition).limits);

  let misuse: { did: string; stack: string | undefined } | undefined;
  const forbid = (what: string): never => {
    misuse ??= { did: `used ${what}`, stack: captureStack() };
    throw DEAD;
  };
  const useDisk = (): never => forbid("the disk");
  sim.hooks = { direct: useDisk, perform: useDisk, locate: useDisk, sensed: forbid } satisfies Hooks;

  const consult: Consult = (what, ask) => {
    makeCurrent(kernel);
    kernel.fuelCounter.fill(work);
    sim.budget.reset();
    let answer;
    try {
      answer = { value: ask() };
    } catch (thrown) {
      answer = { thrown };
    }
    const { halted } = sim;
    if (misuse) throw new UsageError(`${what} ${misuse.did}`, PURITY, source.placeIn(misuse.stack));
    if (halted?.kind === "limit")
      throw new UsageError(`${what} loops without end`, "Mend it, or raise limits.work.", source.placeIn(halted.stack));
    if (halted?.kind === "error") throw halted.error;
    if (halted?.kind === "refused")
      throw new UsageError(`${what} used ${halted.feature}`, PURITY, source.placeIn(halted.stack));
    if ("thrown" in answer) screen(what, answer.thrown, source);
    return answer;
  };
  return { definition, consult };
}

/** For a function that objects by throwing: a `false` or a promise from it would pass for consent. */
export function requireSilence(what: string, value: unknown): undefined {
  if (types.isPromise(value)) value.catch(() => undefined);
  else if (typeof value !== "boolean") return undefined;
  const returned = typeof value !== "boolean" ? "a promise" : value;
  throw new UsageError(`${what} returned ${returned}`, "It is synchronous, and objects by throwing: use node:assert.");
}

/** A model may throw on purpose, but never for these reasons. */
function screen(what: string, thrown: unknown, source: Source): void {
  const other = thrown instanceof BeyondLimits ? thrown : source.misuseIn(thrown);
  if (other) throw other;
  if (inherits(thrown, ReferenceError)) {
    const error = describeThrown(thrown);
    throw new UsageError(
      `${what} threw ${showError(error)}`,
      "Define or import that name.",
      source.placeIn(error.stack),
    );
  }
}
