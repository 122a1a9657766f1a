import fs from "node:fs";
import path from "node:path";
import { cli, fuzz, project } from "./testing/cli";

const FIXTURES = path.join(__dirname, "fixtures/threads");
const FILES = Object.fromEntries(
  fs.readdirSync(FIXTURES).map((name) => [name, fs.readFileSync(path.join(FIXTURES, name), "utf8")]),
);

/** Fuzzes what `module` gives for each name, in one campaign. */
function fuzzNamed(module: string, names: string[], runs: number) {
  const specs = names.map((name, at) => [`${at}.scenario.cjs`, `module.exports = require("./${module}")("${name}");`]);
  const cwd = project({ ...FILES, ...Object.fromEntries(specs) });
  const { report, stderr } = fuzz(".", ["--runs", String(runs)], { cwd });
  expect(stderr).toBe("");
  return { cwd, tests: new Map<string, any>(report.tests.map((test: any) => [names[parseInt(test.file)], test])) };
}

test("probes of worker_threads, Atomics and cluster give real Node's answers", () => {
  const names = Object.keys(JSON.parse(FILES["expected.json"]!));
  const { tests } = fuzzNamed("parity.cjs", names, 1);
  expect([...tests.values()].flatMap(({ failures }) => failures.map(({ story }: any) => story))).toEqual([]);
  expect(names.filter((name) => tests.get(name).status !== "pass")).toEqual([]);
});

describe("bugs", () => {
  /** What the story shows, and the number of preemptions to which the plan shrinks. */
  const BUGS: Record<string, [RegExp, number]> = {
    "lost update in a file": [/jobs.cjs \(thread 1\) +\| +jobs.cjs \(thread 2\)/, 1],
    "lost update between load and store": [/load +shared#1\[0\] +finds 0[^]*SWITCH +before store/, 1],
    "lost update in a plain addition": [/SWITCH +before assign/, 1],
    "lost update in a DataView": [/SWITCH +before assign/, 1],
    "lost update in a pool": [/a race, no fault/, 1],
    "lost update in a cluster": [/server.cjs \(worker 1\) +\| +server.cjs \(worker 2\)/, 1],
    "thread that writes in place": [/\| +KILLED +before write count/, 0],
    "thread that hides an error": [/acknowledged data lost \(ioError/, 0],
    "thread that does not sync": [/powerLoss/, 0],
    deadlock: [/never finishes[^]*wait +shared#1\[1\]/, 0],
    "endless thread": [/loops without end[^]*at +jobs.cjs/, 0],
  };
  let found: ReturnType<typeof fuzzNamed>;
  beforeAll(() => void (found = fuzzNamed("specs.cjs", Object.keys(BUGS), 200)));

  test.each(Object.entries(BUGS))("%s fails and shrinks", (name, [words, switches]) => {
    const [{ story, replay }] = found.tests.get(name).failures;
    expect(story).toMatch(words);
    expect(fs.readFileSync(path.resolve(found.cwd, replay), "utf8").match(/"hold"/g) ?? []).toHaveLength(switches);
  });

  test("a race in shared memory replays", () => {
    const [{ replay }] = found.tests.get("lost update in a plain addition").failures;
    const { status, stdout } = cli(["replay", replay], { cwd: found.cwd });
    expect(stdout).toMatch(/before assign/);
    expect(status).toBe(1);
  });
});

describe("correct programs, and those that cannot be judged", () => {
  const VERDICTS: Record<string, "pass" | RegExp> = {
    "locked update in a file": "pass",
    "locked update in a paused process": "pass",
    "locked plain addition": "pass",
    "locked update in a pool": "pass",
    "update through the primary": "pass",
    "thread that replaces its file": "pass",
    "thread that reports each save": "pass",
    "endless thread that is terminated": "pass",
    "polling thread that is terminated": "pass",
    "lost update without a check": /the final view depends on the order/,
    "thread that reports before it saves": /may acknowledge before it saves/,
    "spin on a plain read": /might have ended the loop/,
    "thread that does not repeat itself": /the same plan gave two different runs/,
  };
  let found: ReturnType<typeof fuzzNamed>;
  beforeAll(() => void (found = fuzzNamed("specs.cjs", Object.keys(VERDICTS), 15)));

  test.each(Object.entries(VERDICTS))("%s", (name, verdict) => {
    const { status, failures, inconclusive } = found.tests.get(name);
    expect(failures).toEqual([]);
    expect(status).toBe(verdict === "pass" ? "pass" : "inconclusive");
    if (verdict !== "pass") expect(inconclusive[0].problem).toMatch(verdict);
  });
});
