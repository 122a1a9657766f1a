import fs from "node:fs";
import path from "node:path";
import { ROOT, cli, fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/reference-specs";

test("the circuit breaker passes under pauses and jumps", () => {
  const { status, stderr, test: result } = fuzz("models/circuit-breaker.model.ts", ["--runs", "60"]);
  expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass", runs: 60 } });
  expect(result.faults_fired.clock).toBeGreaterThan(0);
});

testPlantedBugs("circuit-breaker");

test("the command line too fails a planted bug's counterexample under its patch", () => {
  const folder = "corpus/circuit-breaker";
  const file = fs.readdirSync(path.join(ROOT, folder)).find((name) => /^\d\d-/.test(name))!;
  const patch = `models/planted/${path.basename(file, ".json")}.patch`;
  const { status, stdout, stderr } = cli(["replay", `${folder}/${file}`, "--patch", patch, "--json"]);
  expect({ status, stderr }).toMatchObject({ status: 1 });
  expect(JSON.parse(stdout).failed).toBe(1);
});
