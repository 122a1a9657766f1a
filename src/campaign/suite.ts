/** What `fuzz` and `replay` share: a pool of workers, the patch, Ctrl-C, and the frame of the result. */
import type { Patch } from "../loader";
import type { Family } from "../types/plan";
import type { Doubt } from "../types/outcome";
import type { Reported, SuiteResult, TestResult } from "../types/result";
import { Pool } from "./pool";
import { showHash } from "./tally";
import type { Tally } from "./tally";

export interface SuiteOptions {
  workers: number;
  /** The path of a unified diff. */
  patch?: string | undefined;
  /** Aborting it ends the work soon, with what has been found. */
  signal?: AbortSignal;
  /** Hears of each test as it ends. */
  onTest?: (test: TestResult) => void;
}

export async function runSuite(
  suite: SuiteResult["suite"],
  options: SuiteOptions,
  work: (pool: Pool, finished: (test: TestResult) => void) => Promise<number>,
): Promise<SuiteResult> {
  const startedAt = new Date();
  const pool = new Pool(options.workers, await patchIn(options.patch));
  if (options.signal?.aborted) pool.interrupt();
  options.signal?.addEventListener("abort", () => pool.interrupt());
  const tests: TestResult[] = [];
  try {
    const seed = await work(pool, (test) => {
      tests.push(test);
      options.onTest?.(test);
    });
    return {
      suite,
      seed,
      startedAt,
      completedAt: new Date(),
      interrupted: pool.interrupted,
      patch: options.patch,
      tests,
    };
  } finally {
    await pool.close();
  }
}

/** The loader is large, and the main thread needs it for nothing else. */
async function patchIn(file: string | undefined): Promise<Patch | undefined> {
  return file === undefined ? undefined : (await import("../loader/patch.js")).readPatch(file, process.cwd());
}

interface Verdict {
  name: string;
  file: string;
  began: number;
  families: readonly Family[];
  failures: Reported[];
  doubts: Doubt[];
  notes: string[];
}

/** A failure outweighs every doubt. */
export function testResult({ began, families, doubts, ...verdict }: Verdict, tally: Tally): TestResult {
  const failed = verdict.failures.length > 0;
  return {
    ...verdict,
    status: failed ? "fail" : doubts.length > 0 ? "inconclusive" : "pass",
    doubts: failed ? [] : doubts,
    durationMs: Math.round(performance.now() - began),
    runs: tally.runs,
    commands: tally.commands,
    fired: Object.fromEntries(families.map((family) => [family, tally.fired[family] ?? 0])),
    traceHash: showHash(tally.hash),
  };
}
