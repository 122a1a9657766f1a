import { execFileSync } from "node:child_process";
import path from "node:path";
import expected from "../fixtures/threads/expected.json";
import { project } from "../testing/cli";

// properties/threads.test.ts holds the simulation to the same answers.
test("real Node gives the recorded answers to the probes of threads and clusters", () => {
  const args = [path.join(__dirname, "../fixtures/threads/probes.cjs"), project()];
  expect(JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8", timeout: 120_000 }))).toEqual(expected);
});
