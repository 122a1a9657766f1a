/** Writes a result's reports. None that fails stops another, or changes the verdict. */
import { spawnSync } from "node:child_process";
import path from "node:path";
import { reasonOf, writeWhole } from "../campaign/files";
import { METRICS_FILE, appendMetrics, readMetrics } from "../campaign/metrics";
import { formatHtml } from "../report/html";
import { formatJunit } from "../report/junit";
import { metricsOf } from "../report/metrics";
import type { Metrics } from "../types/metrics";
import type { SuiteResult } from "../types/result";

const MAX_GIT_MS = 5000;

export interface Written {
  /** The HTML report, if it was written. */
  page: string | undefined;
  /** Each cause of failure, with the files that it struck. */
  problems: Map<string, string[]>;
}

function currentCommit(): string | null {
  const { status, stdout } = spawnSync("git", ["rev-parse", "HEAD"], { encoding: "utf8", timeout: MAX_GIT_MS });
  return (status === 0 ? stdout.trim() : (process.env.GITHUB_SHA ?? process.env.CI_COMMIT_SHA)) || null;
}

export function writeReports(folder: string, result: SuiteResult, json: string): Written {
  const problems: Written["problems"] = new Map();
  function attempt(name: string, work: (file: string) => void): string | undefined {
    const file = path.join(folder, name);
    try {
      work(file);
      return file;
    } catch (error) {
      problems.set(reasonOf(error), [...new Set(problems.get(reasonOf(error))).add(name)]);
      return undefined;
    }
  }
  const { suite, shard } = result;
  const stem = shard ? `shard-${shard.index}-of-${shard.count}` : suite;
  attempt(`${stem}.json`, (file) => writeWhole(file, json));
  const junit = formatJunit(result);
  attempt(`${stem}.junit.xml`, (file) => writeWhole(file, junit));

  const history: Metrics[] = [];
  let unreadable = 0;
  // A shard is only a part of a campaign: the merge logs the whole.
  if (suite === "fuzz" && !shard) {
    const metrics = metricsOf(result, currentCommit());
    attempt(METRICS_FILE, () =>
      readMetrics(folder, () => (unreadable += 1)).forEach((earlier) => history.push(earlier)),
    );
    attempt(METRICS_FILE, () => appendMetrics(folder, metrics));
    history.push(metrics);
  }
  const html = formatHtml(result, history, unreadable);
  return { page: attempt(`${stem}.html`, (file) => writeWhole(file, html)), problems };
}
