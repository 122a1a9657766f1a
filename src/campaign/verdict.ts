/** From the evidence about one spec to its verdict. One machine, a queue and merged shards all come through here. */
import type { Doubt } from "../types/outcome";
import type { Family } from "../types/plan";
import type { Finding, Reported, TestResult } from "../types/result";
import { doubtsAbout } from "./comfort";
import { coverageOf, recoveriesOf } from "./coverage";
import { FailureFiles } from "./failure-files";
import type { Sighting, SpecFacts } from "./jobs";
import { CUT_OFF } from "./pool";
import type { BlockOutcome } from "./schedule";
import type { Shrunk } from "./shrinking";
import { testResult } from "./suite";
import { addTally, emptyTally } from "./tally";
import type { Tally } from "./tally";

/** With `--keep-going`, failures that look different are shrunk up to this number. */
const MAX_SIGHTINGS = 24;
const FAILURES_LEFT_OUT = `More than ${MAX_SIGHTINGS} runs failed in different ways. Only the first ${MAX_SIGHTINGS} were looked into.`;
const RUNS_LEFT_OUT = "Some runs were left out, because so many before them used up a limit.";

export interface Remarks {
  failures: Reported[];
  doubts: Doubt[];
  notes: string[];
}

export interface Evidence {
  file: string;
  facts: SpecFacts;
  /** Those that are injected. */
  families: readonly Family[];
  /** What came of the saved counterexamples. */
  replayed(): Promise<Remarks>;
  blocks(): AsyncIterable<BlockOutcome> | Iterable<BlockOutcome>;
  shrunk(sighting: Sighting, onTrimmed: (finding: Finding) => void): Promise<Shrunk>;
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
async function countBlocks(
  evidence: Evidence,
  options: VerdictOptions,
  remarks: Remarks,
  files: FailureFiles,
): Promise<Count> {
  const { keepGoing } = options;
  const { failures, doubts, notes } = remarks;
  const tally = emptyTally();
  const sightings = new Map<string, Sighting>();
  let exhaustiveAt: number | undefined;
  let listedRuns = 0;
  const keep = (sighting: Sighting): void => {
    if (sightings.size < MAX_SIGHTINGS) {
      sightings.set(sighting.key, sighting);
      files.save(sighting.run, sighting.finding);
    } else if (!notes.includes(FAILURES_LEFT_OUT)) notes.push(FAILURES_LEFT_OUT);
  };
  for await (const block of failures.length === 0 || keepGoing ? evidence.blocks() : []) {
    for (const sighting of block.sightings ?? []) if (!sightings.has(sighting.key)) keep(sighting);
    if ("doubt" in block) {
      doubts.push(block.doubt);
      // An interrupt cuts a slow block off, while a later one may hold a failure.
      if (evidence.interrupted() && (keepGoing || sightings.size === 0)) continue;
      break;
    }
    addTally(tally, block.tally);
    exhaustiveAt = block.exhaustiveAt;
    listedRuns += Math.max(0, Math.min(block.tally.runs, (exhaustiveAt ?? 0) - block.from));
    options.onCount?.(tally, sightings.size);
    if (keepGoing && block.abandoned && !notes.includes(RUNS_LEFT_OUT)) notes.push(RUNS_LEFT_OUT);
    if (!keepGoing && (sightings.size > 0 || block.abandoned)) break;
  }
  return { tally, sightings: [...sightings.values()], exhaustiveAt, listedRuns };
}

const keyOf = ({ failure, promises }: Finding): string => `${failure.signature} ${Object.keys(promises).join()}`;

function tellUnshrunk(run: number, { story }: Finding, reason: string): string {
  const problem = `The failure of run ${run + 1} is not fully shrunk (${reason}).`;
  return `${problem}${story ? "" : " A replay shows its steps."} To shrink it, delete its counterexample and fuzz with the same --seed.`;
}

async function shrinkEach(
  evidence: Evidence,
  sightings: readonly Sighting[],
  { failures, doubts, notes }: Remarks,
  files: FailureFiles,
): Promise<void> {
  for (const sighting of sightings) {
    const { run } = sighting;
    const result = await evidence.shrunk(sighting, (trimmed) => files.save(run, trimmed));
    if ("doubt" in result) doubts.push(result.doubt);
    if ("doubt" in result || failures.some((known) => keyOf(known) === keyOf(result.finding))) files.discard(run);
    else {
      failures.push({ ...result.finding, foundAtRun: run + 1, saved: files.save(run, result.finding) });
      if (result.stoppedBy) notes.push(tellUnshrunk(run, result.finding, result.stoppedBy));
    }
  }
  if (files.problem) notes.push(files.problem);
}

export async function concludeSpec(evidence: Evidence, options: VerdictOptions): Promise<TestResult> {
  const began = performance.now();
  const { file, facts, families } = evidence;
  const replayed = await evidence.replayed();
  const remarks = { failures: [...replayed.failures], doubts: [...replayed.doubts], notes: [...replayed.notes] };
  const { failures, doubts, notes } = remarks;
  const files = new FailureFiles(options.corpus, facts.name, file);
  const { tally, sightings, exhaustiveAt, listedRuns } = await countBlocks(evidence, options, remarks, files);
  await shrinkEach(evidence, sightings, remarks, files);
  if (evidence.interrupted()) doubts.splice(0, doubts.length, CUT_OFF);
  else if (doubts.length === 0 || tally.runs > 0) doubts.push(...doubtsAbout(facts, families, tally));
  // The first listed run has no fault, and clock faults are never listed.
  const exhaustive = exhaustiveAt === undefined || exhaustiveAt <= 1 ? undefined : listedRuns >= exhaustiveAt;
  if (exhaustive === false && failures.length === 0)
    notes.push(`Only some crash points and error sites were tried: --runs ${exhaustiveAt} puts one fault at each.`);
  return {
    ...testResult({ name: facts.name, file, began, families, ...remarks }, tally),
    exhaustive,
    coverage: coverageOf(facts.commands, tally),
    recoveries: recoveriesOf(tally),
  };
}
