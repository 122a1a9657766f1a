import path from "node:path";
import { ROOT, fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/reference-specs";
import { testInSimulator } from "./testing/simulator";

test.each([
  ["models/tuning-loop.model.ts", ["--runs", "10"]],
  ["models/tuning-loop/network.model.ts", ["--runs", "12", "--faults", "network,clock"]],
])("%s passes", (spec, flags) => {
  const { status, stderr, test: result } = fuzz(spec, flags);
  expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass" } });
});

describe("record", () =>
  testInSimulator("tuning-loop-cases.ts", { programs: { git: path.join(ROOT, "models/tuning-loop/git.js") } }));

testPlantedBugs("tuning-loop");
