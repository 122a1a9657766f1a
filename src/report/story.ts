/** A failure as text for people. Its story should let a stranger fix the bug in two minutes. */
import chalk from "chalk";
import type { Chalk } from "chalk";
import { isCommand } from "../types/plan";
import type { Reported } from "../types/result";
import type { Story } from "../types/story";
import { printable, shellWord, shortPath } from "./text";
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

export function circumstances({ promises, plan }: Reported): string {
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
