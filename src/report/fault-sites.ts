/** Which of a scenario's faults were tried one by one, and which were only sampled. */
import type { Family } from "../types/plan";
import type { TestResult } from "../types/result";

/** Where each family strikes, and what of such a fault is still drawn at random. */
const EXTENT: Partial<Record<Family, { site: string; sampled: string }>> = {
  kill: { site: "crash point", sampled: "torn writes" },
  powerLoss: { site: "crash point", sampled: "disk images" },
  ioError: { site: "error site", sampled: "error codes" },
  network: { site: "socket call", sampled: "delays" },
  corruption: { site: "stored file", sampled: "damaged bytes" },
};

const listed = (words: readonly string[]): string => [...new Set(words)].join(", ").replace(/, (?!.*, )/, " and ");

/** One line, or none unless every site was tried. */
export function tellFaultSites({ exhaustive, status, fired }: TestResult): string[] {
  const extents = Object.keys(fired).flatMap((family) => EXTENT[family as Family] ?? []);
  if (!exhaustive || status !== "pass") return [];
  const sampled = [...extents.map((extent) => extent.sampled), "schedules", "combinations of faults"];
  return [
    `tried one fault at each ${listed(extents.map(({ site }) => site))} of a fault-free run; only sampled ${listed(sampled)}`,
  ];
}
