/** The HTML report: one file that needs no other, no network and no script. */
import type { Metrics } from "../../types/metrics";
import type { Status, SuiteResult, TestResult } from "../../types/result";
import { tellFaultSites } from "../fault-sites";
import { markup } from "../markup";
import type { Markup } from "../markup";
import { figuresOf } from "../metrics";
import { tellCounts, tellFigures, titleOf } from "../terminal";
import { counted, shortPath, showDuration } from "../text";
import { coverageOf } from "./coverage";
import { failureOf } from "./failure";
import { Sources } from "./sources";
import { STYLE } from "./style";
import { table } from "./table";
import { showCommit, showTime, trendOf } from "./trend";

const WORST_FIRST: readonly Status[] = ["fail", "inconclusive", "pass"];

const verdictOf = ({ status }: TestResult): Markup => markup`<span class="verdict ${status}">${status}</span>`;

function sectionOf(test: TestResult, index: number, { suite, patch }: SuiteResult, sources: Sources): Markup {
  return markup`<section id="test-${index + 1}">
<h2>${verdictOf(test)} ${titleOf(test, suite)}</h2>
<p class="faint">${shortPath(test.file)}${test.runs > 0 && `: ${tellFigures(test)}`}</p>
${tellFaultSites(test).map((line) => markup`<p class="faint">${line}</p>`)}
${test.inconclusiveReasons.map(({ problem, remedy }) => markup`<p class="reason"><b class="inconclusive">${problem}</b><br>${remedy}</p>`)}
${test.notes.map((note) => markup`<p>${note}</p>`)}
${test.failures.map((reported) => failureOf(reported, patch, sources))}
${test.status !== "fail" && coverageOf(test, sources)}
</section>
`;
}

function factsOf(
  { suite, seed, shard, mode, patch, startedAt, completedAt }: SuiteResult,
  commit: string | null,
): string {
  const facts = [
    `${showTime(startedAt.toISOString())} UTC`,
    showDuration(completedAt.getTime() - startedAt.getTime()),
    commit && `commit ${showCommit(commit)}`,
    mode,
    suite === "fuzz" && `seed ${seed}`,
    shard && `shard ${shard.index}/${shard.count}`,
    patch && `patched with ${patch}`,
  ];
  return facts.filter(Boolean).join(" · ");
}

/** `history` is the metrics log, and ends with this campaign. */
export function formatHtml(result: SuiteResult, history: readonly Metrics[], unreadableLines = 0): string {
  const sources = new Sources(result.patched);
  const tests = WORST_FIRST.flatMap((status) => result.tests.filter((test) => test.status === status));
  const rows = tests.map((test, index) => {
    const { runs, commands, faults } = figuresOf(test);
    const link = markup`<a href="#test-${index + 1}">${titleOf(test, result.suite)}</a>`;
    const why = test.failures[0]?.failure.headline ?? test.inconclusiveReasons[0]?.problem;
    return [verdictOf(test), link, why, runs, commands, faults];
  });
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${tellCounts(result)} · powercut ${result.suite}</title>
<style>${STYLE}</style></head>
<body><header><h1><span class="faint">powercut ${result.suite}</span> <span class="${tests[0]?.status}">${tellCounts(result)}</span></h1>
<p class="faint">${factsOf(result, history.at(-1)?.commit ?? null)}</p>
${result.notes?.map((note) => markup`<p>${note}</p>`)}</header>
<main>${table("Verdicts", ["Verdict", "Spec", "Why", "Runs", "Commands", "Faults"], rows)}
${tests.map((test, index) => sectionOf(test, index, result, sources))}${trendOf(history)}
${unreadableLines > 0 && markup`<p class="faint">The trend leaves out ${counted(unreadableLines, "unreadable line")} of the metrics log.</p>`}
</main></body></html>
`.text;
}
