/** What a campaign covered: a few lines for the terminal, and all of it for the JSON report. */
import type { Coverage, Gap, RecoveryTimes } from "../types/coverage";
import type { Figures } from "../types/metrics";
import { counted, fit, printable, shortPath, showNumber } from "./text";

const MAX_GAPS_TOLD = 3;
/** A bundle among the project's own files has tens of thousands. */
const MAX_GAPS_IN_JSON = 1000;
const MAX_CODE_COLUMNS = 60;

const showGap = ({ file, line, lastLine }: Gap): string =>
  `${shortPath(file)}:${line}${lastLine > line ? `-${lastLine}` : ""}`;

/** Rounded down, so that 100% means all. */
export const showBlocks = ({ blocks, blocksRun }: Coverage): string =>
  `${showNumber(blocksRun)} of ${counted(blocks, "block")} of code (${Math.floor((100 * blocksRun) / blocks)}%)`;

export function tellCoverage(coverage: Coverage): string[] {
  const { blocks, faults, gaps } = coverage;
  const parts = [
    ...(blocks > 0 ? [`ran ${showBlocks(coverage)}`] : []),
    ...(faults.length > 0 ? [`faults struck at ${counted(faults.length, "site")}`] : []),
  ];
  const told = gaps.slice(0, MAX_GAPS_TOLD);
  const width = Math.max(0, ...told.map((gap) => showGap(gap).length));
  const rest = gaps.slice(MAX_GAPS_TOLD);
  const catches = rest.filter(({ kind }) => kind === "catch").length;
  const among = catches > 0 ? `, with ${counted(catches, "catch block")}` : "";
  return [
    ...(parts.length > 0 ? [parts.join("; ")] : []),
    ...told.map((gap) => `never ran  ${showGap(gap).padEnd(width)}  ${gap.kind}: ${fit(gap.text, MAX_CODE_COLUMNS)}`),
    ...(rest.length > 0 ? [`never ran  ${showNumber(rest.length)} more${among}: see the HTML report`] : []),
  ].map(printable);
}

export function coverageToJson({ commands, faults, blocks, blocksRun, gaps, situations }: Coverage): object {
  return {
    commands,
    faults: faults.map(({ family, call, place, count }) => ({
      family,
      call,
      file: place ? shortPath(place.file) : null,
      line: place?.line ?? null,
      count,
    })),
    blocks,
    blocks_run: blocksRun,
    never_ran_count: gaps.length,
    never_ran: gaps.slice(0, MAX_GAPS_IN_JSON).map(({ kind, file, line, lastLine, text }) => ({
      kind,
      file: shortPath(file),
      line,
      last_line: lastLine,
      text,
    })),
    situations,
  };
}

const toMicroseconds = (ms: number): number => Math.round(ms * 1000) / 1000;

export const recoveryToJson = (times: RecoveryTimes | undefined): Figures["recovery"] =>
  times?.count
    ? { count: times.count, mean_ms: toMicroseconds(times.meanMs), max_ms: toMicroseconds(times.maxMs) }
    : null;
