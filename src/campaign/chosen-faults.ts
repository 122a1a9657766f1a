/** `--faults` narrows each spec's `survives` and never widens it, so a family that it names may not be injected. */
import { UsageError } from "../types/errors";
import type { Family } from "../types/plan";
import type { SpecFacts } from "./jobs";

const lacking = (named: readonly Family[], promised: readonly Family[]): Family[] =>
  [...new Set(named)].filter((family) => !promised.includes(family));

/** Throws if a named family would be injected into none of the specs. */
export function requireNamedFamilies(named: readonly Family[], specs: readonly SpecFacts[]): void {
  const promised = [...new Set(specs.flatMap(({ families }) => families))];
  const missing = lacking(named, promised);
  if (missing.length === 0) return;
  const whose =
    specs.length === 1 ? `the spec "${specs[0]?.name}" does not have` : `none of the ${specs.length} specs has`;
  throw new UsageError(
    `--faults names ${missing.join(" and ")}, which ${whose} in survives`,
    `Only what a spec promises is injected. Add it to survives, or choose from: ${[...promised, "none"].join(", ")}.`,
  );
}

/** A note, if the spec lacks a named family. */
export function noteNamedFamilies(named: readonly Family[], { families }: SpecFacts): string[] {
  const missing = lacking(named, families);
  if (missing.length === 0) return [];
  const effect = named.some((family) => families.includes(family))
    ? `${missing.length > 1 ? "they were" : "it was"} not`
    : "no fault was";
  return [`--faults names ${missing.join(" and ")}, which this spec does not have in survives, so ${effect} injected.`];
}
