import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fuzz, project } from "./testing/cli";

const FIXTURES = path.join(__dirname, "fixtures/children");
const filesIn = (folder: string) =>
  Object.fromEntries(fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]));

describe("probes of child_process and of watching files", () => {
  let answers: Record<string, unknown>;

  const compareWith = (expected: object, runs: number) => {
    const cwd = project({ ...filesIn(FIXTURES), "expected.json": JSON.stringify(expected) });
    return fuzz("parity.scenario.cjs", ["--runs", String(runs)], { cwd });
  };

  beforeAll(() => {
    const args = [path.join(FIXTURES, "probes.cjs"), project()];
    answers = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8", timeout: 120_000 }));
  });

  test("give real Node's answers in a simulated process", () => {
    const { status, test: result } = compareWith(answers, 3);
    expect(result.failures).toEqual([]);
    expect(status).toBe(0);
  });

  test("fail when one answer differs", () => {
    expect(compareWith({ handlers: [] }, 1)).toMatchObject({ status: 1, test: { status: "fail" } });
  });
});
