/** The plans that the unmutated code has passed, and which mutants each of them reaches. */
import path from "node:path";
import { serialize } from "node:v8";
import { savedFor } from "../campaign/corpus";
import type { FuzzOptions } from "../campaign/fuzz";
import { BLOCK_RUNS } from "../campaign/schedule";
import { FAMILIES, familiesOf, keepFamilies } from "../faults";
import { osNamed } from "../sim/os";
import type { Plan } from "../types/plan";
import type { TestResult } from "../types/result";
import type { MutantPool } from "./pool";
import type { Campaign, Test } from "./test-queue";

type Drawn = Omit<Test, "mutants" | "share">;

export interface Plans {
  /** Each batch is of one spec. */
  batches: Drawn[][];
  files: Set<string>;
  /** The specs, and their stand-ins for programs. */
  specs: Set<string>;
}

function savedPlans(campaign: Campaign, { corpus, fs, os, families }: FuzzOptions): Drawn[] {
  return savedFor(corpus, campaign.name, campaign.file)
    .filter(({ plan }) => isWanted(plan, { fs, families }) && (os?.includes(osNamed(plan.os).name) ?? true))
    .map(({ file, plan }) => ({
      campaign,
      by: path.relative(process.cwd(), file),
      plan: serialize(keepFamilies(plan, campaign.config.families)),
    }));
}

const isWanted = (plan: Plan, { fs, families }: Pick<FuzzOptions, "fs" | "families">): boolean =>
  familiesOf(plan).every((family) => families.includes(family)) &&
  (plan.fs === fs || !familiesOf(plan).includes("powerLoss"));

/** Draws again the plans of the campaigns that have passed. That also shows every file that any process loads. */
export async function drawPlans(pool: MutantPool, passed: readonly TestResult[], options: FuzzOptions): Promise<Plans> {
  const { seed, fs, os } = options;
  const campaigns = passed.map(({ name, file, runs, fired }): Campaign => {
    const config = { seed, fs, ...(os && { os }), families: FAMILIES.filter((family) => family in fired) };
    return { name, file, runs, config, knownCalls: new Set(), share: 0 };
  });
  const [files, specs] = [new Set<string>(), new Set(passed.map(({ file }) => file))];
  const blocks = campaigns.flatMap((campaign) =>
    Array.from({ length: Math.ceil(campaign.runs / BLOCK_RUNS) }, (_, block) => ({
      campaign,
      from: block * BLOCK_RUNS,
    })),
  );
  const drawn = await pool.map(blocks, async ({ campaign, from }) => {
    const { file, config, runs } = campaign;
    const block = await pool.run("draw", file, { config, from, to: Math.min(from + BLOCK_RUNS, runs) });
    for (const loaded of block.files) files.add(loaded);
    for (const standIn of block.standIns) specs.add(standIn);
    return block.plans.map((plan, index): Drawn => ({ campaign, by: from + index + 1, plan }));
  });
  const saved = campaigns.map((campaign) => savedPlans(campaign, options)).filter((batch) => batch.length > 0);
  return { batches: [...saved, ...drawn], files, specs };
}

/** Saved counterexamples first, and then the specs' runs in turns. A plan that does not pass is no test. */
export async function measureReach(pool: MutantPool, batches: readonly Drawn[][]): Promise<Test[]> {
  const tests = await pool.map(batches, async (batch) => {
    const { campaign } = batch[0]!;
    const { reaches, knownCalls } = await pool.run("reach", campaign.file, { plans: batch.map(({ plan }) => plan) });
    for (const call of knownCalls) campaign.knownCalls.add(call);
    campaign.share = Math.max(campaign.share, ...reaches.map((reach) => reach?.share ?? 0));
    return batch.flatMap((drawn, index) => (reaches[index] ? [{ ...drawn, ...reaches[index] }] : []));
  });
  const rank = ({ by }: Test): number => (typeof by === "number" ? by : 0);
  return tests.flat().sort((a, b) => rank(a) - rank(b));
}
