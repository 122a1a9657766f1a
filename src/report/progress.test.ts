import type { Progress } from "../types/result";
import { ProgressDisplay, isLive, tellProgress } from "./progress";

const START: Progress = {
  name: "kv",
  spec: 2,
  specs: 5,
  stage: "exploring",
  beganAt: 0,
  runs: 0,
  faults: 0,
  failures: 0,
  plannedRuns: 10_000,
  deadline: Infinity,
};

beforeEach(() => jest.useFakeTimers({ now: 0 }));
afterEach(() => jest.useRealTimers());

function display(live: boolean, columns?: number) {
  const written: string[] = [];
  return { written, shown: new ProgressDisplay({ write: (text) => written.push(text), columns }, live) };
}

test.each<[Partial<Progress>, string]>([
  [{}, "0/10,000 runs"],
  [{ runs: 2000, faults: 3100 }, "2,000/10,000 runs, 500/s, 3,100 faults, 16 s left"],
  [{ runs: 2000, failures: 1, deadline: 5000 }, "2,000/10,000 runs, 500/s, 0 faults, 1 failure, 5 s left"],
  [{ plannedRuns: Infinity, deadline: 3_725_000 }, "0 runs, 1 h 2 min left"],
  [{ stage: "shrinking", runs: 17 }, "shrinking a failure, after 17 runs"],
])("%j", (change, text) => {
  expect(tellProgress({ ...START, ...change }, 4000, 0)).toBe(`[2/5] kv: ${text}`);
});

test("a log gets a plain line every 30 s, and none once it has stopped", () => {
  const { written, shown } = display(false);
  shown.update(START);
  jest.advanceTimersByTime(20_000);
  shown.update({ ...START, name: "k\u001bv", runs: 2000 });
  jest.advanceTimersByTime(10_000);
  shown.stop();
  jest.advanceTimersByTime(60_000);
  expect(written).toEqual(["[2/5] k\\u001bv: 2,000/10,000 runs, 100/s, 0 faults, 1 min 10 s left, busy for 10 s\n"]);
});

test("the line moves each second while one run takes several", () => {
  const { written, shown } = display(true);
  shown.update(START);
  jest.advanceTimersByTime(3000);
  shown.stop();
  const seconds = new Set(written.flatMap((line) => /busy for (\d) s/.exec(line)?.[1] ?? []));
  expect([...seconds]).toEqual(["1", "2", "3"]);
});

test("a terminal gets one line that fits it, which is erased at the end", () => {
  const { written, shown } = display(true, 20);
  shown.update(START);
  jest.advanceTimersByTime(200);
  shown.stop();
  expect(written).toEqual(["\r\u001b[2K\u001b[?7l[2/5] kv: 0/10,0...\u001b[?7h", "\r\u001b[2K"]);
});

test.each([
  [true, {}, true],
  [false, {}, false],
  [true, { CI: "true" }, false],
  [true, { TERM: "dumb" }, false],
])("a terminal: %s, with %j, is live: %s", (isTTY, env, live) => {
  expect(isLive({ write: () => undefined, isTTY }, env)).toBe(live);
});
