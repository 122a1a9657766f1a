// What needs a prepared project and no history: wording, refusals, edited files, odd replies and odd test output.
// Unlike those of models/cases, these are asynchronous. Each has a folder of its own, of which the model knows nothing.
import assert from "node:assert";
import { mkdtempSync } from "node:fs";
import { fc } from "powercut";
import { COMMITS, type Commands, type Define } from "../expected";
import { Desk, NOW_MS, replace, type Case } from "./desk";
import { FILE_TOPICS } from "./files";
import { JOB_TOPICS } from "./jobs";
import { LOCK_TOPICS } from "./locking";
import { RECORD_TOPICS } from "./records";
import { RETRY_TOPICS } from "./retries";
import { USAGE_TOPICS } from "./usage";

type Topics = Record<string, Case[]>;

const TOPICS: Topics = {
  ...USAGE_TOPICS,
  ...FILE_TOPICS,
  ...LOCK_TOPICS,
  ...RECORD_TOPICS,
  ...JOB_TOPICS,
  ...RETRY_TOPICS,
};
/** One command plays this many: enough that a short campaign meets every case, and no dearer than a `plan`. */
const BATCH_CASES = 3;

/** A timer that a command leaves behind would keep the program from ending. */
function watchedTimers(pending: Set<unknown>): object {
  const starting =
    (start: (callback: () => void, ms: number) => unknown) =>
    (callback: () => void, ms: number): unknown => {
      const timer = start(callback, ms);
      pending.add(timer);
      return timer;
    };
  const clearing = (clear: typeof clearTimeout) => (timer: NodeJS.Timeout) => {
    pending.delete(timer);
    clear(timer);
  };
  return {
    setTimeout: starting(setTimeout),
    setInterval: starting(setInterval),
    clearTimeout: clearing(clearTimeout),
    clearInterval: clearing(clearInterval),
  };
}

function steady(result: unknown, root: string): unknown {
  const text = JSON.stringify(result)
    .replaceAll(root, "ROOT")
    .replace(/\d{4}-\d\d-\d\dT[\d:.]{12}Z/g, "TIME")
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "UUID")
    .replace(/ of 5 in \d+\.\d s/g, " of 5 in N s");
  return JSON.parse(text);
}

async function play({ files = {}, run, gives }: Case, dir: string): Promise<unknown> {
  Object.assign(process.env, { HEAD_COMMIT: COMMITS[0], TESTS_AS_IN: COMMITS[0], NEW_TEST: "" });
  const desk = new Desk(`${mkdtempSync(`${dir}/case-`)}/project`);
  desk.write(files);
  const timers = new Set<unknown>();
  const restorers = [
    replace(globalThis, { fetch: desk.planner.fetch, ...watchedTimers(timers) }),
    replace(Date, { now: () => NOW_MS }),
  ];
  try {
    const result = steady(await run(desk), desk.root);
    // Thrown, since the engine excuses a throw only if it did kill a child.
    if (desk.childFailed) assert.deepEqual(result, gives);
    return timers.size > 0 ? "a timer was left running" : result;
  } finally {
    for (const restore of restorers) restore();
    delete process.env.GIT_COMPLAINT;
  }
}

/** By names such as "locking 2". */
function batchesOf(topics: Topics): Map<string, Case[]> {
  const batches = new Map<string, Case[]>();
  for (const [topic, cases] of Object.entries(topics)) {
    for (let index = 0; index * BATCH_CASES < cases.length; index++) {
      batches.set(`${topic} ${index + 1}`, cases.slice(index * BATCH_CASES, (index + 1) * BATCH_CASES));
    }
  }
  return batches;
}

export function anyCases(command: Define): Commands[string] {
  const batches = batchesOf(TOPICS);
  return command({
    args: { batch: fc.noBias(fc.constantFrom(...batches.keys())) },
    run: async (_system, { batch }, { dir }) => {
      const results: unknown[] = [];
      for (const each of batches.get(batch)!) results.push(await play(each, dir));
      return results;
    },
    model: (_state, { batch }) => batches.get(batch)!.map(({ gives }) => gives),
  });
}
