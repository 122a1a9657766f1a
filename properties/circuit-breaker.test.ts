import { fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/planted";

test("the circuit breaker passes under pauses and jumps", () => {
  const { status, stderr, test: result } = fuzz("models/circuit-breaker.model.ts", ["--runs", "300"]);
  expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass", runs: 300 } });
  expect(result.faults_fired.clock).toBeGreaterThan(0);
});

testPlantedBugs("circuit-breaker");
