/** What a shard hands to `powercut merge`: its evidence, from which the verdicts are drawn again. */
import type { Family } from "../types/plan";
import type { SealedShard, Shard, SuiteResult } from "../types/result";
import { engineDigest } from "./fingerprint";
import type { Explored, SpecFacts } from "./jobs";
import type { PatchUse } from "./patch-use";
import { pack } from "./portable";
import type { BlockOutcome } from "./schedule";
import type { Shrunk } from "./shrinking";
import { addTally } from "./tally";
import type { Evidence, Remarks } from "./verdict";

export interface SpecRecord {
  file: string;
  facts: SpecFacts;
  families: readonly Family[];
  /** Absent if the shard was interrupted before it came to this spec. */
  replayed?: Remarks;
  blocks: BlockOutcome[];
  /** By the number of the failing run. */
  shrunk: Map<number, Shrunk>;
  /** The digests of files that only runs loaded. */
  late: Map<string, string>;
  interrupted: boolean;
  durationMs: number;
}

export interface ShardRecord extends Pick<SuiteResult, "startedAt" | "completedAt" | "patch" | "patched" | "mode"> {
  shard: Shard;
  /** By flag: those that every shard of a campaign must be given alike. */
  flags: { seed: number; runs: number | string; faults: string; fs: string; os: string; "keep-going": boolean };
  patchUse: PatchUse | undefined;
  specs: SpecRecord[];
}

interface ShardOptions {
  seed: number;
  runs: number;
  sweep?: boolean;
  timeMs: number;
  families: readonly Family[];
  fs: string;
  os?: readonly string[] | undefined;
  keepGoing: boolean;
}

export class ShardRecorder {
  private specs: SpecRecord[] = [];
  private patchUse: PatchUse | undefined;

  constructor(
    private readonly shard: Shard,
    private readonly options: ShardOptions,
  ) {}

  readonly notePatchUse = (use: PatchUse): void => void (this.patchUse = use);

  expect(specs: readonly { file: string; facts: SpecFacts }[]): void {
    const untouched = { families: [], interrupted: true, durationMs: 0 };
    this.specs = specs.map(({ file, facts }) => ({
      file,
      facts,
      ...untouched,
      blocks: [],
      shrunk: new Map(),
      late: new Map(),
    }));
  }

  /** The same evidence, which is noted as it is drawn on. */
  record(evidence: Evidence): Evidence {
    const record = this.specs.find(({ file }) => file === evidence.file) as SpecRecord;
    record.families = evidence.families;
    return {
      ...evidence,
      replayed: async () => (record.replayed = await evidence.replayed()),
      blocks: () => this.noteBlocks(evidence, record),
      shrunk: async (unshrunk, onTrimmed) => {
        const shrunk = await evidence.shrunk(unshrunk, onTrimmed);
        record.shrunk.set(unshrunk.run, shrunk);
        return shrunk;
      },
      interrupted: () => (record.interrupted = evidence.interrupted()),
    };
  }

  seal({ tests, startedAt, completedAt, patch, patched, mode }: SuiteResult): SealedShard {
    const { shard, specs, patchUse } = this;
    const { seed, families, fs, keepGoing, sweep } = this.options;
    const runs = sweep && this.options.runs < Infinity ? "left out" : this.options.runs;
    for (const [index, { durationMs }] of tests.entries()) (specs[index] as SpecRecord).durationMs = durationMs;
    const os = this.options.os?.join() ?? "left out";
    const flags = { seed, runs, faults: families.toSorted().join() || "none", fs, os, "keep-going": keepGoing };
    const record: ShardRecord = { shard, flags, specs, patchUse, startedAt, completedAt, patch, patched, mode };
    return { ...shard, engine: engineDigest(), evidence: pack(record) };
  }

  /**
   * A merged count stops at the first failure of any shard, so blocks are kept apart. Where it goes on, or need not be exact,
   * a block without news joins the one before, and a night's evidence stays small.
   */
  private async *noteBlocks(evidence: Evidence, record: SpecRecord): AsyncGenerator<BlockOutcome> {
    const joins = this.options.keepGoing || this.options.timeMs !== Infinity;
    const known = new Set<string>();
    let last: (Explored & { from: number }) | undefined;
    for await (const block of evidence.blocks()) {
      if ("inconclusive" in block) {
        // An empty share makes only this shard inconclusive.
        if (block.from < Infinity) record.blocks.push(block);
      } else {
        for (const [file, digest] of block.sources.late) record.late.set(file, digest);
        const before = known.size;
        for (const { key } of block.unshrunkFailures) known.add(`failure ${key}`);
        if (block.abandoned) known.add("abandoned");
        if (block.tally.inconclusive) known.add("inconclusive");
        // Of the blocks that list crash points, the merge must see whether each is whole.
        if (joins && last && last.from >= (last.exhaustiveAt ?? 0) && known.size === before)
          addTally(last.tally, block.tally);
        else record.blocks.push((last = structuredClone(block)));
      }
      yield block;
    }
  }
}
