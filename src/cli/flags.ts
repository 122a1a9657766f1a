/** The flags that several commands share, as options for a campaign. */
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import path from "node:path";
import type { FuzzOptions } from "../campaign/fuzz";
import type { SuiteOptions } from "../campaign/suite";
import { FAMILIES } from "../faults";
import { DEFAULT_PROFILE } from "../sim/disk/profiles";
import { OS_CHOICES } from "../spec/os-name";
import { list, text, toggle } from "./command";
import type { Values } from "./command";
import { PROFILE_CHOICES, duration, families, profile, systems, wholeNumber } from "./values";

const DEFAULT_RUNS = 1000;
const MAX_WORKERS = 256;
const MAX_DEFAULT_WORKERS = 8;
const RANDOM_SEEDS = 2 ** 31;

export const SUITE_FLAGS = {
  workers: text("Threads to use [default: one for each core, at most 8]"),
  patch: { ...text("A unified diff, applied to the code as it is loaded"), again: "is refused" } as const,
  conditions: list("Export conditions with which to resolve packages, as Node's own flag gives"),
  json: toggle("Print one JSON document and nothing else"),
};

export const CAMPAIGN_FLAGS = {
  runs: text(`Runs for each spec [default: ${DEFAULT_RUNS}, or the whole sweep of a scenario]`),
  seed: text("The same seed gives the same report [default: a fresh one]"),
  time: text("Stop after this long in all, such as 90s"),
  faults: list("Narrow survives to these families, such as kill,powerLoss, or to none"),
  fs: text(`What a power loss may do: ${PROFILE_CHOICES} [default: ${DEFAULT_PROFILE}]`),
  os: list(`Simulate these systems, whatever machine.os says: ${OS_CHOICES}`),
  corpus: text("Where counterexamples are saved [default: corpus]"),
  reports: text("Where reports are written [default: reports]"),
  "keep-going": toggle("Go on after a failure, and report each different one"),
  ...SUITE_FLAGS,
};

export function suiteOptions(flags: Values<typeof SUITE_FLAGS>): SuiteOptions {
  const workers =
    flags.workers === undefined
      ? Math.min(MAX_DEFAULT_WORKERS, availableParallelism())
      : wholeNumber("workers", flags.workers, 1, MAX_WORKERS);
  return { workers, patch: flags.patch };
}

export function campaignOptions(targets: string[], flags: Values<typeof CAMPAIGN_FLAGS>): FuzzOptions {
  const most = Number.MAX_SAFE_INTEGER;
  const defaultRuns = flags.time === undefined ? DEFAULT_RUNS : Infinity;
  return {
    ...suiteOptions(flags),
    targets,
    corpus: path.resolve(flags.corpus ?? "corpus"),
    runs: flags.runs === undefined ? defaultRuns : wholeNumber("runs", flags.runs, 1, most),
    sweep: flags.runs === undefined,
    timeMs: flags.time === undefined ? Infinity : duration("time", flags.time),
    seed: flags.seed === undefined ? randomInt(RANDOM_SEEDS) : wholeNumber("seed", flags.seed, -most, most),
    families: flags.faults === undefined ? FAMILIES : families(flags.faults),
    familiesNamed: flags.faults !== undefined,
    fs: profile(flags.fs ?? DEFAULT_PROFILE),
    os: flags.os === undefined ? undefined : systems(flags.os),
    keepGoing: flags["keep-going"] === true,
  };
}
