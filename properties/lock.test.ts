import { fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/planted";

test.each([
  ["models/lock.model.ts", "posix", 50],
  ["models/lock.model.ts", "ext4", 25],
  ["models/lock/clock-jumps.model.ts", "posix", 25],
  ["models/shared-memory.model.ts", "posix", 16],
])("%s passes on %s with every family fired", (spec, profile, runs) => {
  const { status, stderr, test: result } = fuzz(spec, ["--runs", `${runs}`, "--fs", profile]);
  expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass", runs } });
  for (const family of ["kill", "powerLoss", "ioError", "clock"])
    expect(result.faults_fired[family]).toBeGreaterThan(0);
});

describe("lock", () => testPlantedBugs("lock"));
