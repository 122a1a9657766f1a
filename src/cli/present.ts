/** Runs a campaign or a replay, prints it as it goes, and writes its reports. */
import path from "node:path";
import chalk from "chalk";
import type { SuiteOptions } from "../campaign/suite";
import { formatJson } from "../report/json";
import { ProgressDisplay, isLive } from "../report/progress";
import { PLAIN } from "../report/story";
import { tellSummary, tellTest } from "../report/terminal";
import { printable, shortPath } from "../report/text";
import type { SuiteResult, TestResult } from "../types/result";
import { EXIT } from "./command";
import { interruption } from "./signals";

export interface Presentation {
  suite: SuiteResult["suite"];
  json: boolean | undefined;
  patch: string | undefined;
  /** The folder for reports, if any are wanted. */
  reports: string | undefined;
}

type Live = Pick<SuiteOptions, "signal" | "onTest" | "onProgress">;

function exitCodeOf({ tests, interrupted }: SuiteResult): number {
  if (tests.some((test) => test.status === "fail")) return EXIT.bug;
  if (interrupted) return EXIT.interrupted;
  return tests.some((test) => test.status === "inconclusive") ? EXIT.inconclusive : EXIT.pass;
}

/** Gives the exit code. `warn` prints a line on standard error. */
export async function present(
  { suite, json, patch, reports }: Presentation,
  work: (live: Live, warn: (text: string) => void) => Promise<SuiteResult>,
): Promise<number> {
  const style = { paint: process.env.NO_COLOR ? PLAIN : chalk, patch };
  const live = isLive(process.stderr, process.env);
  // A program that reads the JSON has no use for lines of progress.
  const display = live || !json ? new ProgressDisplay(process.stderr, live) : undefined;
  const warn = (text: string): void => {
    display?.clear();
    console.error(printable(`powercut: ${text}`));
  };
  const onTest = (test: TestResult): void => {
    display?.clear();
    if (!json) console.log(tellTest(test, suite, style));
  };
  let result: SuiteResult;
  try {
    result = await work({ signal: interruption(), onTest, onProgress: (progress) => display?.update(progress) }, warn);
  } finally {
    display?.stop();
  }
  const report = formatJson(result);
  process.stdout.write(json ? report : `${tellSummary(result)}\n`);
  // A JUnit file without a test would show as green.
  if (reports === undefined || result.tests.length === 0) return exitCodeOf(result);

  const { page, problems } = (await import("./report-files.js")).writeReports(reports, result, report);
  if (page && !json) console.log(style.paint.dim(printable(`Report: ${shortPath(path.resolve(page))}`)));
  for (const [reason, names] of problems)
    warn(`${names.join(", ")} could not be written to ${reports} (${reason}). Name another folder with --reports.`);
  return exitCodeOf(result);
}
