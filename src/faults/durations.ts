/** The lengths of waits, pauses, jumps and delays: drawn, or made shorter. */
import type { RandomSource } from "../types/random";
import type { Settings } from "../types/settings";

const EVERYDAY_MS = [1, 5, 20, 100, 1000, 5000, 60_000];
const HOUR_MS = 3_600_000;

/** Clusters around the system's own durations: just short of one, exactly one, just past it, and so on. */
export function drawDuration(random: RandomSource, { scalesMs }: Settings, mostMs = Infinity): number {
  const own = scalesMs.length > 0 && random.chance(0.8);
  const scale = own ? random.pick(scalesMs) : random.chance(0.05) ? HOUR_MS : random.pick(EVERYDAY_MS);
  const near = [scale - 1, scale, scale + 1, scale * 1.1, scale / 2, scale * 2, scale * random.fraction()];
  return Math.max(0, Math.round(Math.min(mostMs, own ? random.pick(near) : scale)));
}

export const drawUpTo = (random: RandomSource, settings: Settings, mostMs: number): number =>
  random.chance(0.2) ? mostMs : drawDuration(random, settings, mostMs);

/** Zero, the system's own durations and round numbers, with the sign of `ms`. */
export function shorter(ms: number, scalesMs: readonly number[]): number[] {
  const size = Math.abs(ms);
  const powers = Array.from({ length: Math.ceil(Math.log10(size + 1)) }, (_, exponent) => 10 ** exponent);
  const landmarks = [0, ...powers, ...scalesMs.flatMap((scale) => [scale, scale + 1])].sort((a, b) => a - b);
  const rounded = Number(size.toPrecision(1));
  return [...new Set([...landmarks, rounded])]
    .filter((other) => other < size)
    .map((other) => other * Math.sign(ms) || 0);
}
