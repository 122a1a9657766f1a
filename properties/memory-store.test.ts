import { fuzz } from "./testing/cli";
import { testPlantedBugs } from "./testing/planted";

const CRASHES_AND_ERRORS = ["kill", "powerLoss", "ioError"];

describe.each(["posix", "ext4"])("on %s", (profile) => {
  test.each([
    ["models/memory-store.model.ts", [...CRASHES_AND_ERRORS, "corruption"]],
    ["models/memory-store/by-hand.model.ts", CRASHES_AND_ERRORS],
  ])("%s passes with every family fired", (spec, families) => {
    const { status, stderr, test: result } = fuzz(spec, ["--runs", "25", "--fs", profile]);
    expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass", runs: 25 } });
    for (const family of families) expect(result.faults_fired[family]).toBeGreaterThan(0);
  });
});

testPlantedBugs("memory-store");
