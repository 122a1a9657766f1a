/** `powercut replay`: saved counterexamples, each against its own spec. */
import path from "node:path";
import { UsageError } from "../types/errors";
import { familiesOf } from "../types/plan";
import type { SuiteResult, TestResult } from "../types/result";
import { readSaved, savedIn } from "./corpus";
import type { Saved } from "./corpus";
import { statOf } from "./files";
import { orDoubt } from "./pool";
import type { Pool } from "./pool";
import { runSuite, testResult } from "./suite";
import type { SuiteOptions } from "./suite";
import { emptyTally } from "./tally";

export interface ReplayOptions extends SuiteOptions {
  /** Files and folders. */
  targets: readonly string[];
}

function collect(target: string): Saved[] {
  const full = path.resolve(target);
  const status = statOf(full);
  if (!status)
    throw new UsageError(
      "there is no such file or folder",
      "Name a counterexample that powercut fuzz saved, or a folder of them.",
      full,
    );
  return status.isDirectory() ? savedIn(full) : [readSaved(full)];
}

/** Starts them all, and gives each one's result in order. */
export async function* replayEach(pool: Pool, entries: readonly Saved[]): AsyncGenerator<TestResult> {
  const underway: Promise<TestResult>[] = [];
  try {
    for (const saved of entries) {
      const job = replayOne(pool, saved);
      job.catch(() => undefined);
      underway.push(job);
      if (underway.length >= pool.size) yield await (underway.shift() as Promise<TestResult>);
    }
    for (let job = underway.shift(); job; job = underway.shift()) yield await job;
  } finally {
    await Promise.allSettled(underway);
  }
}

async function replayOne(pool: Pool, { name, file, specFile, plan }: Saved): Promise<TestResult> {
  const began = performance.now();
  const result = await orDoubt(pool.run("replay", specFile, { plan }));
  const { tally, finding, notes } = "tally" in result ? result : { tally: emptyTally(), finding: undefined, notes: [] };
  const failures = finding ? [{ ...finding, foundAtRun: 0, saved: file }] : [];
  return testResult(
    { name, file, began, families: familiesOf(plan), failures, doubts: result.doubt ? [result.doubt] : [], notes },
    tally,
  );
}

export function replay(options: ReplayOptions): Promise<SuiteResult> {
  const entries = options.targets.flatMap(collect);
  const [first] = entries;
  if (!first)
    throw new UsageError(
      `no counterexample is in ${options.targets.join(", ")}`,
      "They are saved when powercut fuzz finds a bug.",
    );
  for (const { specFile, file } of entries) {
    if (!statOf(specFile)?.isFile())
      throw new UsageError(
        `its spec, ${specFile}, is gone`,
        'Set "spec" in the file to the path of the spec, relative to the file.',
        file,
      );
  }
  return runSuite("replay", options, async (pool, finished) => {
    for await (const test of replayEach(pool, entries)) {
      finished(test);
      if (pool.interrupted) break;
    }
    return first.plan.seed;
  });
}
