// Stores whose verdict is known by construction get that verdict, under a model and under a scenario.
import fc from "fast-check";
import { designs, modelOf, scenarioOf, verdictOf } from "./testing/generated-stores";
import { campaign } from "./testing/specs";

const STORES = Number(process.env.POWERCUT_STORES ?? 16);
const STORES_PER_CAMPAIGN = 20;
const drawn = fc.sample(fc.noBias(designs), { seed: Number(process.env.POWERCUT_STORES_SEED ?? 1), numRuns: STORES });

test("both verdicts are drawn", () => {
  expect(new Set(drawn.map(verdictOf))).toEqual(new Set(["pass", "fail"]));
});

for (let first = 0; first < STORES; first += STORES_PER_CAMPAIGN) {
  const some = drawn.slice(first, first + STORES_PER_CAMPAIGN);
  describe.each([
    ["model", modelOf],
    ["scenario", scenarioOf],
  ])(`from store ${first + 1}, as a %s`, (_, specOf) => {
    const verdict = campaign(
      Object.fromEntries(some.map((design) => [JSON.stringify(design), specOf(design)])),
      ["--runs", "100"],
      { shrink: false },
    );

    test.each(some)("%j", (design) => {
      const { status, failures, inconclusive } = verdict(JSON.stringify(design));
      expect(`${status}: ${failures[0]?.story ?? inconclusive[0]?.problem}`).toMatch(
        new RegExp(`^${verdictOf(design)}:`),
      );
    });
  });
}
