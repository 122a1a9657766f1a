/** Which of a scenario's faults were tried one by one, and which were only sampled. */
import { familyNamed } from "../faults";
import type { Family } from "../types/plan";
import type { TestResult } from "../types/result";
import { counted } from "./text";

const listed = (words: readonly string[]): string => [...new Set(words)].join(", ").replace(/, (?!.*, )/, " and ");

function tellExtent({ exhaustive, sweep, fired }: TestResult): string[] {
  const extents = Object.keys(fired).flatMap((family) => familyNamed(family as Family).sweep ?? []);
  if (!exhaustive) return [];
  const sites = `each ${listed(extents.map(({ site }) => site))} of a fault-free run`;
  const sampled = (some: typeof extents): string =>
    listed([...some.map((extent) => extent.sampled), "schedules", "combinations of faults"]);
  if (!sweep?.complete) return [`tried one fault at ${sites}; only sampled ${sampled(extents)}`];
  const parts = [
    ...(extents.some(({ images }) => images) ? [sweep.bounded > 0 ? "disk images" : "every disk image"] : []),
    ...(extents.some(({ inRecover }) => inRecover) ? ["crashes inside recover"] : []),
  ];
  const bound = `after ${counted(sweep.bounded, "fault")}, a bound left out some disk images (it is ${sweep.images} for a crash point) or crashes inside recover`;
  return [
    `swept ${sites}${parts.length > 0 ? `, with ${listed(parts)}` : ""}`,
    ...(sweep.bounded > 0 ? [bound] : []),
    `only sampled ${sampled(extents.filter(({ images }) => !images))}`,
  ];
}

/** No lines, but for a scenario that has passed. */
export function tellFaultSites(test: TestResult): string[] {
  const { status, states } = test;
  if (status !== "pass" || !states) return [];
  return [`judged ${states.capped ? "at least " : ""}${counted(states.count, "distinct state")}`, ...tellExtent(test)];
}
