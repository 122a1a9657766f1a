import { emptyTally } from "./tally";
import { concludeSpec } from "./verdict";

/** Each block is its first run, and how many it made. */
async function isExhaustive(blocks: [number, number][]) {
  const evidence: any = {
    file: "a.scenario.ts",
    facts: { name: "a", commands: [], durable: [] },
    families: ["kill"],
    replayed: async () => ({ failures: [], inconclusiveReasons: [], notes: [] }),
    blocks: () =>
      blocks.map(([from, runs]) => ({
        from,
        tally: { ...emptyTally(), runs },
        unshrunkFailures: [],
        exhaustiveAt: 150,
      })),
    interrupted: () => false,
  };
  return (await concludeSpec(evidence, { corpus: undefined, keepGoing: false })).exhaustive;
}

test("later runs do not make up for crash points that were left out", async () => {
  expect(
    await isExhaustive([
      [0, 100],
      [100, 50],
    ]),
  ).toBe(true);
  expect(
    await isExhaustive([
      [0, 100],
      [200, 100],
    ]),
  ).toBe(false);
  expect(
    await isExhaustive([
      [0, 99],
      [100, 100],
    ]),
  ).toBe(false);
});
