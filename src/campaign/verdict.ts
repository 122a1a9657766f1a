/** From the evidence about one spec to its verdict. One machine, a queue and merged shards all come through here. */
import type { Doubt } from "../types/outcome";
import { familiesOf } from "../types/plan";
import type { Family } from "../types/plan";
import type { Finding, Reported, TestResult } from "../types/result";
import { doubtsAbout } from "./comfort";
import { save } from "./corpus";
import { coverageOf, recoveriesOf } from "./coverage";
import { reasonOf } from "./files";
import type { Jobs, Sighting, SpecFacts } from "./jobs";
import { CUT_OFF } from "./pool";
import type { BlockOutcome } from "./schedule";
import { testResult } from "./suite";
import { addTally, emptyTally } from "./tally";
import type { Tally } from "./tally";

/** With `--keep-going`, failures that look different are shrunk up to this number. */
const MAX_SIGHTINGS = 24;
const RUNS_LEFT_OUT = "Some runs were left out, because so many before them used up a limit.";

export interface Remarks {
  failures: Reported[];
  doubts: Doubt[];
  notes: string[];
}

export type Shrunk = Jobs["shrink"][1];

export interface Evidence {
  file: string;
  facts: SpecFacts;
  /** Those that are injected. */
  families: readonly Family[];
  /** What came of the saved counterexamples. */
  replayed(): Promise<Remarks>;
  blocks(): AsyncIterable<BlockOutcome> | Iterable<BlockOutcome>;
  shrunk(run: number): Promise<Shrunk>;
  interrupted(): boolean;
}

export interface VerdictOptions {
  /** Where counterexamples are saved, if they are. */
  corpus: string | undefined;
  keepGoing: boolean;
  /** Hears the sum so far after each block, with the number of different failures seen. */
  onCount?: (tally: Tally, failures: number) => void;
}

interface Count {
  tally: Tally;
  sightings: Sighting[];
  exhaustiveAt: number | undefined;
  /** Of the runs below that number, those that were made. `--time` can leave holes among them. */
  listedRuns: number;
}

/** Blocks run side by side but are counted in order, up to the first that fails. */
async function countBlocks(evidence: Evidence, options: VerdictOptions, remarks: Remarks): Promise<Count> {
  const { keepGoing } = options;
  const { failures, doubts, notes } = remarks;
  const tally = emptyTally();
  const sightings = new Map<string, Sighting>();
  let exhaustiveAt: number | undefined;
  let listedRuns = 0;
  for await (const block of failures.length === 0 || keepGoing ? evidence.blocks() : []) {
    if ("doubt" in block) {
      doubts.push(block.doubt);
      break;
    }
    addTally(tally, block.tally);
    exhaustiveAt = block.exhaustiveAt;
    listedRuns += Math.max(0, Math.min(block.tally.runs, (exhaustiveAt ?? 0) - block.from));
    for (const sighting of block.sightings) if (!sightings.has(sighting.key)) sightings.set(sighting.key, sighting);
    options.onCount?.(tally, sightings.size);
    if (keepGoing && block.abandoned && !notes.includes(RUNS_LEFT_OUT)) notes.push(RUNS_LEFT_OUT);
    if (!keepGoing && (sightings.size > 0 || block.abandoned)) break;
  }
  return { tally, sightings: [...sightings.values()].slice(0, MAX_SIGHTINGS), exhaustiveAt, listedRuns };
}

const keyOf = ({ failure, plan }: Finding): string => `${failure.signature} ${familiesOf(plan).join()}`;

function trySaving({ facts, file }: Evidence, corpus: string, finding: Finding, notes: string[]): string | undefined {
  try {
    return save(corpus, facts.name, file, finding);
  } catch (error) {
    const problem = `The counterexample could not be saved in ${corpus} (${reasonOf(error)}).`;
    notes.push(`${problem} Name another folder with --corpus.`);
    return undefined;
  }
}

export async function concludeSpec(evidence: Evidence, options: VerdictOptions): Promise<TestResult> {
  const began = performance.now();
  const { file, facts, families } = evidence;
  const replayed = await evidence.replayed();
  const remarks = { failures: [...replayed.failures], doubts: [...replayed.doubts], notes: [...replayed.notes] };
  const { failures, doubts, notes } = remarks;
  const { tally, sightings, exhaustiveAt, listedRuns } = await countBlocks(evidence, options, remarks);
  for (const { run } of sightings) {
    const result = await evidence.shrunk(run);
    if ("doubt" in result) doubts.push(result.doubt);
    else if (!failures.some((known) => keyOf(known) === keyOf(result.finding))) {
      const saved = options.corpus && trySaving(evidence, options.corpus, result.finding, notes);
      failures.push({ ...result.finding, foundAtRun: run + 1, saved });
    }
  }
  if (evidence.interrupted()) doubts.splice(0, doubts.length, CUT_OFF);
  else if (doubts.length === 0 || tally.runs > 0) doubts.push(...doubtsAbout(facts, families, tally));
  const exhaustive = exhaustiveAt === undefined || families.length === 0 ? undefined : listedRuns >= exhaustiveAt;
  if (exhaustive === false && failures.length === 0)
    notes.push(`Crash points and error sites were sampled: --runs ${exhaustiveAt} tries every one.`);
  return {
    ...testResult({ name: facts.name, file, began, families, ...remarks }, tally),
    exhaustive,
    coverage: coverageOf(facts.commands, tally),
    recoveries: recoveriesOf(tally),
  };
}
