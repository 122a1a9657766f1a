/** How a spec's runs are cut into blocks, and how this machine's threads work through them. */
import { BLOCK_RUNS } from "../search/planner";
import type { CampaignConfig } from "../search/planner";
import type { InconclusiveReason } from "../types/outcome";
import type { Shard } from "../types/result";
import type { Block, Explored, Jobs, UnshrunkFailure, SpecFacts } from "./jobs";
import { orInconclusive } from "./pool";
import type { Pool } from "./pool";
import type { RunCount } from "./tally";
import { countOf } from "./tally";

export { BLOCK_RUNS };

/** Outcomes are counted in order, so a slow block holds later ones back. Each worker may get this many blocks ahead of it. */
const BLOCKS_AHEAD = 6;

/** The new runs of one spec. */
export interface Assignment {
  file: string;
  facts: SpecFacts;
  config: CampaignConfig;
  runs: number;
  shard: Shard | undefined;
  keepGoing: boolean;
  /** A real time, as from `Date.now()`. */
  deadline: number;
  /** Hears of the runs and faults that have been added, while blocks are still under way. */
  onAdvance?: ((more: RunCount) => void) | undefined;
}

/** A block that did not come to its end, and the failures that it had seen by then. */
export interface Unfinished {
  inconclusive: InconclusiveReason;
  unshrunkFailures?: UnshrunkFailure[];
}

export type BlockOutcome = { from: number } & (Explored | Unfinished);

/** Gives the outcomes in the order of their blocks. Leaving the loop cancels the rest. */
export type Dispatch = (pool: Pool, assignment: Assignment) => AsyncIterable<BlockOutcome>;

const WHOLE: Shard = { index: 1, count: 1 };

/** Shards take blocks in turn, so that they need not know how many runs `--time` will allow. */
export function* blocksOf({ config, runs, shard = WHOLE }: Assignment): Generator<Block, void> {
  for (let from = (shard.index - 1) * BLOCK_RUNS; from < runs; from += shard.count * BLOCK_RUNS)
    yield { config, from, to: Math.min(from + BLOCK_RUNS, runs) };
}

/** How many of `runs` fall to the shard. */
export function shareOf(runs: number, { index, count }: Shard = WHOLE): number {
  if (runs === Infinity) return runs;
  const round = count * BLOCK_RUNS;
  const rest = (runs % round) - (index - 1) * BLOCK_RUNS;
  return Math.floor(runs / round) * BLOCK_RUNS + Math.min(BLOCK_RUNS, Math.max(0, rest));
}

export async function exploreBlock(
  pool: Pool,
  file: string,
  block: Jobs["explore"][0],
  { signal, onAdvance }: { signal?: AbortSignal } & Pick<Assignment, "onAdvance"> = {},
): Promise<Explored | Unfinished> {
  const unshrunkFailures: UnshrunkFailure[] = [];
  let told: RunCount = { runs: 0, faults: 0 };
  const onCount = (count: RunCount): void => {
    onAdvance?.({ runs: count.runs - told.runs, faults: count.faults - told.faults });
    told = count;
  };
  const result = await orInconclusive(
    pool.run("explore", file, block, { signal, onCount, onFailure: (each) => unshrunkFailures.push(each) }),
  );
  if ("inconclusive" in result) return { ...result, unshrunkFailures };
  onCount(countOf(result.tally));
  return result;
}

export async function* onThreads(pool: Pool, assignment: Assignment): AsyncGenerator<BlockOutcome> {
  const { file, keepGoing, deadline, onAdvance } = assignment;
  const unneeded = new AbortController();
  const underway: Promise<BlockOutcome>[] = [];
  try {
    for (const block of blocksOf(assignment)) {
      if (Date.now() >= deadline || pool.interrupted) break;
      const result = exploreBlock(
        pool,
        file,
        { ...block, keepGoing, deadline },
        { signal: unneeded.signal, onAdvance },
      );
      const job = result.then((outcome) => ({ from: block.from, ...outcome }));
      job.catch(() => undefined);
      underway.push(job);
      if (underway.length > BLOCKS_AHEAD * (pool.size - 1)) yield await (underway.shift() as Promise<BlockOutcome>);
    }
    for (let job = underway.shift(); job; job = underway.shift()) yield await job;
  } finally {
    unneeded.abort();
    await Promise.allSettled(underway);
  }
}
