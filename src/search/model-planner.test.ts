import path from "node:path";
import { explore, shrinkLastRun } from "../campaign/blocks";
import { formatCounterexample, parseCounterexample } from "../campaign/counterexample";
import { PLAIN } from "../report/story";
import { timeline } from "../report/timeline";
import { load, loadModel } from "../runner/testing/load";
import type { LoadedSpec } from "../runner/loaded-spec";
import { pump } from "../sim/pump";
import type { RunOutcome } from "../types/outcome";
import { isCommand } from "../types/plan";
import type { Finding } from "../types/result";
import { Explorer } from "./explorer";
import { BLOCK_RUNS } from "./planner";

const never = () => false;
const SPECS = JSON.stringify(path.join(__dirname, "testing/deep-bugs.cjs"));
const loadCase = (call: string, correct: boolean) => load(`require(${SPECS}).${call.replace("(", `(${correct}, `)}`);
const configOf = (spec: LoadedSpec) => ({ seed: 1, fs: "posix", families: spec.settings.families }) as const;

/** The first failure of one block, shrunk. */
async function hunt(spec: LoadedSpec, block: number): Promise<Finding | undefined> {
  const [config, from] = [configOf(spec), block * BLOCK_RUNS];
  const explorer = new Explorer(spec, config);
  const { unshrunkFailures, tally } = await pump(
    explore(explorer, { config, from, to: from + BLOCK_RUNS }, false, never),
  );
  expect(tally.inconclusiveRuns).toBe(0);
  const [failure] = unshrunkFailures;
  const shrunk = failure && (await pump(shrinkLastRun(explorer, { config, from, to: failure.run + 1 }, never)));
  return (shrunk as { finding: Finding } | undefined)?.finding;
}

async function outcomesOf(spec: LoadedSpec, runs: number): Promise<RunOutcome[]> {
  const planner = await pump(new Explorer(spec, configOf(spec)).planner(0));
  const outcomes: RunOutcome[] = [];
  for (let run = 0; run < runs; run++) {
    outcomes.push(await pump(spec.run(planner.plan(run))));
    planner.learn(outcomes[run]!);
  }
  return outcomes;
}

const valuesOf = ({ plan }: Finding) => plan.steps.flatMap((step) => (step.op === "command" ? [step.args.value] : []));

const CASES: [title: string, call: string, block: number, check: (finding: Finding) => void][] = [
  [
    "compaction after 80 changes",
    "compacting(80)",
    0,
    ({ plan, story }) => {
      expect(plan.steps.filter(isCommand)).toHaveLength(80);
      const lines = timeline(story!, PLAIN);
      expect(lines.length).toBeLessThan(45);
      expect(lines.join("\n")).toMatch(/\.\.\. \d\d more commands: /);
    },
  ],
  [
    "a daily sweep",
    "sweeping(86_400_000)",
    0,
    ({ plan }) =>
      expect(plan.steps.reduce((ms, step) => ms + (step.op === "wait" ? step.ms : 0), 0) / 86_400_000).toBeCloseTo(1),
  ],
  [
    "a daily sweep behind a heartbeat each minute",
    "sweeping(86_400_000, 60_000)",
    1,
    ({ plan }) => expect(plan.steps.some((step) => step.op === "wait" && step.advances)).toBe(true),
  ],
  [
    "a value over 4 KiB",
    "clipping(fc.string({ maxLength: 5000 }), 4096)",
    0,
    (finding) => expect(valuesOf(finding)).toEqual([expect.stringMatching(/^.{4097}$/)]),
  ],
  [
    "a pid file that trusts its own pid",
    'pidFile(["ELOCKED"])',
    0,
    ({ plan, failure }) => {
      expect(failure.headline).toBe("open is refused for ever");
      expect(plan.steps.flatMap(({ faults = [] }) => faults)).toHaveLength(1);
    },
  ],
];

test.each(CASES)("a bug in %s is found and saved, and its correct twin passes", async (_, call, block, check) => {
  const spec = await loadCase(call, false);
  const finding = (await hunt(spec, block))!;
  check(finding);
  const { plan } = parseCounterexample(
    formatCounterexample({ spec: "s", name: "n", found: "", plan: finding.plan }),
    "f",
  );
  expect((await pump(spec.run(plan))).failure?.signature).toBe(finding.failure.signature);
  expect(await hunt(await loadCase(call, true), block)).toBeUndefined();
});

test("reusePid never gives a process the pid of its predecessor", async () => {
  const spec = await loadCase("pidFile([])", false);
  const failureWith = async (pid: object) => {
    const steps = [
      { op: "open", process: 0, faults: [{ kind: "kill", at: "return" }] },
      { op: "open", process: 0, ...pid },
    ] as const;
    return (await pump(spec.run({ seed: 1, fs: "posix", steps }))).failure?.actual;
  };
  expect(await failureWith({ reusePid: true })).toBeUndefined();
  expect(await failureWith({ samePid: true })).toContain("already running");
});

test("a process that is alone is killed only where the disk has changed", async () => {
  const outcomes = await outcomesOf(await loadModel(), 40);
  const faults = outcomes.flatMap(({ steps }) => steps.flatMap(({ step }) => step.faults ?? []));
  expect(new Set(faults.flatMap(({ at }) => (typeof at === "object" ? at.syscall : [])))).toEqual(
    new Set(["write", "rename"]),
  );
});

test("a costly command gets shorter long runs than a cheap one", async () => {
  const longest = async (calls: number) => {
    const run = `for (let i = 0; i < ${calls}; i++) fs.existsSync(dir); write(dir, read(dir) + by)`;
    return Math.max(...(await outcomesOf(await loadModel("", run), 41)).map(({ steps }) => steps.length));
  };
  expect(await longest(0)).toBeGreaterThan(100);
  expect(await longest(60)).toBeLessThan(70);
});

test("a short campaign reaches a command that is allowed only just after another", async () => {
  const spec = await loadModel(`commands: (command) => ({
    ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => ["set" + n, command({ run: (dir) => write(dir, n), model: (state) => void (state.n = n) })])),
    rare: command({ when: (state) => state.n === 7, run: read, model: (state) => state.n }),
  })`);
  const steps = (await outcomesOf(spec, 20)).flatMap((outcome) => outcome.steps);
  expect(steps.some(({ step, status }) => step.op === "command" && step.name === "rare" && status === "returned")).toBe(
    true,
  );
});
