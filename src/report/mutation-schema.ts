/** The result in the mutation-testing-report-schema, and in that schema's standard viewer. */
import type {
  MutantResult,
  MutantStatus as SchemaStatus,
  MutationTestResult,
} from "mutation-testing-report-schema/api";
import type { Judged, MutantStatus, MutationResult } from "../mutation/result";
import { replacementOf } from "./mutation-diff";
import { byFile } from "./mutation-json";
import { shortPath } from "./text";

const THRESHOLDS_PERCENT = { high: 80, low: 60 };

/** The viewer leaves errors and pending mutants out of its score. Here they count as not killed, so they survive. */
const STATUSES: Record<MutantStatus, SchemaStatus> = {
  killed: "Killed",
  survived: "Survived",
  uncovered: "NoCoverage",
  inconclusive: "Survived",
  untried: "Survived",
  equivalent: "Ignored",
};

function reasonFor({ status, kill, reason }: Judged): string | undefined {
  if (kill) return `${kill.spec}, ${typeof kill.by === "number" ? `run ${kill.by}` : kill.by}: ${kill.message}`;
  if (status === "untried") return "untried: the work was stopped before all its runs were made";
  return status === "inconclusive" ? `inconclusive: ${reason}` : reason;
}

const mutantToSchema = (mutant: Judged, source: string): MutantResult => ({
  id: mutant.id,
  mutatorName: mutant.mutator,
  location: mutant.location,
  replacement: replacementOf(mutant, source),
  status: mutant.kill?.kind === "endless" ? "Timeout" : STATUSES[mutant.status],
  statusReason: reasonFor(mutant),
  testsCompleted: mutant.runs,
});

export function toSchema(result: MutationResult): MutationTestResult {
  const files = byFile(result).map(([file, mutants]) => {
    const source = result.sources.get(file)!;
    const language = /\.[cm]?tsx?$/.test(file) ? "typescript" : "javascript";
    return [shortPath(file), { language, source, mutants: mutants.map((mutant) => mutantToSchema(mutant, source)) }];
  });
  return {
    schemaVersion: "2",
    thresholds: THRESHOLDS_PERCENT,
    framework: { name: "powercut" },
    files: Object.fromEntries(files) as MutationTestResult["files"],
  };
}

/** One page that needs no other file and no network. `viewer` is the script of mutation-testing-elements. */
export function toPage(report: MutationTestResult, viewer: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>powercut mutate</title>
<link rel="icon" href="data:,">
<script>${viewer.replace(/<\/(script)/gi, "<\\/$1")}</script>
</head>
<body>
<mutation-test-report-app title-postfix="powercut">This report needs JavaScript. The same data is in mutation.json.</mutation-test-report-app>
<script id="report" type="application/json">${JSON.stringify(report).replaceAll("<", "\\u003c")}</script>
<script>
const app = document.querySelector("mutation-test-report-app");
app.addEventListener("theme-changed", () => (document.body.style.backgroundColor = app.themeBackgroundColor));
app.report = JSON.parse(document.getElementById("report").textContent);
</script>
</body>
</html>
`;
}
