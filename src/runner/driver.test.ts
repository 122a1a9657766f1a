import { pump } from "../sim/pump";
import type { Fault, Step } from "../types/plan";
import type { LoadedSpec } from "./loaded-spec";
import { loadModel, loadScenario } from "./testing/load";

const run = (spec: LoadedSpec, steps: Step[], narrate = false) =>
  pump(spec.run({ seed: 1, fs: "posix", steps }, { narrate }));
const add = (by: number, ...faults: Fault[]): Step => ({
  op: "command",
  name: "add",
  args: { by },
  process: 0,
  client: 0,
  faults,
});
const KILL: Fault = { kind: "kill", at: { syscall: "rename", nth: 1 } };
const EMPTY: Step = { op: "corrupt", file: 0, damage: "empty", choices: [] };

test("it records how each step ended, and opens a process that is down", async () => {
  const { failure, steps, fired } = await run(await loadModel(), [add(1), add(2, KILL), add(3)]);
  expect([failure, fired, steps.map(({ status }) => status)]).toEqual([
    undefined,
    { kill: 1 },
    ["returned", "cut", "returned"],
  ]);
  expect(steps[1]!.calls.at(-1)).toMatchObject({ syscall: "rename", writes: true });
});

test("one plan gives one trace, with a story or without, and another plan another", async () => {
  const spec = await loadModel();
  const { hash } = await run(spec, [add(1, KILL)]);
  expect((await run(spec, [add(1, KILL)], true)).hash).toEqual(hash);
  expect((await run(spec, [add(2, KILL)])).hash).not.toEqual(hash);
});

test("it stops at the first failure, and the story has heard of the fault", async () => {
  const spec = await loadModel("", 'fs.writeFileSync(dir + "/n", String(read(dir) + by))');
  const { failure, steps, story } = await run(
    spec,
    [add(1), add(2, { kind: "kill", at: { syscall: "write", nth: 1 } }), add(3)],
    true,
  );
  expect([failure?.kind, steps[2]?.status]).toEqual(["lost-write", "unreached"]);
  expect(story?.lines).toContainEqual(expect.objectContaining({ label: "KILLED", detail: "before write n" }));
});

test.each<[string, (keys: string) => Promise<LoadedSpec>, Step]>([
  ["model", loadModel, add(1)],
  ["scenario", loadScenario, { op: "workload", process: 0 }],
])("in a %s, it takes the steps that are faults, and damages only once", async (_, load, work) => {
  const spec = await load("survives: { corruption: { rollback: 1 }, clock: true }");
  const { failure, fired, steps } = await run(spec, [work, { op: "jump", ms: 5 }, EMPTY, EMPTY]);
  expect([failure, fired]).toEqual([undefined, { clock: 1, corruption: 1 }]);
  expect(steps.map(({ status }) => status)).toEqual(["returned", "returned", "returned", "unreached"]);
});

test("in a process that listens, commands that fail one after another can still be judged", async () => {
  const spec = await loadModel(
    'survives: { ioError: "durable" }, open: ({ dir }) => (require("node:net").createServer().listen(0).unref(), dir)',
  );
  const full: Fault = { kind: "diskFull", at: { syscall: "write", nth: 1 }, room: 0, shortages: 20 };
  const steps = Array.from({ length: 16 }, (_, n) => add(2 ** n, ...(n === 0 ? [full] : [])));
  expect(await run(spec, steps)).toMatchObject({ failure: undefined, inconclusive: undefined, fired: { ioError: 1 } });
});

test("a wait past recoverWithinMs is a hang, unless a pause accounts for it", async () => {
  const waiting = (ms: number) =>
    loadModel(
      "timing: { recoverWithinMs: 1000 }",
      `write(dir, read(dir) + by); return new Promise((done) => setTimeout(done, ${ms}));`,
    );
  expect((await run(await waiting(1500), [add(1)])).failure?.kind).toBe("hang");
  expect(
    (await run(await waiting(500), [add(1, { ...KILL, kind: "pause", ms: 5000 } as Fault)])).failure,
  ).toBeUndefined();
});

test.each([
  "Object.prototype.late = 1",
  "Object.assign(Object.prototype, { late: 1 })",
  'Object.defineProperty(Object.prototype, "late", { value: 1 })',
  'Reflect.set(Object.prototype, "late", 1)',
])("a patch to a shared prototype on a rare path ends with its process: %s", async (patch) => {
  const spec = await loadModel(
    'open: ({ dir }) => { if ("late" in {}) throw new Error("leaked"); return dir; }',
    `if (by === 7) ${patch}; write(dir, read(dir) + by)`,
  );
  for (let by = 0; by < 10; by++) {
    const steps = [{ op: "command", name: "add", args: { by }, process: 0, client: 0 }] as const;
    expect((await pump(spec.run({ seed: 1, fs: "posix", steps }))).failure).toBeUndefined();
  }
});
