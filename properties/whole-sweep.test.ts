import fs from "node:fs";
import path from "node:path";
import { cli, project } from "./testing/cli";
import { scenario } from "./testing/specs";

function run(cwd: string, ...args: string[]) {
  const { status, stdout, stderr } = cli([...args, "--json"], { cwd });
  expect(stderr).toBe("");
  const { duration_ms, ...test } = JSON.parse(stdout).tests[0];
  return { status, test };
}

describe("with no --runs", () => {
  const cwd = project({
    "a.scenario.mjs": scenario(`survives: { powerLoss: "opens", clock: true },
      workload: ({ dir, ack }) => (fs.writeFileSync(dir + "/big", "x".repeat(300)), ack()),
      recover: ({ dir }) => fs.readdirSync(dir)`),
  });
  let whole: ReturnType<typeof run>;
  beforeAll(() => void (whole = run(cwd, "fuzz", ".", "--seed", "1", "--workers", "1")));

  test("a scenario is swept whole, its clock is sampled, and the reports say where the bound was met", () => {
    expect(whole.test).toMatchObject({ status: "pass", exhaustive: true, sweep: { complete: true, image_bound: 256 } });
    expect(whole.test.sweep.bound_met).toBeGreaterThan(0);
    expect(whole.test.distinct_states).toBeGreaterThan(256);
    expect(whole.test.faults_fired.clock).toBeGreaterThan(0);
    const html = fs.readFileSync(path.join(cwd, "reports/fuzz.html"), "utf8");
    expect(html).toContain(`judged ${whole.test.distinct_states} distinct states`);
    expect(html).toContain("it is 256 for a crash point");
  });

  test("shards on two workers add up to the same result, and each says that it is a part", () => {
    for (const shard of ["1/2", "2/2"]) {
      const { test } = run(cwd, "fuzz", ".", "--seed", "1", "--workers", "2", "--shard", shard, "--reports", "shards");
      if (shard === "2/2") expect(test.sweep.complete).toBe(false);
    }
    expect(run(cwd, "merge", "shards")).toEqual(whole);
  });
});
