import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { cli, fuzz, project } from "./testing/cli";
import { LATE, SOUND, harmlessPatch, start } from "./testing/fleet";
import { adding, model } from "./testing/specs";

const FEW = ["--runs", "20", "--workers", "1"];
const FAILING = model(adding("run: (file) => fs.writeFileSync(file, String(read(file) + 1))"));
const read = (...parts: string[]) => fs.readFileSync(path.join(...parts), "utf8");
const metricsIn = (cwd: string) =>
  read(cwd, "reports/metrics.jsonl")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("a quick campaign and a nightly one, in a repository", () => {
  const cwd = project(SOUND);
  const git = (...args: string[]) => execFileSync("git", args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  let stdout: string, report: any;
  beforeAll(() => {
    git("init");
    git(
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.com",
      "-c",
      "commit.gpgsign=false",
      "commit",
      "--allow-empty",
      "-m",
      "Start",
    );
    cli(["fuzz", "--nightly", ...FEW], { cwd });
    ({ stdout } = cli(["fuzz", "--quick", ...FEW], { cwd, env: { FORCE_COLOR: "1", NO_COLOR: "1" } }));
    report = JSON.parse(read(cwd, "reports/fuzz.json")).tests[0];
  });

  test("a pass tells what never ran, catch blocks first, and NO_COLOR wins", () => {
    expect(stdout).toMatch(
      /^PASS sound .*\n {2}ran \d+ of \d+ blocks.*\n {2}never ran {2}store.mjs:7 +catch: throw.*\n {2}never ran {2}store.mjs:11 +branch: .*\n1 passed, 0 failed \(--seed 1\)\nReport: reports\/fuzz.html\n$/,
    );
    expect(report.coverage).toMatchObject({
      never_ran: [
        { kind: "catch", file: "store.mjs", line: 7 },
        { kind: "branch", file: "store.mjs", line: 11 },
      ],
      commands: [{ name: "add" }],
      faults: expect.arrayContaining([
        { family: "kill", call: "rename", file: "store.mjs", line: 10, count: expect.any(Number) },
      ]),
    });
  });

  test("each has a line in the metrics log", () => {
    const figures = {
      runs: 20,
      commands: report.commands,
      faults: report.faults_fired.kill,
      failures: 0,
      recovery: report.recovery,
    };
    const [nightly, quick] = metricsIn(cwd);
    expect(report.recovery.count).toBeGreaterThan(0);
    expect(quick).toMatchObject({
      ...figures,
      mode: "quick",
      seed: 1,
      commit: git("rev-parse", "HEAD"),
      tests: [{ test: "sound", ...figures }],
    });
    expect(nightly).toMatchObject({ mode: "nightly", runs: 20 });
    expect(nightly.seed).not.toBe(1);
  });
});

test("campaigns that share a folder leave whole files, and a line each", async () => {
  const cwd = project({ "models/a.model.mjs": FAILING });
  const seeds = [1, 1, 2];
  const results = await Promise.all(
    seeds.map((seed) => start(["fuzz", "--json", "--seed", `${seed}`, ...FEW], cwd).ended),
  );
  expect(results).toMatchObject(seeds.map(() => ({ status: 1, stderr: "" })));
  expect(results.map(({ stdout }) => stdout)).toContain(read(cwd, "reports/fuzz.json"));
  expect(fs.readdirSync(path.join(cwd, "reports"))).toEqual([
    "fuzz.html",
    "fuzz.json",
    "fuzz.junit.xml",
    "metrics.jsonl",
  ]);
  expect(
    metricsIn(cwd)
      .map(({ seed }) => seed)
      .sort(),
  ).toEqual(seeds);
  expect(cli(["replay"], { cwd })).toMatchObject({ status: 1, stderr: "" });
});

test("a report that cannot be written costs neither the finding nor the other reports", () => {
  const cwd = project({
    "models/a.model.mjs": FAILING,
    "reports/fuzz.json/taken": "",
    "reports/metrics.jsonl/taken": "",
    corpus: "",
  });
  const { status, stdout, stderr } = cli(["fuzz", "--seed", "1", ...FEW], { cwd });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^FAIL counter[^]*KILLED[^]*could not be saved/);
  expect(stderr).toMatch(/fuzz.json, metrics.jsonl could not be written to reports \(EISDIR.*--reports/);
  expect(read(cwd, "reports/fuzz.html")).toContain("KILLED");
  expect(fs.readdirSync(path.join(cwd, "reports")).filter((name) => name.endsWith(".tmp"))).toEqual([]);
});

describe("--patch", () => {
  const [idle, late] = [harmlessPatch("idle.js", "1;"), harmlessPatch("late.cjs", "exports.step = 1;")];
  const patched = (patch: string, files = {}) =>
    fuzz("models", ["--runs", "20", "--patch", "a.patch"], {
      cwd: project({ ...LATE, "idle.js": "1;\n", "a.patch": patch, ...files }),
    });

  test("on a file that no spec loads is exit 2", () => {
    expect(patched(idle)).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/a.patch: the patch had no effect: no spec loaded idle.js/),
    });
  });

  test("on a file that only a run loads counts, and a note names the rest", () => {
    expect(patched(late + idle)).toMatchObject({
      status: 0,
      report: { notes: [expect.stringMatching(/^No spec loaded idle.js,/)] },
    });
  });

  test("never hides a bug that was found without it", () => {
    expect(patched(idle, { "models/late.model.mjs": FAILING })).toMatchObject({
      status: 1,
      report: { notes: [expect.stringContaining("idle.js")] },
    });
  });
});
