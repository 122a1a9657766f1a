import type { LoadedSpec } from "../runner/loaded-spec";
import { loadModel } from "../runner/testing/load";
import { pump } from "../sim/pump";
import type { Plan } from "../types/plan";
import type { CallDigests } from "../types/result";
import { recordCalls } from "./call-digests";
import { replayPlan } from "./replaying";

const IN_PLACE = 'fs.writeFileSync(dir + "/n", String(n));';
const ADD = { op: "command", process: 0, client: 0, name: "add", args: { by: 1 } } as const;
const PLAN: Plan = {
  seed: 1,
  fs: "posix",
  steps: [ADD, { ...ADD, faults: [{ kind: "kill", at: { syscall: "write", nth: 1 } }] }],
};

const counter = (save: string) => loadModel("", `const n = read(dir) + by; ${save}`);
const others = (count: number) => `for (let i = 0; i < ${count}; i++) fs.writeFileSync(dir + "/other", "1");`;
const replay = (spec: LoadedSpec, calls?: CallDigests) => pump(replayPlan(spec, PLAN, () => false, { calls }));

let recorded: CallDigests;
beforeAll(async () => void (recorded = await pump(recordCalls(await counter(IN_PLACE), PLAN))));

test("a plan whose calls are as recorded is not varied, and one without a record is", async () => {
  const spec = await counter("write(dir, n)");
  expect((await replay(spec, await pump(recordCalls(spec, PLAN)))).tally.runs).toBe(2);
  expect((await replay(spec, {})).tally.runs).toBeGreaterThan(2);
});

test.each([
  ["behind many of the same name", `${others(40)} ${IN_PLACE}`],
  [
    "to a call of another name",
    `fs.writeFileSync(dir + "/kept" + n, String(n)); fs.rmSync(dir + "/n", { force: true }); fs.symlinkSync("kept" + n, dir + "/n");`,
  ],
])("a bug whose call has moved %s is found", async (_, save) => {
  expect((await replay(await counter(`${others(1)} ${save}`), recorded)).finding).toBeDefined();
});

test("the same calls on other files count as moved", async () => {
  const [first, second] = [await counter(`${IN_PLACE} ${others(1)}`), await counter(`${others(1)} ${IN_PLACE}`)];
  expect((await replay(second, await pump(recordCalls(first, PLAN)))).finding).toBeDefined();
});

test("a fix that has moved the calls for good costs a fraction of the full variation", async () => {
  const fixed = await counter(
    'for (let i = 0; i < 100; i++) fs.mkdirSync(dir + "/" + i, { recursive: true }); write(dir, n);',
  );
  const [bounded, full] = [await replay(fixed, recorded), await replay(fixed)];
  expect([bounded.finding, full.finding]).toEqual([undefined, undefined]);
  expect(bounded.tally.runs).toBeLessThan(full.tally.runs / 3);
});
