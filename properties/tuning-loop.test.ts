import { fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/planted";

test.each([
  ["models/tuning-loop.model.ts", "30"],
  ["models/tuning-loop/network.model.ts", "40"],
])("%s passes", (spec, runs) => {
  const { status, stderr, test: result } = fuzz(spec, ["--runs", runs]);
  expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass" } });
});

testPlantedBugs("tuning-loop");
