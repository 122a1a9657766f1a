/** `powercut fuzz`: for each spec its saved counterexamples, then blocks of new runs, then the shrinking of what failed. */
import path from "node:path";
import type { Brief } from "../search/planner";
import type { Doubt } from "../types/outcome";
import { familiesOf } from "../types/plan";
import type { Family } from "../types/plan";
import type { Reported, SuiteResult, TestResult } from "../types/result";
import type { FsProfile } from "../types/world";
import { doubtsAbout } from "./comfort";
import { save, savedFor } from "./corpus";
import type { Saved } from "./corpus";
import { discover } from "./discover";
import { reasonOf } from "./files";
import type { BlockResult, Sighting, SpecFacts } from "./jobs";
import { CUT_OFF, orDoubt } from "./pool";
import type { Pool } from "./pool";
import { replayEach } from "./replay";
import { runSuite, testResult } from "./suite";
import type { SuiteOptions } from "./suite";
import { addTally, emptyTally } from "./tally";

const BLOCK_RUNS = 100;
/** With `--keep-going`, failures that look different are shrunk up to this number. */
const MAX_SIGHTINGS = 24;
const RUNS_LEFT_OUT = "Some runs were left out, because so many before them used up a limit.";

export interface FuzzOptions extends SuiteOptions {
  /** Files, folders and names of specs. */
  targets: readonly string[];
  /** For each spec. */
  runs: number;
  /** For all specs together. */
  timeMs: number;
  seed: number;
  /** Narrows each spec's `survives`. */
  families: readonly Family[];
  fs: FsProfile;
  corpus: string;
  keepGoing: boolean;
}

class Campaign {
  private readonly began = performance.now();
  private readonly tally = emptyTally();
  private readonly failures: Reported[] = [];
  private readonly doubts: Doubt[] = [];
  private readonly notes: string[] = [];
  private readonly brief: Brief;
  private exhaustiveAt: number | undefined;

  constructor(
    private readonly pool: Pool,
    private readonly file: string,
    private readonly facts: SpecFacts,
    private readonly options: FuzzOptions,
  ) {
    this.brief = {
      seed: options.seed,
      fs: options.fs,
      families: facts.families.filter((family) => options.families.includes(family)),
    };
  }

  async run(saved: readonly Saved[], deadline: number): Promise<TestResult> {
    const { facts, file, began, failures, doubts, notes, tally } = this;
    const { families } = this.brief;
    await this.replayCorpus(saved);
    if (failures.length === 0 || this.options.keepGoing) {
      for (const sighting of await this.explore(deadline)) await this.report(sighting);
    }
    if (this.pool.interrupted) doubts.splice(0, doubts.length, CUT_OFF);
    else if (doubts.length === 0 || tally.runs > 0) doubts.push(...doubtsAbout(facts, families, tally));
    const exhaustive =
      this.exhaustiveAt === undefined || families.length === 0 ? undefined : tally.runs >= this.exhaustiveAt;
    if (exhaustive === false && failures.length === 0)
      notes.push(`Crash points and error sites were sampled: --runs ${this.exhaustiveAt} tries every one.`);
    return { ...testResult({ name: facts.name, file, began, families, failures, doubts, notes }, tally), exhaustive };
  }

  private async replayCorpus(saved: readonly Saved[]): Promise<void> {
    const { families, fs, keepGoing } = this.options;
    const wanted = saved.filter(({ plan }) =>
      familiesOf(plan).every((family) => families.includes(family) && (family !== "powerLoss" || plan.fs === fs)),
    );
    if (wanted.length < saved.length)
      this.notes.push(
        `${saved.length - wanted.length} saved counterexamples need other --faults or --fs, and were left out.`,
      );
    for await (const test of replayEach(
      this.pool,
      wanted.map((entry) => ({ ...entry, specFile: this.file })),
    )) {
      const where = path.relative(process.cwd(), test.file);
      this.failures.push(...test.failures);
      this.doubts.push(...test.doubts.map((doubt) => ({ ...doubt, problem: `${where}: ${doubt.problem}` })));
      this.notes.push(...test.notes.map((note) => `${where}: ${note}`));
      if (this.pool.interrupted || (test.status === "fail" && !keepGoing)) break;
    }
  }

  /** Blocks run side by side but are counted in order, up to the first that fails. */
  private async explore(deadline: number): Promise<Sighting[]> {
    const { pool, brief } = this;
    const { runs, keepGoing } = this.options;
    const unneeded = new AbortController();
    const underway: Promise<BlockResult | { doubt: Doubt }>[] = [];
    const sightings = new Map<string, Sighting>();
    try {
      for (let from = 0; ;) {
        for (
          ;
          underway.length < 2 * pool.size - 1 && from < runs && Date.now() < deadline && !pool.interrupted;
          from += BLOCK_RUNS
        ) {
          const block = { brief, from, to: Math.min(from + BLOCK_RUNS, runs), keepGoing, deadline };
          const job = orDoubt(pool.run("explore", this.file, block, unneeded.signal));
          job.catch(() => undefined);
          underway.push(job);
        }
        const result = await underway.shift();
        if (!result) break;
        if ("doubt" in result) {
          this.doubts.push(result.doubt);
          break;
        }
        addTally(this.tally, result.tally);
        this.exhaustiveAt = result.exhaustiveAt;
        for (const sighting of result.sightings)
          if (!sightings.has(sighting.key)) sightings.set(sighting.key, sighting);
        if (keepGoing && result.abandoned && !this.notes.includes(RUNS_LEFT_OUT)) this.notes.push(RUNS_LEFT_OUT);
        if (!keepGoing && (sightings.size > 0 || result.abandoned)) break;
      }
    } finally {
      unneeded.abort();
      await Promise.allSettled(underway);
    }
    return [...sightings.values()].slice(0, MAX_SIGHTINGS);
  }

  private async report({ run }: Sighting): Promise<void> {
    const block = { brief: this.brief, from: run - (run % BLOCK_RUNS), to: run + 1 };
    const result = await orDoubt(this.pool.run("shrink", this.file, block));
    if ("doubt" in result) return void this.doubts.push(result.doubt);
    const { finding } = result;
    const keyOf = ({ failure, plan }: typeof finding): string => `${failure.signature} ${familiesOf(plan).join()}`;
    if (this.failures.some((known) => keyOf(known) === keyOf(finding))) return;
    let saved: string | undefined;
    try {
      saved = save(this.options.corpus, this.facts.name, this.file, finding);
    } catch (error) {
      this.notes.push(
        `The counterexample could not be saved in ${this.options.corpus} (${reasonOf(error)}). Name another folder with --corpus.`,
      );
    }
    this.failures.push({ ...finding, foundAtRun: run + 1, saved });
  }
}

export function fuzz(options: FuzzOptions): Promise<SuiteResult> {
  return runSuite("fuzz", options, async (pool, finished) => {
    const inspect = (file: string): Promise<SpecFacts> => pool.run("inspect", file, {});
    const files = await discover(options.targets, async (file) => (await inspect(file)).name);
    // All is loaded and read first, so that a mistake in the last spec shows before the first has run for minutes.
    const specs = [];
    for (const file of files) {
      const facts = await inspect(file);
      specs.push({ file, facts, saved: savedFor(options.corpus, facts.name, file) });
    }
    const end = Date.now() + options.timeMs;
    for (const [index, { file, facts, saved }] of specs.entries()) {
      const deadline = Date.now() + (end - Date.now()) / (specs.length - index);
      finished(await new Campaign(pool, file, facts, options).run(saved, deadline));
      if (pool.interrupted) break;
    }
    return options.seed;
  });
}
