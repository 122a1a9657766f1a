/** Results as text for people. The story of a failure should let a stranger fix the bug in two minutes. */
import chalk from "chalk";
import type { Chalk } from "chalk";
import { isCommand } from "../types/plan";
import type { Reported, SuiteResult, TestResult } from "../types/result";
import type { Story } from "../types/story";
import { counted, printable, shellWord, shortPath } from "./text";
import { showPlace, timeline } from "./timeline";

const MAX_FILES_LISTED = 12;
const MAX_FRAMES_LISTED = 4;
const LABEL_COLUMNS = 9;

export const PLAIN: Chalk = new chalk.Instance({ level: 0 });

export interface Style {
  paint: Chalk;
  /** The patch that a replay needs too. */
  patch: string | undefined;
}

export const countSteps = ({ plan }: Reported): number => plan.steps.filter(isCommand).length;

function circumstances({ promises, plan }: Reported): string {
  const parts = Object.entries(promises).map(([family, promise]) => {
    const name = family === "powerLoss" ? `powerLoss on ${plan.fs}` : family;
    return promise ? `${name}; promised ${promise}` : name;
  });
  if (parts.length === 0)
    parts.push(plan.steps.some((step) => step.switches?.length) ? "a race, no fault" : "no fault");
  return parts.map((part) => `(${part})`).join(" ");
}

function listDisk({ disk }: Story): string {
  const files = disk.map(({ path, size, type }) =>
    type === "file" ? `${path} ${size} B` : type === "directory" ? `${path}/` : `${path} (a link)`,
  );
  const rest = files.length - MAX_FILES_LISTED;
  return [...files.slice(0, MAX_FILES_LISTED), ...(rest > 0 ? [`${rest} more`] : [])].join(", ") || "empty";
}

export function tellFailure(name: string, reported: Reported, { paint, patch }: Style): string {
  const { failure, story, saved } = reported;
  const field = (label: string, lines: readonly string[]): string[] =>
    lines.map((line, index) => `  ${paint.bold((index === 0 ? label : "").padEnd(LABEL_COLUMNS))}${printable(line)}`);
  const width = Math.max(0, ...failure.allowed.map(({ value }) => (value.length < 60 ? value.length : 0)));
  const command =
    saved &&
    ["npx powercut replay", shellWord(shortPath(saved)), ...(patch ? ["--patch", shellWord(patch)] : [])].join(" ");
  return [
    `${paint.red.bold("FAIL")} ${paint.bold(printable(`${name}: ${failure.headline}`))} ${circumstances(reported)}`,
    ...timeline(story, paint),
    "",
    ...field(
      "allowed",
      failure.allowed.map(({ value, when }) => (when ? `${value.padEnd(width)}   ${when}` : value)),
    ),
    ...field("got", [failure.actual]),
    ...field("at", [...new Set(story.thrownAt.map(showPlace))].slice(0, MAX_FRAMES_LISTED)),
    ...field("disk", [listDisk(story)]),
    ...field("output", story.output),
    ...field("note", failure.notes),
    ...(command ? ["", `  ${paint.cyan(printable(command))}`] : []),
  ].join("\n");
}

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
