/** JUnit XML: a test case for each spec or counterexample. An inconclusive one is an error, since CI shows a skip as green. */
import type { SuiteResult, TestResult } from "../types/result";
import { markup } from "./markup";
import type { Markup } from "./markup";
import { PLAIN, tellFailure } from "./story";
import { countOf, tellDetails, titleOf } from "./terminal";
import { printable, shortPath } from "./text";

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

/** Most readers show only one such element of a case, so all stories go into one. */
function verdictOf({ name, failures, inconclusiveReasons }: TestResult, patch: string | undefined): Markup | undefined {
  if (failures[0]) {
    const message = printable(failures.map(({ failure }) => failure.headline).join("; "));
    const stories = failures.map((reported) => tellFailure(name, reported, { paint: PLAIN, patch })).join("\n\n");
    return markup`      <failure type="${failures[0].failure.kind}" message="${message}">${stories}</failure>\n`;
  }
  const reasons = inconclusiveReasons
    .map(({ problem, remedy }) => `${printable(problem)}\n  ${printable(remedy)}`)
    .join("\n");
  return (
    inconclusiveReasons[0] &&
    markup`      <error type="inconclusive" message="${printable(inconclusiveReasons[0].problem)}">${reasons}</error>\n`
  );
}

function caseOf(test: TestResult, { suite, patch }: SuiteResult): Markup {
  const file = printable(shortPath(test.file));
  return markup`    <testcase name="${titleOf(test, suite)}" classname="${file}" file="${file}" time="${seconds(test.durationMs)}">
${verdictOf(test, patch)}      <system-out>${tellDetails(test).join("\n")}</system-out>
    </testcase>
`;
}

export function formatJunit(result: SuiteResult): string {
  const { suite, seed, shard, tests, startedAt, completedAt } = result;
  const name = `powercut ${suite}${shard ? ` ${shard.index}/${shard.count}` : ""}`;
  const time = seconds(completedAt.getTime() - startedAt.getTime());
  const totals = markup`name="${name}" tests="${tests.length}" failures="${countOf(tests, "fail")}" errors="${countOf(tests, "inconclusive")}" time="${time}"`;
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites ${totals}>
  <testsuite ${totals} skipped="0" timestamp="${startedAt.toISOString().replace(/\..*/, "")}">
    <properties><property name="seed" value="${seed}"/></properties>
${tests.map((test) => caseOf(test, result))}  </testsuite>
</testsuites>
`.text;
}
