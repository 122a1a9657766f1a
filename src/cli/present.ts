/** Runs a campaign or a replay, prints it as it goes, and writes its reports. */
import path from "node:path";
import chalk from "chalk";
import { reasonOf, writeWhole } from "../campaign/files";
import type { SuiteOptions } from "../campaign/suite";
import { formatJson } from "../report/json";
import { PLAIN } from "../report/story";
import { tellSummary, tellTest } from "../report/terminal";
import { printable } from "../report/text";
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

function exitCodeOf({ tests, interrupted }: SuiteResult): number {
  if (tests.some((test) => test.status === "fail")) return EXIT.bug;
  if (interrupted) return EXIT.interrupted;
  return tests.some((test) => test.status === "inconclusive") ? EXIT.inconclusive : EXIT.pass;
}

/** Gives the exit code. */
export async function present(
  { suite, json, patch, reports }: Presentation,
  work: (live: Pick<SuiteOptions, "signal" | "onTest">) => Promise<SuiteResult>,
): Promise<number> {
  const style = { paint: process.env.NO_COLOR ? PLAIN : chalk, patch };
  const onTest = (test: TestResult): void => void (json || console.log(tellTest(test, suite, style)));
  const result = await work({ signal: interruption(), onTest });
  const report = formatJson(result);
  process.stdout.write(json ? report : `${tellSummary(result)}\n`);
  try {
    if (reports !== undefined) writeWhole(path.join(reports, `${result.suite}.json`), report);
  } catch (error) {
    const problem = `the report could not be written to ${reports} (${reasonOf(error)})`;
    console.error(printable(`powercut: ${problem}. Name another folder with --reports.`));
  }
  return exitCodeOf(result);
}
