/** Has a worker shrink a failure. Whatever stops the worker, the failure is not lost. */
import { ENDLESS_WORK } from "../oracle/failures";
import type { CampaignConfig } from "../search/planner";
import { BeyondLimits, UsageError } from "../types/errors";
import type { InconclusiveReason } from "../types/outcome";
import type { Finding } from "../types/result";
import type { UnshrunkFailure } from "./jobs";
import { CUT_OFF } from "./pool";
import type { Pool } from "./pool";
import { BLOCK_RUNS } from "./schedule";

/** `stoppedBy` is why the shrinking did not come to its end. It is inconclusive if the run did not fail a second time. */
export type Shrunk = { finding: Finding; stoppedBy?: string | undefined } | { inconclusive: InconclusiveReason };

function reasonFor(error: unknown): string {
  if (error instanceof BeyondLimits || error instanceof UsageError) return error.problem;
  return `a bug in powercut, which you should report: ${(error as Error).message.split("\n", 1).join()}`;
}

/** `onTrimmed` hears of a shorter form of the failure, with its story, before the slow part begins. */
export async function shrinkFailure(
  pool: Pool,
  { file, config }: { file: string; config: CampaignConfig },
  { run, finding, trimmed }: UnshrunkFailure,
  onTrimmed: (finding: Finding) => void,
): Promise<Shrunk> {
  const { signature } = finding.failure;
  let best = finding;
  try {
    // Each run of an endless loop uses up a whole limit, so none is made only as a precaution.
    const told = signature === ENDLESS_WORK ? undefined : await pool.run("retell", file, { plan: trimmed });
    if (told?.failure.signature === signature) onTrimmed((best = told));
    const shrunk = await pool.run("shrink", file, {
      config,
      from: run - (run % BLOCK_RUNS),
      to: run + 1,
      failing: finding.plan,
    });
    if (shrunk && ("inconclusive" in shrunk || !pool.interrupted)) return shrunk;
    return { finding: shrunk?.finding ?? best, stoppedBy: CUT_OFF.problem };
  } catch (error) {
    return { finding: best, stoppedBy: reasonFor(error) };
  }
}
