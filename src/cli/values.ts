/** The values of flags, from text. Each error names the flag and shows a right value. */
import { suggest } from "../schema/suggest";
import { PROFILE_NAMES } from "../sim/disk/profiles";
import { OS_NAMES } from "../sim/os";
import { OS_CHOICES } from "../spec/os-name";
import { UsageError } from "../types/errors";
import { FAMILIES } from "../faults";
import type { Family } from "../types/plan";
import type { FsProfile } from "../types/machine";

const UNITS_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000 };

export function wholeNumber(flag: string, text: string, least: number, most: number): number {
  const value = /^-?\d+([_,]\d{3})*$|^\d+e\d+$/.test(text) ? Number(text.replace(/[_,]/g, "")) : NaN;
  if (value >= least && value <= most) return value;
  const range = most === Number.MAX_SAFE_INTEGER ? (least < 0 ? "" : ` from ${least} up`) : ` from ${least} to ${most}`;
  throw new UsageError(`--${flag} is "${text}"`, `Give a whole number${range}.`);
}

export function duration(flag: string, text: string): number {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?)\s*(ms|s|m|min|h)?$/.exec(text) ?? [];
  const ms = Number(amount) * (UNITS_MS[unit] ?? NaN);
  if (ms > 0) return ms;
  throw new UsageError(`--${flag} is "${text}"`, "Give a duration, such as 90s, 5m or 1h.");
}

export function families(text: string): Family[] {
  if (text === "none") return [];
  return text.split(",").map((word) => {
    const family = FAMILIES.find((known) => known === word.trim());
    if (family) return family;
    const remedy = word.trim() === "none" ? 'Give "none" alone.' : suggest(word.trim(), [...FAMILIES, "none"]);
    throw new UsageError(`--faults names "${word}", which is no family of faults`, remedy);
  });
}

export const PROFILE_CHOICES = `${PROFILE_NAMES.slice(0, -1).join(", ")} or ${PROFILE_NAMES.at(-1)}`;

export function profile(text: string): FsProfile {
  if (PROFILE_NAMES.some((name) => name === text)) return text;
  throw new UsageError(`--fs is "${text}"`, `Use ${PROFILE_CHOICES}.`);
}

export function systems(text: string): string[] {
  const names = text.split(",").map((word) => word.trim());
  const unknown = names.find((name) => !OS_NAMES.some((known) => known === name));
  if (unknown === undefined) return [...new Set(names)];
  throw new UsageError(`--os names "${unknown}"`, `Use ${OS_CHOICES}, or several with commas between them.`);
}
