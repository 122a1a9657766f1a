/** Verdicts as text for people. */
import type { Reported, Status, SuiteResult, TestResult } from "../types/result";
import { tellCoverage } from "./coverage";
import { tellFaultSites } from "./fault-sites";
import { tellFailure } from "./story";
import type { Style } from "./story";
import { counted, printable, shortPath } from "./text";

export const countOf = (tests: readonly TestResult[], status: Status): number =>
  tests.filter((test) => test.status === status).length;

export const titleOf = (test: TestResult, suite: SuiteResult["suite"]): string =>
  printable(suite === "replay" ? shortPath(test.file) : test.name);

export const tellOrigin = ({ foundAtRun }: Reported): string =>
  foundAtRun > 0 ? `found in run ${foundAtRun}` : "a saved counterexample";

export function tellFigures(test: TestResult): string {
  const faults = Object.entries(test.fired).map(([family, count]) => `${count.toLocaleString("en-US")} ${family}`);
  return [
    `${counted(test.runs, "run")}, ${counted(test.commands, "command")}`,
    faults.join(", ") || "no faults",
    `${(test.durationMs / 1000).toFixed(1)} s`,
  ].join("; ");
}

/** A failure stops the runs early, so what they missed says little. */
const coverageLines = (test: TestResult): string[] =>
  test.status === "pass" && test.coverage ? [...tellFaultSites(test), ...tellCoverage(test.coverage)] : [];

/** All but the verdict and its reasons. */
export const tellDetails = (test: TestResult): string[] => [
  tellFigures(test),
  ...coverageLines(test),
  ...test.notes.map(printable),
];

export function tellTest(test: TestResult, suite: SuiteResult["suite"], style: Style): string {
  const { paint } = style;
  const notes = test.notes.map((note) => `  ${printable(note)}`);
  if (test.status === "fail") {
    const stories = test.failures.map(
      (reported) => `${tellFailure(test.name, reported, style)}\n  ${paint.dim(tellOrigin(reported))}`,
    );
    return `${[stories.join("\n\n"), ...notes].join("\n")}\n`;
  }
  const verdict = test.status === "pass" ? paint.green.bold("PASS") : paint.yellow.bold("INCONCLUSIVE");
  return [
    `${verdict} ${paint.bold(titleOf(test, suite))} ${paint.dim(`(${tellFigures(test)})`)}`,
    ...test.inconclusiveReasons.flatMap(({ problem, remedy }) => [
      `  ${printable(problem)}`,
      `    ${printable(remedy)}`,
    ]),
    ...coverageLines(test).map((line) => `  ${paint.dim(line)}`),
    ...notes,
  ].join("\n");
}

export function tellCounts({ tests, interrupted }: SuiteResult): string {
  const inconclusive = countOf(tests, "inconclusive");
  const counts = `${countOf(tests, "pass")} passed, ${countOf(tests, "fail")} failed`;
  return `${interrupted ? "Interrupted: " : ""}${counts}${inconclusive > 0 ? `, ${inconclusive} inconclusive` : ""}`;
}

export function tellSummary(result: SuiteResult): string {
  const { suite, seed, shard, notes = [] } = result;
  const flags = `--seed ${seed}${shard ? ` --shard ${shard.index}/${shard.count}` : ""}`;
  return [...notes.map(printable), `${tellCounts(result)}${suite === "fuzz" ? ` (${flags})` : ""}`].join("\n");
}
