/** Ways to put a question to a `Choose`. Saved plans hold the answers, so the order of the options must not change. */
import { ensure } from "../../types/errors";
import type { Choose } from "../../types/machine";

/** A number below `count`. Where there is only one, nobody is asked. */
export function below(choose: Choose, count: number): number {
  if (count === 1) return 0;
  const choice = choose(count);
  ensure(Number.isInteger(choice) && choice >= 0 && choice < count, "a choice is one of those offered");
  return choice;
}

export function oneOf<T>(choose: Choose, options: readonly T[]): T {
  return options[below(choose, options.length)]!;
}

/** One of the modes that apply, which are offered in the order in which they are written. */
export function modeOf<Mode extends string>(choose: Choose, applies: Record<Mode, boolean>): Mode {
  return oneOf(
    choose,
    (Object.keys(applies) as Mode[]).filter((mode) => applies[mode]),
  );
}

/** From 1 to `count - 1`: some but not all. Choice 0 is the most. */
export function partOf(choose: Choose, count: number): number {
  return count - 1 - below(choose, count - 1);
}
