import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fuzz, project } from "./testing/cli";

const FIXTURES = path.join(__dirname, "fixtures/runtime");
const fixture = (name: string) => fs.readFileSync(path.join(FIXTURES, name), "utf8");

describe("probes of timers, clocks, crypto, zlib, process and the other builtins", () => {
  let answers: Record<string, unknown>;

  const compareWith = (expected: object) => {
    const cwd = project({
      "probes.cjs": fixture("probes.cjs"),
      "engine-probes.cjs": fixture("engine-probes.cjs"),
      "parity.scenario.cjs": fixture("parity.scenario.cjs"),
      "expected.json": JSON.stringify(expected),
    });
    return fuzz("parity.scenario.cjs", ["--runs", "3"], { cwd });
  };

  beforeAll(() => {
    const script = path.join(FIXTURES, "probes.cjs");
    answers = JSON.parse(execFileSync(process.execPath, ["--no-warnings", script], { encoding: "utf8" }));
  });

  test("give real Node's answers in a simulated process", () => {
    expect(compareWith(answers)).toMatchObject({ status: 0, test: { status: "pass" } });
  });

  test("fail when one answer differs", () => {
    expect(compareWith({ ...answers, paths: [] })).toMatchObject({ status: 1, test: { status: "fail" } });
  });
});

test("nothing that a process patches reaches the next one", () => {
  const cwd = project({ "patches.scenario.cjs": fixture("patches.scenario.cjs") });
  const run = fuzz("patches.scenario.cjs", ["--runs", "50"], { cwd });
  expect(run).toMatchObject({ status: 0, test: { status: "pass" } });
  expect(run.test.faults_fired.kill).toBeGreaterThan(0);
});
