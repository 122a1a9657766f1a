import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { EPOCH_MS } from "../src/types/machine";
import { fuzz, project } from "./testing/cli";

const FIXTURES = path.join(__dirname, "fixtures/runtime");
const fixture = (name: string) => fs.readFileSync(path.join(FIXTURES, name), "utf8");

describe("code that tries every route to the disk, the clock, randomness and the environment", () => {
  let target: string;
  let files: string[];
  let runs: ReturnType<typeof fuzz>[];

  beforeAll(() => {
    const control = project();
    execFileSync(process.execPath, [path.join(FIXTURES, "routes.cjs"), control]);
    files = fs.readdirSync(control).sort();

    target = project();
    const folder = project({
      "routes.cjs": fixture("routes.cjs"),
      "isolation.scenario.cjs": fixture("isolation.scenario.cjs"),
      "facts.json": JSON.stringify({ folder: target, files, epochMs: EPOCH_MS }),
    });
    const options = { cwd: folder, env: { HOST_ONLY: "1" } };
    runs = ["1", "1", "2"].map((seed) => fuzz("isolation.scenario.cjs", ["--runs", "3", "--seed", seed], options));
  });

  test("finds the simulated disk, clock and environment by each", () => {
    for (const run of runs) expect(run).toMatchObject({ status: 0, test: { status: "pass" } });
  });

  test("writes nothing to a real folder, where real Node writes a file by each", () => {
    expect(files).toEqual(expect.arrayContaining(["createRequire", "import()", "Function", "node:process"]));
    expect(runs.map((run) => run.test?.runs > 0)).toEqual([true, true, true]);
    expect(fs.readdirSync(target)).toEqual([]);
  });

  test("draws what the seed decides", () => {
    const [first, again, other] = runs.map((run) => run.test.trace_hash);
    expect(again).toBe(first);
    expect(other).not.toBe(first);
  });
});

test("a program that is not Node is refused by name, even if the code catches errors, and never runs", () => {
  const target = project();
  const folder = project({
    "child.scenario.cjs": `
      const { execSync } = require("node:child_process");
      module.exports = require("powercut").defineScenario({
        name: "child",
        workload() {
          try { execSync("dd if=/dev/null of=escaped", { cwd: ${JSON.stringify(target)} }); } catch {}
        },
        recover: () => null,
      });`,
  });
  const { status, stdout, stderr } = fuzz("child.scenario.cjs", ["--runs", "3"], { cwd: folder });
  expect(status).toBe(2);
  expect(stdout + stderr).toContain('running "dd", which is not a Node program');
  expect(fs.readdirSync(target)).toEqual([]);
});
