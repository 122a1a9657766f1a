import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fuzz, project } from "./testing/cli";

const FIXTURES = path.join(__dirname, "fixtures/children");
/** Each synchronous wait re-executes its process, so one spec for all would cost many times as much. */
const PROBES_IN_SPEC = 3;
const filesIn = (folder: string) =>
  Object.fromEntries(fs.readdirSync(folder).map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]));

describe("probes of child_process and of watching files", () => {
  let answers: Record<string, unknown>;

  const compareWith = (expected: object, runs: number) => {
    const entries = Object.entries(expected);
    const specs = Array.from({ length: Math.ceil(entries.length / PROBES_IN_SPEC) }, (_, index) => {
      const some = Object.fromEntries(entries.slice(index * PROBES_IN_SPEC, (index + 1) * PROBES_IN_SPEC));
      return [`${index}.scenario.cjs`, `module.exports = require("./parity.cjs")(${JSON.stringify(some)});`];
    });
    return fuzz(".", ["--runs", String(runs)], {
      cwd: project({ ...filesIn(FIXTURES), ...Object.fromEntries(specs) }),
    });
  };

  beforeAll(() => {
    const args = [path.join(FIXTURES, "probes.cjs"), project()];
    answers = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8", timeout: 120_000 }));
  });

  test("give real Node's answers in a simulated process", () => {
    const { status, report } = compareWith(answers, 3);
    expect(report.tests.flatMap(({ failures }: any) => failures)).toEqual([]);
    expect(status).toBe(0);
  });

  test("fail when one answer differs", () => {
    expect(compareWith({ handlers: [] }, 1)).toMatchObject({ status: 1, test: { status: "fail" } });
  });
});
