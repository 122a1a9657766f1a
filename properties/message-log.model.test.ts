import { fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/planted";

test.each(["models/message-log.model.ts", "models/message-log/operator.model.ts"])("%s passes", (spec) => {
  const { status, test } = fuzz(spec, ["--runs", "16"]);
  expect(test).toMatchObject({ status: "pass" });
  expect(Object.keys(test.faults_fired).sort()).toEqual(["ioError", "kill", "network", "powerLoss"]);
  expect(status).toBe(0);
});

testPlantedBugs("message-log");
