/** What the runs of one spec covered. */
import type { TestResult } from "../../types/result";
import { showBlocks } from "../coverage";
import { markup } from "../markup";
import type { Content, Markup } from "../markup";
import { counted, showDuration, showNumber } from "../text";
import type { Sources } from "./sources";
import { table } from "./table";

/** Of gaps and of sites. */
const MAX_ROWS = 300;
/** A longer list starts closed. */
const FEW_ROWS = 12;

function list<Item>(title: string, heads: string[], items: readonly Item[], rowOf: (item: Item) => Content[]): Content {
  const rest = items.length - MAX_ROWS;
  return (
    items.length > 0 &&
    markup`<details${items.length <= FEW_ROWS && " open"}><summary><b>${title}</b> <span class="faint">${showNumber(items.length)}</span></summary>
${table(title, heads, items.slice(0, MAX_ROWS).map(rowOf))}
${rest > 0 && markup`<p class="faint">And ${showNumber(rest)} more.</p>`}</details>\n`
  );
}

export function coverageOf({ coverage, recoveries, runs }: TestResult, sources: Sources): Markup | undefined {
  if (!coverage || runs === 0) return undefined;
  const { blocks, gaps, commands, faults, situations } = coverage;
  const gapList = (title: string, catches: boolean): Content =>
    list(
      title,
      ["Kind", "Code"],
      gaps.filter(({ kind }) => (kind === "catch") === catches),
      (gap) => [gap.kind, sources.show(gap, gap.lastLine)],
    );
  const lists = [
    gapList("Catch blocks that never ran", true),
    gapList("Other code that never ran", false),
    list("Commands", ["Command", "Completed", "Refused", "Disturbed by a fault", "Skipped"], commands, (each) => [
      each.name,
      each.completed,
      each.refused,
      each.disturbed,
      each.skipped,
    ]),
    list("Where faults struck", ["Family", "Call", "Code", "Times"], faults, ({ family, call, place, count }) => [
      family,
      call,
      place && sources.show(place),
      count,
    ]),
    list("Situations", ["Situation", "Runs"], situations, (each) => [each.name, each.runs]),
  ];
  const recovery =
    recoveries !== undefined &&
    recoveries.count > 0 &&
    `Recovery ran ${counted(recoveries.count, "time")}, and took ${showDuration(recoveries.meanMs)} of simulated time on average and ${showDuration(recoveries.maxMs)} at most.`;
  return markup`<div class="coverage"><h3>What the runs covered</h3>
<p>${blocks > 0 && `They ran ${showBlocks(coverage)}. `}${recovery}</p>
${lists}</div>`;
}
