// When to give a family a rest.
import { FAMILIES, FAMILY_ADVICE, type Directive, type Family } from "./directive";
import type { Attempt } from "./formats";

const STREAK_ATTEMPTS = 2;
/** An attempt that gains this much earns its family one more. */
const MIN_GAIN_CYCLES = 10;

/** The families that the next plan may not use. */
export function blockedFamilies(attempts: readonly Attempt[]): Family[] {
  const family = attempts.at(-1)?.tags[0];
  const streak = attempts.slice(attempts.findLastIndex(({ tags }) => tags[0] !== family) + 1);
  const best = bestCycles(streak.slice(0, -1));
  const last = bestCycles(streak.slice(-1));
  const gained = best !== null && last !== null && best - last >= MIN_GAIN_CYCLES;
  const limit = gained ? STREAK_ATTEMPTS + 1 : STREAK_ATTEMPTS;
  return streak.length >= limit ? FAMILIES.filter((each) => each === family) : [];
}

/** Of the attempts that are correct and valid. The others' cycles prove nothing. */
export function bestCycles(attempts: readonly Attempt[]): number | null {
  const counted = attempts.flatMap(({ cycles, correct, valid }) => (correct && valid ? (cycles ?? []) : []));
  return counted.length === 0 ? null : counted.reduce((best, cycles) => Math.min(best, cycles));
}

/** The offline planner keeps to a family until it is blocked, and then takes the next. */
export function offlineDirective(attempts: readonly Attempt[]): Directive {
  const current = Math.max(0, FAMILIES.indexOf(attempts.at(-1)?.tags[0] as Family));
  const family = FAMILIES[(current + blockedFamilies(attempts).length) % FAMILIES.length] as Family;
  return { family, modifiers: [], advice: FAMILY_ADVICE[family] };
}
