/**
 * `powercut mutate`, from start to end.
 *
 * 1. A campaign on the unmutated code must pass. Its plans are drawn again, and become the tests (baseline.ts).
 * 2. The mutants of each loaded file are listed, and compiled in all at once, each behind a switch (mutants/).
 * 3. Every test runs with no mutant on, which shows the mutants that it reaches (baseline.ts).
 * 4. Each mutant gets the tests that reach it, until one fails (trials.ts).
 *
 * The main thread only decides what to run. All runs are made by the workers' mutant runners (mutant-runner.ts).
 */
import fs from "node:fs";
import { fuzz } from "../campaign/fuzz";
import type { FuzzOptions } from "../campaign/fuzz";
import { patchIn } from "../campaign/suite";
import type { Patch } from "../loader";
import { withoutBom } from "../loader/text";
import { EngineBug, UsageError } from "../types/errors";
import { drawPlans, measureReach } from "./baseline";
import type { Plans } from "./baseline";
import { mutantsOf } from "./mutants";
import type { PlacedMutant } from "./mutants";
import { Stryker } from "./mutants/stryker";
import { withSwitches } from "./mutants/switching";
import { isChosen } from "./patterns";
import type { Pattern } from "./patterns";
import { withMutantPool } from "./pool";
import type { MutantPool } from "./pool";
import type { Kill, MutationResult, Verdict } from "./result";
import { chooseFiles } from "./selection";
import { tryMutants } from "./trials";
import type { Progress } from "./trials";

/** With `--time`. The unmutated runs are made three times, and most of the time should go to the mutants. */
const BASELINE_SHARE_OF_TIME = 1 / 20;
/** But a campaign that is too short is inconclusive, so it gets this long, or a quarter of the time if that is less. */
const MIN_BASELINE_MS = 10_000;

export interface MutateOptions extends FuzzOptions {
  patterns: readonly Pattern[];
  /** By the ids of mutants that need not be run again. */
  earlierKills: ReadonlyMap<string, Kill>;
  onMutants?: (mutants: number, files: number) => void;
  onRound?: (progress: Progress) => void;
}

type Findings = Pick<MutationResult, "sources" | "mutants" | "notes">;

const UNTRIED: Verdict = { status: "untried", reachedBy: 0, runs: 0 };

async function listMutants(
  files: Iterable<string>,
  read: (file: string) => string,
  stryker: Stryker,
  { patterns, shard }: MutateOptions,
): Promise<{ mutants: PlacedMutant[]; notes: string[] }> {
  const [all, notes]: [PlacedMutant[], string[]] = [[], []];
  for (const file of files) {
    const found = await mutantsOf(file, read, stryker).catch((error: Error) => {
      throw new UsageError(
        `it cannot be mutated: ${error.message.split("\n")[0]}`,
        "Leave it out, with --mutate '!FILE'.",
        file,
      );
    });
    for (const mutant of found.mutants) if (isChosen(patterns, file, mutant.location.start.line)) all.push(mutant);
    notes.push(...found.notes);
  }
  const mutants = all.filter((_, index) => !shard || index % shard.count === shard.index - 1);
  if (mutants.length > 0) return { mutants, notes };
  throw new UsageError(
    "the chosen code has no mutants",
    shard ? "Use fewer shards, or choose more code." : "Choose more code, with --mutate.",
  );
}

function compileIn(
  mutants: readonly PlacedMutant[],
  sources: ReadonlyMap<string, string>,
  patch: Patch | undefined,
): Patch {
  const numbered = mutants.map((mutant, number) => ({ ...mutant, number }));
  const files = [...sources].map(([file, source]) => [
    file,
    withSwitches(
      source,
      numbered.filter((each) => each.file === file),
    ),
  ]);
  return { ...patch, files: { ...patch?.files, ...(Object.fromEntries(files) as Patch["files"]) } };
}

async function judge(
  pool: MutantPool,
  mutants: readonly PlacedMutant[],
  { batches }: Plans,
  notes: string[],
  options: MutateOptions & { deadline: number },
): Promise<Verdict[]> {
  const tests = await measureReach(pool, batches);
  const lost = batches.flat().length - tests.length;
  if (tests.length === 0) throw new EngineBug("no run passes once the mutants are compiled in, though none is on");
  if (lost > 0)
    notes.push(
      `${lost} runs were left out: they do not pass once the mutants are compiled in. Does the code read its own text?`,
    );
  return tryMutants(mutants, { ...options, pool, tests });
}

async function findings(
  plans: Plans,
  patch: Patch | undefined,
  stryker: Stryker,
  options: MutateOptions & { deadline: number },
): Promise<Findings> {
  const { earlierKills } = options;
  const read = (file: string): string =>
    withoutBom(patch?.files[file] ?? fs.readFileSync(file, "utf8")).replace(/\r+\n/g, "\n");
  const sources = chooseFiles(plans.files, plans.specs, options.patterns, read);
  const { mutants, notes } = await listMutants(
    sources.keys(),
    (file) => sources.get(file) ?? read(file),
    stryker,
    options,
  );
  const due = mutants.filter(({ id }) => !earlierKills.has(id));
  options.onMutants?.(due.length, new Set(due.map(({ file }) => file)).size);
  const setup = { patch: compileIn(due, sources, patch), mutants: due.length };
  const verdicts =
    due.length === 0 ? [] : await withMutantPool(setup, options, (pool) => judge(pool, due, plans, notes, options));
  const verdictOf = new Map(due.map(({ id }, number) => [id, verdicts?.[number] ?? UNTRIED]));
  const carriedOver = (id: string): Verdict => ({
    ...UNTRIED,
    status: "killed",
    kill: earlierKills.get(id),
    carriedOver: true,
  });
  return {
    sources,
    notes,
    mutants: mutants.map(({ sites, ...mutant }) => ({
      ...mutant,
      ...(verdictOf.get(mutant.id) ?? carriedOver(mutant.id)),
    })),
  };
}

export async function mutate(options: MutateOptions): Promise<MutationResult> {
  const { timeMs, signal } = options;
  const loadStryker = Stryker.find();
  const deadline = Date.now() + timeMs;
  const baselineMs = Math.max(timeMs * BASELINE_SHARE_OF_TIME, Math.min(MIN_BASELINE_MS, timeMs / 4));
  const baseline = await fuzz({ ...options, timeMs: baselineMs, shard: undefined, save: false });
  let found: Findings = { sources: new Map(), mutants: [], notes: [] };
  if (baseline.tests.every(({ status }) => status === "pass")) {
    const patch = await patchIn(options.patch);
    const [plans, stryker] = await Promise.all([
      withMutantPool({ patch, mutants: 0 }, options, (pool) => drawPlans(pool, baseline.tests, options)),
      loadStryker(),
    ]);
    if (plans && !signal?.aborted) found = await findings(plans, patch, stryker, { ...options, deadline });
  }
  const notes = [...(baseline.notes ?? []), ...found.notes];
  return { baseline, ...found, notes, completedAt: new Date(), interrupted: signal?.aborted ?? false };
}
