/** The result of `mutate`, for people: what was not killed, as diffs, and then the scores. */
import type { Chalk } from "chalk";
import { STATUSES, inCategory, scoreOf } from "../mutation/result";
import type { Judged, MutationResult } from "../mutation/result";
import type { Progress } from "../mutation/trials";
import { changedLines } from "./mutation-diff";
import { byFile } from "./mutation-json";
import { counted, fit, printable, shortPath, showNumber } from "./text";

const MAX_DIFF_LINES = 12;
const MAX_LINE_CHARACTERS = 200;
const SHOWN = ["survived", "inconclusive", "uncovered"];
const CATEGORIES = [
  ["behaviour", "behaviour"],
  ["message_text", "message text"],
] as const;

const percent = (score: number): string => `${(Math.floor(score * 10 + 1e-9) / 10).toFixed(1)}%`;

function percentKilled(mutants: readonly Judged[]): string {
  const { score, counts } = scoreOf(mutants);
  return counts.equivalent === mutants.length ? "-" : percent(score);
}

function killedOf(mutants: readonly Judged[]): string {
  const { killed, equivalent } = scoreOf(mutants).counts;
  return `${showNumber(killed)} of ${counted(mutants.length - equivalent, "mutant")} killed`;
}

const hasMessageText = (mutants: readonly Judged[]): boolean => inCategory(mutants, "message_text").length > 0;

export const tellStart = (mutants: number, files: number): string =>
  `\nTrying ${counted(mutants, "mutant")} of ${counted(files, "file")}`;

export const tellRound = ({ killed, left }: Progress): string =>
  `  ${showNumber(killed)} killed, ${showNumber(left)} still to try`;

function tellMutant(mutant: Judged, source: string, paint: Chalk): string {
  const { status, file, location, mutator, runs, reason } = mutant;
  const why = status === "uncovered" ? "no run reaches it" : (reason ?? `passed ${counted(runs, "run")}`);
  const place = `${shortPath(file)}:${location.start.line}:${location.start.column}`;
  const lines = changedLines(mutant, source).map((line) =>
    printable(fit(line.replaceAll("\t", "  "), MAX_LINE_CHARACTERS)),
  );
  const cut = lines.length - MAX_DIFF_LINES;
  if (cut > 1) lines.splice(MAX_DIFF_LINES / 2, cut, ` ... ${counted(cut, "line")} ...`);
  const coloured = lines.map((line) =>
    line[0] === "+" ? paint.green(line) : line[0] === "-" ? paint.red(line) : line,
  );
  return [`${paint.bold(status.toUpperCase())} ${printable(`${place}  ${mutator}, ${why}`)}`, ...coloured].join("\n  ");
}

function table(result: MutationResult): string {
  const { counts } = scoreOf(result.mutants);
  const statuses = STATUSES.filter(
    (status) => counts[status] > 0 || ["killed", "survived", "uncovered"].includes(status),
  );
  const categories = hasMessageText(result.mutants) ? CATEGORIES : [];
  const rows = byFile(result).map(([file, mutants]) => {
    const own = scoreOf(mutants).counts;
    return [
      printable(shortPath(file)),
      percentKilled(mutants),
      ...categories.map(([category]) => percentKilled(inCategory(mutants, category))),
      ...statuses.map((status) => String(own[status])),
    ];
  });
  const all = [["", "score", ...categories.map(([, label]) => label), ...statuses], ...rows];
  const widths = all[0]!.map((_, column) => Math.max(...all.map((row) => row[column]!.length)));
  const aligned = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[0]!) : cell.padStart(widths[column]!);
  return all.map((row) => row.map(aligned).join("  ")).join("\n");
}

function tellScore({ mutants, baseline }: MutationResult, minScore: number, paint: Chalk): string {
  const { score, scoreOfAll, counts } = scoreOf(mutants);
  const carriedOver = mutants.filter((mutant) => mutant.carriedOver).length;
  const categories = (hasMessageText(mutants) ? CATEGORIES : []).map(([category, label]) => {
    const own = inCategory(mutants, category);
    return `  ${label} ${percentKilled(own)}: ${killedOf(own)}`;
  });
  return [
    `${paint.bold(`Score ${percent(score)}`)}: ${killedOf(mutants)} (seed ${baseline.seed})`,
    ...categories,
    counts.equivalent > 0 && `With the ${counts.equivalent} set aside as equivalent, it is ${percent(scoreOfAll)}.`,
    carriedOver > 0 &&
      `${showNumber(carriedOver)} of the kills come from the earlier report, and were not checked again.`,
    counts.untried > 0 && `${showNumber(counts.untried)} were not tried to the end, and count as not killed.`,
    score < minScore && paint.red(`That is below --min-score ${minScore}.`),
  ]
    .filter(Boolean)
    .join("\n");
}

export function tellMutation(result: MutationResult, minScore: number, paint: Chalk): string {
  const { mutants, sources, notes, interrupted, baseline } = result;
  if (mutants.length === 0)
    return `\nNo mutant was tried: ${interrupted ? "interrupted" : "the unmutated code must pass first"} (seed ${baseline.seed}).`;
  const alive = SHOWN.flatMap((status) => mutants.filter((mutant) => mutant.status === status));
  const tell = (mutant: Judged): string => `${tellMutant(mutant, sources.get(mutant.file)!, paint)}\n`;
  const wording = inCategory(alive, "message_text");
  return [
    "",
    ...inCategory(alive, "behaviour").map(tell),
    ...(wording.length > 0
      ? [`${paint.bold("These change only the text of a message:")}\n`, ...wording.map(tell)]
      : []),
    `${table(result)}\n`,
    ...notes.map((note) => `note: ${printable(note)}`),
    tellScore(result, minScore, paint),
  ].join("\n");
}
