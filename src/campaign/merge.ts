/** `powercut merge`: the result that one machine would have come to, from the evidence of all shards. It runs no spec. */
import { ensure } from "../types/errors";
import type { SuiteResult, TestResult } from "../types/result";
import { judgePatchUse } from "./patch-use";
import type { SpecRecord } from "./shard";
import type { readShards } from "./shard-files";
import type { SuiteOptions } from "./suite";
import { concludeSpec } from "./verdict";
import type { Evidence } from "./verdict";

export interface MergeOptions extends Pick<SuiteOptions, "onTest"> {
  shards: ReturnType<typeof readShards>;
  /** Where the counterexamples are saved. */
  corpus: string;
}

function evidenceOf(first: SpecRecord, records: readonly SpecRecord[]): Evidence {
  return {
    file: first.file,
    facts: first.facts,
    families: records.find(({ replayed }) => replayed)?.families ?? [],
    replayed: async () => first.replayed ?? { failures: [], inconclusiveReasons: [], notes: [] },
    blocks: () => records.flatMap(({ blocks }) => blocks).sort((a, b) => a.from - b.from),
    shrunk: async ({ run }) => {
      const shrunk = records.find((record) => record.shrunk.has(run))?.shrunk.get(run);
      ensure(shrunk, "a failure that is first among all shards is first in its own, and was shrunk there");
      return shrunk;
    },
    interrupted: () => records.some(({ interrupted }) => interrupted),
  };
}

export async function merge({ shards, corpus, onTest }: MergeOptions): Promise<SuiteResult> {
  const [{ specs, flags, patch, patched, patchUse, mode }] = shards;
  const tests: TestResult[] = [];
  for (const [index, first] of specs.entries()) {
    const records = shards.map((shard) => shard.specs[index] as SpecRecord);
    const test = await concludeSpec(evidenceOf(first, records), { corpus, keepGoing: flags["keep-going"] });
    test.durationMs = Math.max(...records.map(({ durationMs }) => durationMs));
    tests.push(test);
    onTest?.(test);
  }
  const result: SuiteResult = {
    suite: "fuzz",
    seed: flags.seed,
    startedAt: new Date(Math.min(...shards.map(({ startedAt }) => startedAt.getTime()))),
    completedAt: new Date(Math.max(...shards.map(({ completedAt }) => completedAt.getTime()))),
    interrupted: shards.some((shard) => shard.specs.some(({ interrupted }) => interrupted)),
    patch,
    patched,
    mode,
    tests,
  };
  if (!patchUse) return result;
  const unloaded = patchUse.unloaded.filter((file) => shards.every((shard) => shard.patchUse?.unloaded.includes(file)));
  return { ...result, notes: judgePatchUse({ ...patchUse, unloaded }, result) };
}
