/** powercut pointed at its own writers. Safeguards are then taken out, to show that the specs would notice. */
import fs from "node:fs";
import path from "node:path";
import { createPatch } from "diff";
import { ROOT, fuzz, project } from "./testing/cli";

const CORPUS = "properties/fixtures/own-writers/corpus.model.ts";
const METRICS = "properties/fixtures/own-writers/metrics.scenario.ts";

test.each([
  [CORPUS, 30],
  [METRICS, 100],
])("%s passes", (spec, runs) => {
  expect(fuzz(spec, ["--runs", `${runs}`]).test).toMatchObject({ status: "pass", runs });
});

test.each([
  [CORPUS, "files.ts", "  syncFolder(path.dirname(file));\n", ""],
  [METRICS, "files.ts", "    syncFolder(path.dirname(inner));\n", ""],
  [METRICS, "metrics.ts", "< line.length", "< 0"],
])("%s fails once %s loses %j", (spec, name, text, replacement) => {
  const file = `src/campaign/${name}`;
  const source = fs.readFileSync(path.join(ROOT, file), "utf8");
  const folder = project({ "a.patch": createPatch(file, source, source.replace(text, replacement)) });
  expect(fuzz(spec, ["--runs", "3000", "--patch", path.join(folder, "a.patch")], { shrink: false })).toMatchObject({
    status: 1,
    stderr: "",
  });
});
