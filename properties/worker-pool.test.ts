import path from "node:path";
import type { WorkerLimits } from "../src/campaign/workers/limits";
import type { WorkerPool } from "../src/campaign/workers/worker-pool";
import { ROOT } from "./testing/cli";

const built = jest.requireActual<{ WorkerPool: typeof WorkerPool }>(
  path.join(ROOT, "dist/campaign/workers/worker-pool.js"),
);

let pool: WorkerPool<string>;
afterEach(() => pool.close());

function start(limits: Partial<WorkerLimits> = {}, size = 1) {
  pool = new built.WorkerPool(size, {
    entry: path.join(ROOT, "properties/fixtures/pool/worker.cjs"),
    setup: "given",
    limits: { heapMb: 32, stallMs: 60_000, graceMs: 60_000, ...limits },
  });
}

test("threads start when they are needed, and more jobs than workers wait their turn", async () => {
  start({}, 2);
  expect(await pool.submit("setup")).toBe("given");
  expect(pool.threads).toBe(1);
  const threads = await Promise.all(Array.from({ length: 5 }, () => pool.submit("thread")));
  expect(new Set(threads).size).toBe(2);
  expect(await pool.map([1, 2, 3], async (item) => `${await pool.submit("setup")} ${item}`)).toEqual([
    "given 1",
    "given 2",
    "given 3",
  ]);
});

test("each topic keeps its worker while it has jobs, also those that follow from a result", async () => {
  start({}, 2);
  async function threadsOf(topic: string) {
    const threads = new Set();
    for (let round = 0; round < 3; round++) threads.add(await pool.submit("thread", { topic }));
    return [...threads];
  }
  const threads = await Promise.all(["a", "b", "c"].map(threadsOf));
  expect(threads.map(({ length }) => length)).toEqual([1, 1, 1]);
  expect(threads[0]).not.toEqual(threads[1]);
});

test.each([
  ["misuse", { name: "UsageError", problem: "the problem", remedy: "The remedy.", place: "a.ts:1" }, false],
  ["beyond", { name: "BeyondLimits", problem: "too large", remedy: "Use less." }, true],
  ["bug", { name: "EngineBug", message: expect.stringContaining("TypeError: broken") }, true],
  ["exit", { name: "EngineBug", message: "a worker exited with code 3" }, true],
  ["allocate", { name: "BeyondLimits", problem: "a run used more than 32 MB of memory" }, true],
])("the job %s fails alone, with the right kind of error", async (job, error, replaced) => {
  start();
  const before = await pool.submit("thread");
  await expect(pool.submit(job)).rejects.toMatchObject(error);
  expect((await pool.submit("thread")) !== before).toBe(replaced);
});

test("a job without a heartbeat is given up on", async () => {
  start({ stallMs: 200 });
  await expect(pool.submit("stall")).rejects.toMatchObject({ problem: expect.stringContaining("more than 0.2 s") });
  expect(pool.threads).toBe(0);
});

test("a job that is computing learns that it is cancelled, or interrupted", async () => {
  start();
  const controller = new AbortController();
  const { signal } = controller;
  expect(await pool.submit("untilCancelled", { signal, onPartial: () => controller.abort() })).toBe("stopped");
  expect(await pool.submit("untilInterrupted", { onPartial: () => pool.interrupt() })).toBe("stopped");
});

test("a job that ignores an interrupt is cut off, and so are those that wait", async () => {
  start({ graceMs: 0 });
  const jobs = [pool.submit("endless", { onPartial: () => pool.interrupt() }), pool.submit("thread")];
  const cutOff = { reason: { problem: "it was interrupted" } };
  expect(await Promise.allSettled(jobs)).toMatchObject([cutOff, cutOff]);
});

test("no thread starts once the pool is closed", async () => {
  start();
  await pool.close();
  await expect(pool.submit("thread")).rejects.toMatchObject({ name: "BeyondLimits" });
  expect(pool.threads).toBe(0);
});
