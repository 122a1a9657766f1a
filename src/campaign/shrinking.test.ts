import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { BeyondLimits, EngineBug } from "../types/errors";
import { shrinkFailure } from "./shrinking";
import { emptyTally } from "./tally";
import { concludeSpec } from "./verdict";

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "powercut-test-")));
afterAll(() => fs.rmSync(folder, { recursive: true }));

/** Its plan is known by its seed. */
const finding = (seed: number): any => ({
  failure: { kind: "hang", signature: "hang", headline: "" },
  plan: { seed, fs: "posix", steps: [] },
  promises: {},
});
const unshrunk = (run: number) => ({ run, key: `${run}`, finding: finding(100 + run), trimmed: finding(50).plan });
const block = (...runs: number[]) => ({ from: 0, tally: emptyTally(), unshrunkFailures: runs.map(unshrunk) });

/** Gives the seeds of the saved plans: at the start of each job, and at the end. */
async function conclude(blocks: object[], shrink: () => unknown, corpus = fs.mkdtempSync(`${folder}/`)) {
  const saved = () =>
    fs
      .readdirSync(`${corpus}/a`)
      .map((name) => JSON.parse(fs.readFileSync(`${corpus}/a/${name}`, "utf8")).seed)
      .sort();
  const during: number[][] = [];
  const pool: any = { run: async (job: string) => (during.push(saved()), job === "retell" ? finding(50) : shrink()) };
  const evidence: any = {
    file: `${folder}/a.model.ts`,
    facts: { name: "a", commands: [] },
    families: [],
    replayed: async () => ({ failures: [], inconclusiveReasons: [], notes: [] }),
    blocks: () => blocks,
    shrunk: (each: any, onTrimmed: any) => shrinkFailure(pool, { file: "", config: {} as any }, each, onTrimmed),
    interrupted: () => blocks.some((each) => "inconclusive" in each),
  };
  const result = await concludeSpec(evidence, { corpus, keepGoing: true });
  return { result, during, after: saved(), corpus };
}

test("a failure is on the disk at every stage, and only its shrunk form stays", async () => {
  const { during, after, result } = await conclude([block(0)], () => ({ finding: finding(1) }));
  expect({ during, after, notes: result.notes }).toEqual({ during: [[100], [50]], after: [1], notes: [] });
});

test("failures that shrink to one leave one file", async () => {
  const { during, after } = await conclude([block(0, 1)], () => ({ finding: finding(1) }));
  expect({ first: during[0], after }).toEqual({ first: [100, 101], after: [1] });
});

test.each([new BeyondLimits("it stalled", ""), new EngineBug("it died")])("it is reported after %s", async (error) => {
  const { after, result } = await conclude([block(0)], () => Promise.reject(error));
  expect(after).toEqual([50]);
  expect(result).toMatchObject({
    status: "fail",
    notes: [expect.stringMatching(/not fully shrunk.*it (stalled|died)/)],
  });
});

test("a run that does not fail again leaves no file", async () => {
  const { after, result } = await conclude([block(0)], () => ({
    inconclusive: { problem: "unrepeatable", remedy: "" },
  }));
  expect({ after, status: result.status }).toEqual({ after: [], status: "inconclusive" });
});

test("the file of an earlier campaign is not removed", async () => {
  const { corpus } = await conclude([block(0)], () => undefined);
  expect((await conclude([block(0)], () => ({ finding: finding(1) }), corpus)).after).toEqual([1, 50]);
});

test("an interrupt loses no failure of the block that it cut off, or of a later one", async () => {
  const cutOff = { from: 0, inconclusive: { problem: "", remedy: "" }, unshrunkFailures: [unshrunk(0)] };
  const { during } = await conclude([cutOff, block(1)], () => ({ finding: finding(1) }));
  expect(during[0]).toEqual([100, 101]);
});
