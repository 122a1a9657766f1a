import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { formatHtml } from "../report/html";
import { appendMetrics, readMetrics } from "./metrics";

const FORMAT_1 = fs.readFileSync(path.join(__dirname, "../../properties/fixtures/format-1/metrics.jsonl"), "utf8");
const [FIRST, SECOND] = FORMAT_1.trimEnd()
  .split("\n")
  .map((line) => JSON.parse(line));
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "powercut-test-"));
const file = path.join(folder, "metrics.jsonl");
afterAll(() => fs.rmSync(folder, { recursive: true }));

function logOf(text: string) {
  fs.writeFileSync(file, text);
  return readMetrics(folder);
}

test("a log of format 1 opens", () => {
  expect(logOf(FORMAT_1)).toMatchObject([
    { seed: 1, mode: "quick", runs: 240, failures: 2, recovery: { max_ms: 3.2 } },
    { seed: 2, mode: null, tests: [{ test: "settings", runs: 20 }] },
  ]);
});

test.each([
  ["a BOM, CRLF and blank lines", `\uFEFF${FORMAT_1.replaceAll("\n", "\r\n\r\n")}`],
  ["no last line end", FORMAT_1.trimEnd()],
  [
    "sorted keys",
    [FIRST, SECOND].map((line) => JSON.stringify(Object.fromEntries(Object.entries(line).sort()))).join("\n"),
  ],
  [
    "a later format and conflict markers",
    `<<<<<<< HEAD\n${JSON.stringify({ ...FIRST, format: 2 })}\n=======\n${FORMAT_1}`,
  ],
  ["a torn line that the next was appended to", FORMAT_1.slice(0, 90) + FORMAT_1],
])("with %s it reads the same", (_, text) => {
  expect(logOf(text)).toEqual([FIRST, SECOND]);
});

test("an append after a torn line starts a line of its own", () => {
  logOf(FORMAT_1.slice(0, 90));
  appendMetrics(folder, SECOND);
  expect(fs.readFileSync(file, "utf8").split("\n")).toEqual([FORMAT_1.slice(0, 90), JSON.stringify(SECOND), ""]);
});

test("no wrong field costs another line, or spoils the plot", () => {
  const result = {
    suite: "fuzz" as const,
    seed: 1,
    startedAt: new Date(0),
    completedAt: new Date(0),
    interrupted: false,
    patch: undefined,
    tests: [],
  };
  const graft = (target: object) =>
    fc
      .tuple(fc.constantFrom(...Object.keys(target)), fc.jsonValue({ maxDepth: 1 }))
      .map(([key, value]) => ({ ...target, [key]: value }));
  const spoiled = fc.oneof(
    graft(SECOND),
    graft(SECOND.tests[0]).map((test) => ({ ...SECOND, tests: [test] })),
  );
  fc.assert(
    fc.property(spoiled, (line) => {
      const log = logOf(`${JSON.stringify(line)}\n${FORMAT_1}`);
      expect(log.slice(-2)).toEqual([FIRST, SECOND]);
      expect(formatHtml(result, log)).not.toMatch(/NaN|Infinity|undefined/);
    }),
    { seed: 1, numRuns: 200 },
  );
});
