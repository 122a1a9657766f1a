import { fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/planted";

test.each([
  ["models/tuning-loop.model.ts", ["--runs", "20"]],
  ["models/tuning-loop/network.model.ts", ["--runs", "40", "--faults", "network,clock"]],
])("%s passes", (spec, flags) => {
  const { status, stderr, test: result } = fuzz(spec, flags);
  expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass" } });
});

testPlantedBugs("tuning-loop");
