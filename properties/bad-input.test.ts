import fs from "node:fs";
import path from "node:path";
import type { Pool as PoolType } from "../src/campaign/pool";
import { ROOT, cli, project } from "./testing/cli";
import { CHANGES_LINE, adding, model, scenario } from "./testing/specs";

const SAVED = fs.readFileSync(path.join(__dirname, "fixtures/format-1/model.json"), "utf8");
const SPEC = "a.model.mjs";
const HERE = `${SPEC}:${CHANGES_LINE}`;

describe("the command exits 2 with the place, the cause and the remedy, and nothing else", () => {
  const fuzzing = (source: string, others = {}) => ({ files: { [SPEC]: source, ...others }, args: ["fuzz", SPEC] });
  const replaying = (text: string) => ({ files: { "saved.json": text }, args: ["replay", "saved.json"] });
  const CASES: Record<string, [{ files: Record<string, string>; args: string[] }, RegExp, RegExp]> = {
    "a spec that does not parse": [fuzzing(model("name: ,")), /^a\.model\.mjs:7\b.*Unexpected/, /syntax/i],
    "a spec that exports nothing": [fuzzing("export {};"), /^a\.model\.mjs: .*exports no spec/, /export default/],
    "a misspelt key": [fuzzing(model("survive: {}")), /^a\.model\.mjs:7: .*unknown key "survive"/, /"survives"/],
    "a missing import": [fuzzing(`\nimport "./gone.js";\n${model()}`), /^a\.model\.mjs:2: .*gone\.js/, /path/],
    "a missing package": [fuzzing(`import "absent";\n${model()}`), /^a\.model\.mjs:1: .*absent/, /install/i],
    "a native addon": [
      fuzzing(`import "./store.cjs";\n${model()}`, { "store.cjs": '\nrequire("./fast.node");', "fast.node": "" }),
      /^store\.cjs:2: .*native addon/,
      /JavaScript/,
    ],
    "a builtin that is not simulated": [
      fuzzing(model(adding('run: async () => (await import("node:v8")).getHeapSnapshot()'))),
      /^a\.model\.mjs:7: .*getHeapSnapshot is not simulated/,
      /\w+/,
    ],
    "an unknown flag": [{ files: {}, args: ["fuzz", "--rnus", "5"] }, /no flag --rnus/, /"--runs"/],
    "no specs": [{ files: {}, args: ["fuzz"] }, /^models: no spec/, /\*\.model\.ts/],
    "a misspelt name": [{ files: { [`models/${SPEC}`]: model() }, args: ["fuzz", "conter"] }, /"conter"/, /"counter"/],
    "a patch that is no diff": [
      { files: { [SPEC]: model(), "a.patch": "hello" }, args: ["fuzz", SPEC, "--patch", "a.patch"] },
      /^a\.patch: /,
      /diff/,
    ],
    "a cut counterexample": [replaying(SAVED.slice(0, 200)), /^saved\.json: .*damaged: it is not JSON/, /Restore/],
    "a newer counterexample": [
      replaying(SAVED.replace('"version": 1', '"version": 99')),
      /^saved\.json: .*newer format version 99/,
      /Upgrade/,
    ],
    "a counterexample whose spec is gone": [replaying(SAVED), /^saved\.json: its spec, .* is gone/, /Set "spec"/],
    "a damaged counterexample in the corpus": [
      fuzzing(model(), { "corpus/counter/old.json": "" }),
      /^corpus\/counter\/old\.json: .*it is empty/,
      /delete it/,
    ],
  };

  test.each(Object.entries(CASES))("%s", (_, [{ files, args }, cause, remedy]) => {
    const cwd = project(files);
    const before = fs.readdirSync(cwd, { recursive: true });
    const { status, stdout, stderr } = cli([...args, "--workers", "1", "--json"], { cwd });
    expect(stderr.replace(/^powercut: /, "").split("\n")).toEqual([
      expect.stringMatching(cause),
      expect.stringMatching(remedy),
      "",
    ]);
    expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
    expect(fs.readdirSync(cwd, { recursive: true })).toEqual(before);
  });
});

describe("mistakes in a spec that show only when it runs", () => {
  // One worker serves them all, which is ten times as fast as a start of the command for each.
  const { Pool } = jest.requireActual<{ Pool: typeof PoolType }>(path.join(ROOT, "dist/campaign/pool.js"));
  const pool = new Pool(1, undefined);
  afterAll(() => pool.close());

  function explore(source: string) {
    const config = { seed: 1, fs: "posix", families: ["kill"] } as const;
    const block = { config, from: 0, to: 30, keepGoing: false, deadline: Infinity };
    return pool.run("explore", path.join(project({ [SPEC]: source }), SPEC), block);
  }
  const mistake = (problem: RegExp, place = SPEC) => ({
    name: "UsageError",
    problem: expect.stringMatching(problem),
    remedy: expect.stringMatching(/\w\.$/),
    place: expect.stringContaining(place),
  });

  const JUDGES: Record<string, (effect: string) => string> = {
    initial: (effect) => model(`initial: () => { ${effect}; return { count: 0 }; }`),
    args: (effect) => model(adding(`args: { n: fc.nat().map(() => { ${effect}; }) }`)),
    when: (effect) => model(adding(`when: () => { ${effect}; return true; }`)),
    pick: (effect) => model(adding(`pick: () => { ${effect}; }`)),
    model: (effect) => model(adding(`model: () => { ${effect}; }`)),
    accept: (effect) => model(adding(`model: undefined, accept: () => { ${effect}; return true; }`)),
    observe: (effect) => model(`observe: { run: read, model: () => { ${effect}; } }`),
    onExit: (effect) => model(`onExit: () => { ${effect}; }`),
    invariant: (effect) => model(`invariant: () => { ${effect}; }`),
    check: (effect) => scenario(`check: () => { ${effect}; }`),
  };
  const EFFECTS = { "the disk": 'fs.existsSync("/tmp")', "the clock": "Date.now()", randomness: "Math.random()" };

  test.each(Object.keys(JUDGES).flatMap((judge) => Object.entries(EFFECTS).map((effect) => [judge, ...effect])))(
    "%s may not use %s, even if it catches the error",
    async (judge, what, effect) => {
      const source = JUDGES[judge]!(`try { ${effect}; } catch {}`);
      await expect(explore(source)).rejects.toMatchObject(mistake(new RegExp(`${judge}.* used ${what}`), HERE));
    },
  );

  test("the file may use all three while it loads", async () => {
    const { tally, unshrunkFailures } = await explore(`${model()}\n${Object.values(EFFECTS).join(";")}`);
    expect({ runs: tally.runs, unshrunkFailures }).toEqual({ runs: 30, unshrunkFailures: [] });
  });

  test.each<[string, string, RegExp]>([
    ["a file that throws", `${model()}\nthrow new Error("oops");`, /loading the spec threw Error: oops/],
    ["a file that exits", `${model()}\nprocess.exit(0);`, /ended its process/],
    ["a setup that throws", model('setup: () => { throw new Error("oops"); }'), /setup threw Error: oops/],
    ["a class in the state", model("initial: () => new (class Store {})()"), /an instance of Store/],
    ["an async model", model(adding("model: async () => {}")), /returned a promise/],
    ["an endless model", model(`${adding("model: () => { for (;;) {} }")}, limits: { work: 1e6 }`), /without end/],
    ["an undefined name in a model", model(adding("model: () => nowhere")), /nowhere is not defined/],
    ["an accept without an answer", model(adding("model: undefined, accept: () => {}")), /returned undefined/],
    ["a check that returns false", scenario("check: () => false"), /check returned false/],
    ["a function as an argument", model(adding("args: { f: fc.constant(() => 1) }")), /a function/],
  ])("%s", async (_, source, problem) => {
    await expect(explore(source)).rejects.toMatchObject(mistake(problem));
  });
});
