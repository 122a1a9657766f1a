import fs from "node:fs";
import path from "node:path";
import { cli, project } from "./testing/cli";
import { LATE, MIXED, SOUND, harmlessPatch, timeless } from "./testing/fleet";
import { adding, model } from "./testing/specs";

const COMMON = ["--seed", "1", "--workers", "1", "--json"];
const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), "utf8");

/** Runs one shard in a checkout of its own, and gives its report. */
function shard(files: Record<string, string>, which: string, flags: string[]) {
  const cwd = project(files);
  const result = cli(["fuzz", "--shard", which, ...COMMON, ...flags], { cwd });
  expect(read(cwd, `reports/shard-${which.replace("/", "-of-")}.json`)).toBe(result.stdout);
  expect(fs.existsSync(path.join(cwd, "reports/metrics.jsonl"))).toBe(false);
  return result.stdout;
}

function merge(reports: string[], files: Record<string, string> = {}) {
  const downloads = reports.map((text, at) => [`from CI é/${at}/shard-${at + 1}-of-9.json`, text]);
  const cwd = project({ ...files, ...Object.fromEntries(downloads) });
  return { cwd, ...cli(["merge", "from CI é", "--json"], { cwd }) };
}

test.each([[[]], [["--keep-going"]]])(
  "shards from other folders merge to the report of one machine, with %j",
  (more) => {
    const flags = ["--runs", "210", ...more];
    const home = project(MIXED);
    const whole = cli(["fuzz", ...COMMON, ...flags], { cwd: home });
    const { tests } = timeless(whole.stdout);
    const failures = tests.flatMap((test: any) => test.failures);
    // Both shards must have something to tell, or the comparison shows little.
    expect(new Set(failures.map((failure: any) => Math.floor((failure.found_at_run - 1) / 100) % 2)).size).toBe(2);

    const merged = merge(
      ["2/2", "1/2"].map((which) => shard(MIXED, which, flags)),
      MIXED,
    );
    expect(timeless(merged.stdout)).toEqual(timeless(whole.stdout));
    expect(merged).toMatchObject({ status: 1, stderr: "" });
    for (const { replay } of failures) expect(read(merged.cwd, replay)).toBe(read(home, replay));
    expect(JSON.parse(read(merged.cwd, "reports/metrics.jsonl"))).toMatchObject({ seed: 1, failures: failures.length });
  },
);

test("a shard without a block is inconclusive, and the whole passes", () => {
  const reports = ["1/2", "2/2"].map((which) => shard(SOUND, which, ["--runs", "20"]));
  expect(JSON.parse(reports[1]!).tests).toMatchObject([
    { status: "inconclusive", inconclusive: [{ remedy: expect.stringContaining("200") }] },
  ]);
  expect(JSON.parse(merge(reports).stdout).tests).toMatchObject([{ status: "pass", runs: 20 }]);
});

test("the corpus is replayed once, by the first shard", () => {
  const cwd = project({ "models/a.model.mjs": model(adding("run: () => assert.fail()")) });
  cli(["fuzz", ...COMMON], { cwd });
  for (const which of ["1/2", "2/2"]) cli(["fuzz", "--shard", which, ...COMMON], { cwd });
  expect(JSON.parse(read(cwd, "reports/shard-2-of-2.json")).tests[0].failures[0].found_at_run).toBeGreaterThan(100);
  expect(JSON.parse(cli(["merge", "--json"], { cwd }).stdout).tests).toMatchObject([
    { runs: 0, failures: [{ found_at_run: 0 }] },
  ]);
});

test("merge refuses a patch that no shard loaded", () => {
  const files = { ...SOUND, "idle.js": "1;\n", "a.patch": harmlessPatch("idle.js", "1;") };
  const merged = merge([shard(files, "1/1", ["--runs", "10", "--patch", "a.patch"])]);
  expect(merged).toMatchObject({ status: 2, stderr: expect.stringContaining("no spec loaded idle.js") });
});

describe("shards that do not make a whole", () => {
  const flags = ["--runs", "105", "--faults", "none"];
  const other = (changes: Record<string, string>, more: string[] = []) =>
    shard({ ...LATE, ...changes }, "2/2", [...flags, ...more]);
  const edited = (change: (shard: any) => object) =>
    JSON.stringify({ shard: { ...JSON.parse(second).shard, ...change(JSON.parse(second).shard) } });
  let first: string, second: string;
  beforeAll(() => {
    first = shard(LATE, "1/2", flags);
    second = other({ "late.cjs": `\uFEFF${LATE["late.cjs"].replace("\n", "\r\n")}` });
  });

  test("a BOM, CRLF and other indentation make no difference, in source or report", () => {
    const resaved = `\uFEFF${JSON.stringify(JSON.parse(second), null, "\t").replaceAll("\n", "\r\n")}`;
    expect(merge([first, resaved])).toMatchObject({ status: 0, stderr: "" });
  });

  test.each<[string, () => string[], RegExp]>([
    ["none", () => [], /no such file or folder/],
    ["one missing", () => [first], /1 of 2 shards is missing: 2\/2/],
    ["one twice", () => [first, first, second], /both are shard 1\/2/],
    ["another seed", () => [first, other({}, ["--seed", "2"])], /its --seed is 2, not 1/],
    [
      "another spec",
      () => [first, other({ "models/late.model.mjs": model() })],
      /code that models\/late.model.mjs loads differs/,
    ],
    [
      "another file that only runs load",
      () => [first, other({ "late.cjs": "exports.step = +1;" })],
      /late.cjs differs/,
    ],
    ["another powercut", () => [first, edited(() => ({ engine: "0" }))], /another version of powercut/],
    ["half a file", () => [first, second.slice(0, 900)], /shard-2-of-9.json: the shard's report cannot be read/],
    [
      "damaged evidence",
      () => [first, edited(({ evidence }) => ({ evidence: `${evidence.slice(0, 99)}AAAA${evidence.slice(103)}` }))],
      /cannot be read/,
    ],
    ["an ordinary report", () => [first, "{}"], /no shard's report/],
  ])("%s", (_, reports, message) => {
    const { cwd, ...result } = merge(reports());
    expect(result).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
    expect(fs.existsSync(path.join(cwd, "reports"))).toBe(false);
  });
});
