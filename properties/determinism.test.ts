import { fuzz, project } from "./testing/cli";
import { adding, model, scenario } from "./testing/specs";

const RUNS = 250;
const BLOCK_RUNS = 100;
const ELSEWHERE = { TZ: "Asia/Tokyo", LANG: "de_DE.UTF-8" };
const FAULTS = 'survives: { kill: "durable", powerLoss: "opens", ioError: "opens", clock: true }';
const WORLDLY = "[Date.now(), Math.random(), process.pid, process.env.LANG, new Date().getHours()].join()";

const PASSING = {
  "a.model.mjs": model(
    `${FAULTS}, ${adding(`run: (file) => (fs.appendFileSync(file + ".log", ${WORLDLY}), add.run(file))`)}`,
  ),
  "b.scenario.mjs": scenario(FAULTS),
};

/** Its command throws for the numbers that `errors` names. */
const throwing = (errors: string) =>
  model(
    `survives: {}, observe: undefined, ${adding(`args: { n: fc.noBias(fc.nat(2500)) }, run: (_, { n }) => {
      const Class = (${errors})[n];
      if (Class) throw new Class("at " + n);
    }`)}`,
  );

/** The report without its times. Each call has a project of its own, so the folder's name must not matter either. */
function reportOf(specs: Record<string, string>, flags: string[], env?: NodeJS.ProcessEnv, runs = RUNS) {
  const { stdout } = fuzz(".", ["--runs", `${runs}`, "--corpus", "corpus", ...flags], { cwd: project(specs), env });
  return JSON.parse(stdout, (key, value) => (/_at$|_ms$/.test(key) ? undefined : value));
}

test("one seed gives one passing report on 1 worker and on 2, whatever the host; another seed does not", () => {
  // Two blocks, so that each of two workers gets one.
  const passing = (flags: string[], env?: NodeJS.ProcessEnv) => reportOf(PASSING, flags, env, BLOCK_RUNS + 20);
  const report = passing(["--workers", "1"]);
  expect(report.passed).toBe(2);
  expect(passing(["--workers", "2"], ELSEWHERE)).toEqual(report);
  const both = [...report.tests, ...passing(["--seed", "2"]).tests];
  expect(new Set(both.map((test) => test.trace_hash)).size).toBe(4);
});

test("the failure with the lowest run number is reported, and the counters stop there", () => {
  const rare = Object.fromEntries(
    [1, 2, 3, 4, 5, 6, 7, 8].map((n) => [`${n}.model.mjs`, throwing(`{ ${n * 111}: Error }`)]),
  );
  const report = reportOf(rare, ["--workers", "1"]);
  const failed = report.tests.filter((test: any) => test.status === "fail");
  for (const { runs, failures } of failed) expect(failures).toMatchObject([{ found_at_run: runs }]);
  expect(failed.some((test: any) => test.runs > BLOCK_RUNS)).toBe(true);
  expect(reportOf(rare, ["--workers", "2"])).toEqual(report);
});

test("--keep-going makes every run, and reports each different failure once", () => {
  const specs = { "a.model.mjs": throwing("[...Array(20).fill(RangeError), ...Array(20).fill(TypeError)]") };
  const report = reportOf(specs, ["--keep-going", "--workers", "1"]);
  const [{ runs, failures }] = report.tests;
  expect(runs).toBe(RUNS);
  expect(failures.map(({ actual }: any) => actual.split(":")[0]).sort()).toEqual(["RangeError", "TypeError"]);
  expect(reportOf(specs, ["--keep-going", "--workers", "2"])).toEqual(report);
});
