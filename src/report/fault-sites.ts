/** Which of a scenario's faults were tried one by one, and which were only sampled. */
import { familyNamed } from "../faults";
import type { Family } from "../types/plan";
import type { TestResult } from "../types/result";

const listed = (words: readonly string[]): string => [...new Set(words)].join(", ").replace(/, (?!.*, )/, " and ");

/** One line, or none unless every site was tried. */
export function tellFaultSites({ exhaustive, status, fired }: TestResult): string[] {
  const extents = Object.keys(fired).flatMap((family) => familyNamed(family as Family).sweep ?? []);
  if (!exhaustive || status !== "pass") return [];
  const sampled = [...extents.map((extent) => extent.sampled), "schedules", "combinations of faults"];
  return [
    `tried one fault at each ${listed(extents.map(({ site }) => site))} of a fault-free run; only sampled ${listed(sampled)}`,
  ];
}
