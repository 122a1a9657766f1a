import { cli, project } from "./testing/cli";
import { model, scenario } from "./testing/specs";

const cwd = project({
  "models/a.model.mjs": model('name: "daily"'),
  "models/b.scenario.mjs": scenario('name: "slow", nightly: true'),
});

test.each([
  [[], ["daily"], ["Left for --nightly: slow."]],
  [["--nightly"], ["daily", "slow"], []],
  [["models", "slow"], ["daily", "slow"], []],
])("fuzz %j runs %j", (args, names, notes) => {
  const report = JSON.parse(cli(["fuzz", ...args, "--seed=1", "--runs=20", "--workers=1", "--json"], { cwd }).stdout);
  expect(report.tests.map(({ test }: { test: string }) => test)).toEqual(names);
  expect(report.notes).toEqual(notes);
});
