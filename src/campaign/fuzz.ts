/** `powercut fuzz`: for each spec its saved counterexamples, then blocks of new runs, then the shrinking of what failed. */
import path from "node:path";
import { BeyondLimits } from "../types/errors";
import { familiesOf } from "../faults";
import type { Family } from "../types/plan";
import type { Progress, Shard, SuiteResult } from "../types/result";
import type { FsProfile } from "../types/machine";
import { noteNamedFamilies, requireNamedFamilies } from "./chosen-faults";
import { savedFor } from "./corpus";
import type { Saved } from "./corpus";
import { discover } from "./discover";
import type { SpecFacts } from "./jobs";
import { orInconclusive } from "./pool";
import type { Pool } from "./pool";
import { replayEach } from "./replay";
import { BLOCK_RUNS, onThreads, shareOf } from "./schedule";
import type { Assignment, BlockOutcome, Dispatch } from "./schedule";
import { ShardRecorder } from "./shard";
import { shrinkFailure } from "./shrinking";
import { runSuite } from "./suite";
import type { SuiteOptions } from "./suite";
import { concludeSpec } from "./verdict";
import type { Evidence, Remarks, VerdictOptions } from "./verdict";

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
  corpus: string;
  keepGoing: boolean;
  /** With false, the corpus is only read. */
  save?: boolean;
  shard?: Shard | undefined;
  /** Has the blocks run elsewhere. Replays and shrinking stay on this machine. */
  dispatch?: Dispatch | undefined;
}

async function replayCorpus(
  pool: Pool,
  file: string,
  facts: SpecFacts,
  saved: readonly Saved[],
  options: FuzzOptions,
): Promise<Remarks> {
  const { families, fs, keepGoing } = options;
  const { failures, inconclusiveReasons, notes }: Remarks = { failures: [], inconclusiveReasons: [], notes: [] };
  const wanted = saved
    .filter(({ plan }) =>
      familiesOf(plan).every((family) => families.includes(family) && (family !== "powerLoss" || plan.fs === fs)),
    )
    .map((entry) => ({ ...entry, specFile: file }));
  if (options.familiesNamed) notes.push(...noteNamedFamilies(families, facts));
  if (wanted.length < saved.length)
    notes.push(`${saved.length - wanted.length} saved counterexamples need other --faults or --fs, and were left out.`);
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
  { targets, corpus, shard, families, familiesNamed, skipsNightly }: FuzzOptions,
  notes: string[],
): Promise<{ file: string; facts: SpecFacts; saved: Saved[] }[]> {
  const known = new Map<string, SpecFacts>();
  const inspect = async (file: string): Promise<SpecFacts> => {
    if (!known.has(file)) known.set(file, await pool.run("inspect", file, {}));
    return known.get(file) as SpecFacts;
  };
  const skipped = new Map<string, string>();
  const isWanted = async (file: string): Promise<boolean> => {
    const { name, nightly } = await inspect(file);
    if (nightly && skipsNightly) skipped.set(file, name);
    return !skipped.has(file);
  };
  const specs = [];
  for (const file of await discover(targets, async (each) => (await inspect(each)).name, isWanted)) {
    skipped.delete(file);
    const facts = await inspect(file);
    // The corpus is the first shard's work, so that shards add up to the whole.
    specs.push({ file, facts, saved: (shard?.index ?? 1) === 1 ? savedFor(corpus, facts.name, file) : [] });
  }
  if (skipped.size > 0) notes.push(`Left for --nightly: ${[...skipped.values()].join(", ")}.`);
  if (familiesNamed)
    requireNamedFamilies(
      families,
      specs.map(({ facts }) => facts),
    );
  return specs;
}

/** Tells of each stage of the work as `evidence` is drawn on. */
function watched(
  evidence: Evidence,
  start: Progress,
  { onProgress }: FuzzOptions,
): [Evidence, VerdictOptions["onCount"]] {
  let progress = start;
  const tell = (change: Partial<Progress>): void => onProgress?.((progress = { ...progress, ...change }));
  tell({});
  return [
    {
      ...evidence,
      blocks: () => (tell({ stage: "exploring" }), evidence.blocks()),
      shrunk: (...args) => (tell({ stage: "shrinking" }), evidence.shrunk(...args)),
    },
    ({ runs, fired }, failures) =>
      tell({ runs, failures, faults: Object.values(fired).reduce((sum, count) => sum + count, 0) }),
  ];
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

export async function fuzz(options: FuzzOptions): Promise<SuiteResult> {
  const { seed, fs, runs, shard, keepGoing, dispatch = onThreads } = options;
  const corpus = options.save === false ? undefined : options.corpus;
  const recorder = shard && new ShardRecorder(shard, options);
  const share = shareOf(runs, shard);
  // Only all shards together can tell whether a patched file is ever loaded.
  const suiteOptions = recorder ? { ...options, onPatchUse: recorder.notePatchUse } : options;
  const result = await runSuite("fuzz", suiteOptions, async (pool, finished) => {
    const notes: string[] = [];
    const specs = await loadSpecs(pool, options, notes).catch((error: unknown) =>
      pool.interrupted && error instanceof BeyondLimits ? [] : Promise.reject(error),
    );
    recorder?.expect(specs);
    const end = Date.now() + options.timeMs;
    for (const [index, { file, facts, saved }] of specs.entries()) {
      const deadline = Date.now() + (end - Date.now()) / (specs.length - index);
      const families = facts.families.filter((family) => options.families.includes(family));
      const config = { seed, fs, families, sweep: options.sweep === true && facts.kind === "scenario" };
      const assignment: Assignment = { file, facts, config, runs, shard, keepGoing, deadline };
      const gathered: Evidence = {
        file,
        facts,
        families,
        replayed: () => replayCorpus(pool, file, facts, saved, options),
        blocks: async function* () {
          const sized = { ...assignment, runs: await runsFor(pool, assignment) };
          yield* shard && shareOf(sized.runs, shard) === 0 ? nothingToDo(shard) : dispatch(pool, sized);
        },
        shrunk: (unshrunk, onTrimmed) => shrinkFailure(pool, assignment, unshrunk, onTrimmed),
        interrupted: () => pool.interrupted,
      };
      const place = { name: facts.name, spec: index + 1, specs: specs.length, plannedRuns: share, deadline };
      const start: Progress = { ...place, stage: "replaying", runs: 0, faults: 0, failures: 0 };
      const [evidence, onCount] = watched(recorder?.record(gathered) ?? gathered, start, options);
      finished(await concludeSpec(evidence, { corpus, keepGoing, onCount }));
      if (pool.interrupted) break;
    }
    return { seed, planned: specs.length, notes };
  });
  return recorder && result.tests.length > 0 ? { ...result, shard: recorder.seal(result) } : result;
}
