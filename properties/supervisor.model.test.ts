import { fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/planted";

test.each(["models/supervisor.model.ts", "models/supervisor/first-start.model.ts"])(
  "%s passes under all its faults",
  (spec) => {
    const { status, stderr, test: result } = fuzz(spec, ["--runs", "10"]);
    expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass", runs: 10 } });
    expect(Object.keys(result.faults_fired).sort()).toEqual(["ioError", "kill", "network", "powerLoss"]);
  },
);

testPlantedBugs("supervisor");
