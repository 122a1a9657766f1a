/**
 * Guards are the checks that are added to loaded code. Each counts work, which is how an endless loop is caught, and
 * throws if its process is dead, which is how a kill unwinds the stack without running any user code.
 */
import { FUEL_COUNTER } from "./names";

/** What each guard takes from the fuel counter: a static stand-in for time, the same on every machine. */
export const FUEL = {
  /** A turn of a loop whose test, update and body hold no call, `new`, template, or object or array literal. */
  plainTurn: 1,
  /** Any other turn of a loop. */
  turn: 20,
  /** Entering a function, a module, a `catch` or a `finally`; going on after a `yield`. */
  entry: 4,
  /** Going on after an `await`, also that of a `for await`. */
  await: 40,
} as const;

export function guardStatement(cost: number): string {
  return `if((${FUEL_COUNTER}.fuel-=${cost})<0)${FUEL_COUNTER}.stop();`;
}

export function guardExpression(cost: number): string {
  return `(${FUEL_COUNTER}.fuel-=${cost})<0&&${FUEL_COUNTER}.stop()`;
}
