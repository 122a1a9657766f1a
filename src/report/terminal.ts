/** Verdicts as text for people. */
import type { SuiteResult, TestResult } from "../types/result";
import { tellFailure } from "./story";
import type { Style } from "./story";
import { counted, printable, shortPath } from "./text";

function figures(test: TestResult): string {
  const faults = Object.entries(test.fired).map(([family, count]) => `${count.toLocaleString("en-US")} ${family}`);
  const exhaustive = test.exhaustive ? ["every crash point and error site tried"] : [];
  return [
    `${counted(test.runs, "run")}, ${counted(test.commands, "command")}`,
    faults.join(", ") || "no faults",
    ...exhaustive,
    `${(test.durationMs / 1000).toFixed(1)} s`,
  ].join("; ");
}

export function tellTest(test: TestResult, suite: SuiteResult["suite"], style: Style): string {
  const { paint } = style;
  const name = printable(suite === "replay" ? shortPath(test.file) : test.name);
  const notes = test.notes.map((note) => `  ${printable(note)}`);
  if (test.status === "pass")
    return [`${paint.green.bold("PASS")} ${paint.bold(name)} ${paint.dim(`(${figures(test)})`)}`, ...notes].join("\n");
  if (test.status === "inconclusive") {
    const doubts = test.doubts.flatMap(({ problem, remedy }) => [
      `  ${printable(problem)}`,
      `    ${printable(remedy)}`,
    ]);
    return [
      `${paint.yellow.bold("INCONCLUSIVE")} ${paint.bold(name)} ${paint.dim(`(${figures(test)})`)}`,
      ...doubts,
      ...notes,
    ].join("\n");
  }
  const stories = test.failures.map((reported) => {
    const found = reported.foundAtRun > 0 ? `found in run ${reported.foundAtRun}` : "a saved counterexample";
    return `${tellFailure(test.name, reported, style)}\n  ${paint.dim(found)}`;
  });
  return `${[stories.join("\n\n"), ...notes].join("\n")}\n`;
}

export function tellSummary({ tests, suite, seed, interrupted }: SuiteResult): string {
  const count = (status: TestResult["status"]): number => tests.filter((test) => test.status === status).length;
  const parts = [
    `${count("pass")} passed`,
    `${count("fail")} failed`,
    ...(count("inconclusive") > 0 ? [`${count("inconclusive")} inconclusive`] : []),
  ];
  return `${interrupted ? "Interrupted: " : ""}${parts.join(", ")}${suite === "fuzz" ? ` (--seed ${seed})` : ""}`;
}
