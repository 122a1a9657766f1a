import { explore } from "../campaign/blocks";
import type { LoadedSpec } from "../runner/loaded-spec";
import { Forks } from "../runner/scenario/forks";
import { loadScenario } from "../runner/testing/load";
import { pump } from "../sim/pump";
import type { Routine } from "../sim/pump";
import type { RunOutcome } from "../types/outcome";
import type { Plan } from "../types/plan";
import { Explorer } from "./explorer";

const explorerOf = (spec: LoadedSpec) =>
  new Explorer(spec, { seed: 1, fs: "posix", families: spec.settings.families, sweep: true });

/** The branches of a sweep, without its samples. Each is run with its shortcuts and without. */
function* branchesOf(spec: LoadedSpec): Routine<{ plan: Plan; quick: RunOutcome; plain: RunOutcome }[]> {
  const explorer = explorerOf(spec);
  const planner = yield* explorer.planner(0);
  const made = [];
  for (let run = 0, { runs } = (yield* explorer.sweepSize())!; run < runs; run++) {
    const [branches, forks] = [planner.branches?.(run), new Forks()];
    for (let next = branches?.next(); next && !next.done; next = branches!.next(made.at(-1)!.quick)) {
      const plan = next.value;
      made.push({
        plan,
        quick: yield* spec.run(plan, { judged: explorer.judged, forks }),
        plain: yield* spec.run(plan),
      });
    }
  }
  return made;
}

const sweep = async (keys: string) => pump(branchesOf(await loadScenario(keys)));
const CRASHES = 'survives: { kill: "opens", powerLoss: "opens" }';
const LISTING = 'fs.readdirSync(dir).map((name) => name + fs.readFileSync(dir + "/" + name, "latin1"))';

describe.each([
  ["a rename", `${CRASHES}, recover: ({ dir }) => ${LISTING}`, true],
  [
    "a recovery that writes",
    `${CRASHES}, workload: ({ dir, ack }) => (fs.mkdirSync(dir + "/d", { recursive: true }), ack()),
     recover: ({ dir }) => (fs.mkdirSync(dir + "/seen", { recursive: true }), fs.readdirSync(dir))`,
    true,
  ],
  [
    "a crash in the recovery from damage",
    `survives: { kill: "opens", corruption: { rollback: 9 } },
     recover: ({ dir }) => (fs.rmSync(dir + "/n", { force: true }), ${LISTING})`,
    true,
  ],
  [
    "files of setup that are changed, linked and removed",
    `${CRASHES}, setup: ({ dir }) => ["a", "b"].forEach((name) => fs.writeFileSync(dir + "/" + name, name)),
     workload: ({ dir, ack }) => { fs.rmSync(dir + "/a", { force: true }); fs.linkSync(dir + "/b", dir + "/a"); fs.appendFileSync(dir + "/a", "x"); ack(); },
     recover: ({ dir }) => ${LISTING}`,
    true,
  ],
  [
    "a recovery that reads the clock",
    `${CRASHES}, recover: ({ dir }) => [performance.timeOrigin + performance.now(), ${LISTING}]`,
    false,
  ],
  ["a recovery that reads a file's time", `${CRASHES}, recover: ({ dir }) => fs.statSync(dir).mtimeMs`, false],
  [
    "a recovery that reads an inode number",
    `survives: { kill: "opens" }, recover: ({ dir }) => (fs.mkdirSync(dir + "/" + process.pid), fs.statSync(dir + "/" + process.pid).ino)`,
    false,
  ],
])("%s", (_, keys, repeats) => {
  test("has the same outcomes with forks and judged states as without", async () => {
    const made = await sweep(keys);
    expect(made.length).toBeGreaterThan(10);
    for (const { quick, plain } of made) expect({ ...quick, state: undefined }).toEqual(plain);
    if (repeats) expect(made.filter(({ quick }) => quick.state?.repeated).length).toBeGreaterThan(made.length / 5);
  });
});

test("a long workload gets a run for the images of each crash point, under a lower bound", async () => {
  const explorer = explorerOf(
    await loadScenario(`survives: { powerLoss: "opens" },
      workload: ({ dir }) => { for (let i = 0; i < 1100; i++) fs.mkdirSync(dir + "/" + i); }`),
  );
  const { runs, branchingRuns, images } = (await pump(explorer.sweepSize()))!;
  const planner = await pump(explorer.planner(0));
  const firsts = Array.from({ length: runs }, (_, run) => planner.branches?.(run)?.next().value as Plan | undefined);
  const mildest = firsts.flatMap((plan) => plan?.steps[0]!.faults ?? []).filter((fault) => "details" in fault);
  expect(new Set(mildest.map(({ at }) => JSON.stringify(at))).size).toBe(1100 + ["return", "end"].length);
  expect([firsts.filter(Boolean).length, runs - branchingRuns, images]).toEqual([branchingRuns, 400, 16]);
});

test("every image of an unsynced append is recovered", async () => {
  const made = await sweep(`survives: { powerLoss: "opens" }, setup: ({ dir }) => fs.writeFileSync(dir + "/log", ""),
    workload: ({ dir }) => fs.appendFileSync(dir + "/log", "abc"), recover: ({ dir }) => ${LISTING},
    check: (view) => { throw new Error(JSON.stringify(view[0])); }`);
  const views = new Set(
    made.map(({ quick }) => /"log(.*?)"/.exec(JSON.stringify(quick.failure).replaceAll("\\", ""))?.[1]),
  );
  expect([...views].map((view) => view?.replaceAll("u0000", "0")).sort()).toEqual([
    "",
    "000",
    "a",
    "a00",
    "ab",
    "ab0",
    "abc",
  ]);
});

test("a bug that needs a torn append and then a crash in its repair is found", async () => {
  const spec = await loadScenario(`survives: { powerLoss: "durable" },
    setup: ({ dir }) => fs.writeFileSync(dir + "/log", "kept;"),
    workload: ({ dir }) => fs.appendFileSync(dir + "/log", "0123456789abcdefghijklmnopqrstuvwxyz;"),
    recover: ({ dir }) => {
      const text = fs.readFileSync(dir + "/log", "latin1");
      if (text.endsWith("k")) fs.writeFileSync(dir + "/log", "kept;");
      return text;
    },
    check: (view) => { if (!view.startsWith("kept;") && !view.startsWith("k")) throw new Error("lost"); }`);
  const block = { config: { seed: 1, fs: "posix", families: [] }, from: 0, to: 12 } as const;
  const [failure] = (await pump(explore(explorerOf(spec), block, false, () => false))).unshrunkFailures;
  expect(failure?.finding.plan.steps.map(({ faults }) => faults?.length ?? 0)).toEqual([1, 1, 0]);
  expect((await pump(spec.run(failure!.finding.plan))).failure).toBeDefined();
});
