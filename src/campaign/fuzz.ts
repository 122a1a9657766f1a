/** `powercut fuzz`: for each spec its saved counterexamples, then blocks of new runs, then the shrinking of what failed. */
import path from "node:path";
import { osNamed } from "../sim/os";
import { BeyondLimits } from "../types/errors";
import { familiesOf } from "../faults";
import type { Family } from "../types/plan";
import type { Progress, Shard, SuiteResult, TestResult } from "../types/result";
import type { FsProfile } from "../types/machine";
import { noteNamedFamilies, requireNamedFamilies } from "./chosen-faults";
import { savedFor } from "./corpus";
import type { Saved } from "./corpus";
import { discover } from "./discover";
import type { SpecFacts } from "./jobs";
import { orInconclusive } from "./pool";
import type { Pool } from "./pool";
import { ProgressBoard } from "./progress-board";
import { replayEach } from "./replay";
import { BLOCK_RUNS, onThreads, shareOf } from "./schedule";
import type { Assignment, BlockOutcome, Dispatch } from "./schedule";
import { ShardRecorder } from "./shard";
import { shrinkFailure } from "./shrinking";
import { sideBySide } from "./side-by-side";
import { runSuite } from "./suite";
import type { SuiteOptions } from "./suite";
import type { RunCount } from "./tally";
import { countOf } from "./tally";
import { concludeSpec } from "./verdict";
import type { Evidence, Remarks } from "./verdict";

export interface FuzzOptions extends SuiteOptions {
  /** Files, folders and names of specs. */
  targets: readonly string[];
  /** With true, a folder does not stand for its specs that say `nightly: true`. */
  skipsNightly?: boolean;
  /** For each spec, over all shards. */
  runs: number;
  /** Scenarios with one process are swept whole. Unless `runs` is Infinity, each then gets as many as that takes. */
  sweep?: boolean;
  /** For all specs together. */
  timeMs: number;
  seed: number;
  /** Narrows each spec's `survives`. */
  families: readonly Family[];
  /** The user chose `families`, and so expects each of them to strike. */
  familiesNamed?: boolean;
  fs: FsProfile;
  /** Overrides each spec's `machine.os`. */
  os?: readonly string[] | undefined;
  corpus: string;
  keepGoing: boolean;
  /** With false, the corpus is only read. */
  save?: boolean;
  shard?: Shard | undefined;
  /** Has the blocks run elsewhere. Replays and shrinking stay on this machine. */
  dispatch?: Dispatch | undefined;
}

interface ChosenSpec {
  file: string;
  facts: SpecFacts;
  saved: Saved[];
}

async function replayCorpus(
  pool: Pool,
  file: string,
  facts: SpecFacts,
  saved: readonly Saved[],
  options: FuzzOptions,
): Promise<Remarks> {
  const { families, fs, os, keepGoing } = options;
  const { failures, inconclusiveReasons, notes }: Remarks = { failures: [], inconclusiveReasons: [], notes: [] };
  const wanted = saved
    .filter(({ plan }) =>
      familiesOf(plan).every((family) => families.includes(family) && (family !== "powerLoss" || plan.fs === fs)),
    )
    .filter(({ plan }) => os?.includes(osNamed(plan.os).name) ?? true)
    .map((entry) => ({ ...entry, specFile: file }));
  if (options.familiesNamed) notes.push(...noteNamedFamilies(families, facts));
  if (wanted.length < saved.length)
    notes.push(
      `${saved.length - wanted.length} saved counterexamples need other --faults, --fs or --os, and were left out.`,
    );
  for await (const test of replayEach(pool, wanted, "moved")) {
    const where = path.relative(process.cwd(), test.file);
    failures.push(...test.failures);
    inconclusiveReasons.push(
      ...test.inconclusiveReasons.map((inconclusive) => ({
        ...inconclusive,
        problem: `${where}: ${inconclusive.problem}`,
      })),
    );
    notes.push(...test.notes.map((note) => `${where}: ${note}`));
    if (pool.interrupted || (test.status === "fail" && !keepGoing)) break;
  }
  return { failures, inconclusiveReasons, notes };
}

/** All is loaded and read first, so that a mistake in the last spec shows before the first has run for minutes. */
async function loadSpecs(
  pool: Pool,
  { targets, corpus, shard, families, familiesNamed, skipsNightly, runs, dispatch }: FuzzOptions,
  notes: string[],
): Promise<ChosenSpec[]> {
  const known = new Map<string, Promise<SpecFacts>>();
  const inspect = (file: string): Promise<SpecFacts> => {
    if (!known.has(file)) known.set(file, pool.run("inspect", file, {}));
    return known.get(file) as Promise<SpecFacts>;
  };
  const skipped = new Map<string, string>();
  const isWanted = async (file: string): Promise<boolean> => {
    const { name, nightly } = await inspect(file);
    if (nightly && skipsNightly) skipped.set(file, name);
    return !skipped.has(file);
  };
  const specs = [];
  const files = await discover(targets, async (each) => (await inspect(each)).name, isWanted);
  // Workers that would otherwise wait for their first block start up meanwhile.
  const spare = Math.min(pool.size, Math.ceil(shareOf(runs, shard) / BLOCK_RUNS)) - files.length;
  const loading = [
    ...files.map(inspect),
    ...Array.from({ length: dispatch ? 0 : spare }, () => pool.run("inspect", files[0] as string, {})),
  ];
  for (const job of loading) job.catch(() => undefined);
  for (const file of files) {
    skipped.delete(file);
    const facts = await inspect(file);
    // The corpus is the first shard's work, so that shards add up to the whole.
    specs.push({ file, facts, saved: (shard?.index ?? 1) === 1 ? savedFor(corpus, facts.name, file) : [] });
  }
  if (skipped.size > 0) notes.push(`Left for --nightly: ${[...skipped.values()].sort().join(", ")}.`);
  if (familiesNamed)
    requireNamedFamilies(
      families,
      specs.map(({ facts }) => facts),
    );
  return specs;
}

function nothingToDo({ index, count }: Shard): BlockOutcome[] {
  const remedy = `Raise --runs to ${count * BLOCK_RUNS} or more, or use fewer shards.`;
  return [{ from: Infinity, inconclusive: { problem: `no block of runs falls to shard ${index}/${count}`, remedy } }];
}

/** A survey that meets a limit meets it again in the first block, which reports it. */
async function runsFor(pool: Pool, { file, config, runs }: Assignment): Promise<number> {
  const size = config.sweep && runs < Infinity ? await orInconclusive(pool.run("survey", file, { config })) : undefined;
  return size && "runs" in size ? size.runs : runs;
}

interface Campaign {
  pool: Pool;
  options: FuzzOptions;
  board: ProgressBoard;
  recorder: ShardRecorder | undefined;
}

async function fuzzSpec(
  { pool, options, board, recorder }: Campaign,
  { file, facts, saved }: ChosenSpec,
  place: Pick<Progress, "spec" | "specs" | "deadline">,
): Promise<TestResult> {
  const { seed, fs, os, runs, shard, keepGoing, dispatch = onThreads } = options;
  const { spec, deadline } = place;
  const families = facts.families.filter((family) => options.families.includes(family));
  const config = { seed, fs, ...(os && { os }), families, sweep: options.sweep === true && facts.kind === "scenario" };
  const onAdvance = (more: RunCount): void => board.advance(spec, more);
  const assignment: Assignment = { file, facts, config, runs, shard, keepGoing, deadline, onAdvance };
  const evidence: Evidence = {
    file,
    facts,
    families,
    replayed: () => replayCorpus(pool, file, facts, saved, options),
    async *blocks() {
      board.update(spec, { stage: "exploring" });
      const sized = { ...assignment, runs: await runsFor(pool, assignment) };
      const plannedRuns = shareOf(sized.runs, shard);
      board.update(spec, { plannedRuns });
      yield* shard && plannedRuns === 0 ? nothingToDo(shard) : dispatch(pool, sized);
    },
    shrunk(unshrunk, onTrimmed) {
      board.update(spec, { stage: "shrinking", runs: unshrunk.run + 1 });
      return shrinkFailure(pool, assignment, unshrunk, onTrimmed);
    },
    interrupted: () => pool.interrupted,
  };
  board.begin({ ...place, name: facts.name, plannedRuns: shareOf(runs, shard) });
  try {
    return await concludeSpec(recorder?.record(evidence) ?? evidence, {
      corpus: options.save === false ? undefined : options.corpus,
      keepGoing,
      onCount: (tally, failures) => board.count(spec, countOf(tally), failures),
    });
  } finally {
    board.end(spec);
  }
}

export async function fuzz(options: FuzzOptions): Promise<SuiteResult> {
  const { seed, shard, timeMs, dispatch } = options;
  const recorder = shard && new ShardRecorder(shard, options);
  const board = new ProgressBoard(options.onProgress);
  // Only all shards together can tell whether a patched file is ever loaded.
  const suiteOptions = recorder ? { ...options, onPatchUse: recorder.notePatchUse } : options;
  const result = await runSuite("fuzz", suiteOptions, async (pool, finished) => {
    const notes: string[] = [];
    board.loading();
    const specs = await loadSpecs(pool, options, notes).catch((error: unknown) =>
      pool.interrupted && error instanceof BeyondLimits ? [] : Promise.reject(error),
    );
    recorder?.expect(specs);
    const end = Date.now() + timeMs;
    const work = (spec: ChosenSpec, index: number): Promise<TestResult> => {
      const deadline = Date.now() + (end - Date.now()) / (specs.length - index);
      return fuzzSpec({ pool, options, board, recorder }, spec, { spec: index + 1, specs: specs.length, deadline });
    };
    // With a spec of its own, a worker loads and warms up less, and never waits for the end of another's block.
    const lanes = timeMs === Infinity && !dispatch ? pool.size : 1;
    for await (const test of sideBySide(specs, lanes, work, () => pool.interrupted)) finished(test);
    return { seed, planned: specs.length, notes };
  });
  return recorder && result.tests.length > 0 ? { ...result, shard: recorder.seal(result) } : result;
}
