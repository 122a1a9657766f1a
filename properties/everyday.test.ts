import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { check, replay } from "../src";
import { BIN, cli, project } from "./testing/cli";
import { model, scenario } from "./testing/specs";
import { expectBreakpoint, failingStarter, fixStarter } from "./testing/starter";

describe("the first spec of a CommonJS project", () => {
  let starter: ReturnType<typeof failingStarter>;
  beforeAll(() => void (starter = failingStarter({ "package.json": "\uFEFF{\r\n}" })));

  test("finds the bug in its store", () => {
    expect(path.basename(starter.store)).toBe("notes.js");
    expect(starter.failure).toMatchObject({ steps: 1, story: expect.stringMatching(/hint +A write in place/) });
  });

  test("exports a disk that breaks the real program", () => {
    const { cwd, store, failure } = starter;
    expect(cli(["replay", failure.replay, "--export", "after the crash/é"], { cwd }).status).toBe(1);
    const program = "require(process.argv[1]).openNotes(process.argv[2])";
    const start = (dir: string) => spawnSync(process.execPath, ["-e", program, store, dir], { cwd, encoding: "utf8" });
    expect(start("after the crash/é")).toMatchObject({ status: 1, stderr: expect.stringContaining("end of JSON") });
    expect(start("after the crash").status).toBe(0);
  });

  test("passes once the bug is fixed, and has nothing to export", () => {
    fixStarter(starter.store);
    const result = cli(["replay", "--export", "fixed"], starter);
    expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("Nothing is exported") });
    expect(fs.existsSync(path.join(starter.cwd, "fixed"))).toBe(false);
  });
});

test("a replay stops at a breakpoint in the user's own TypeScript", () => {
  const starter = failingStarter({ "package.json": "{}", "tsconfig.json": "{}" });
  expect(path.basename(starter.store)).toBe("notes.ts");
  expectBreakpoint(starter);
});

describe("init", () => {
  test("overwrites nothing, and leaves no half of its work", () => {
    const cwd = project({ "models/notes.js": "mine" });
    expect(cli(["init"], { cwd })).toMatchObject({ status: 2, stderr: expect.stringMatching(/notes\.js: it exists/) });
    expect(fs.readdirSync(path.join(cwd, "models"))).toEqual(["notes.js"]);
    expect(fs.readFileSync(path.join(cwd, "models/notes.js"), "utf8")).toBe("mine");
  });

  test("names a package.json that it cannot read", () => {
    const cwd = project({ "package.json": "{,}" });
    expect(cli(["init"], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/package\.json: it cannot/),
    });
  });
});

test("list shows each spec, and its name cannot act on the terminal", () => {
  const cwd = project({
    "models/a.model.mjs": model('name: "a\\x1b[2J"'),
    "models/more/b.scenario.mjs": scenario("survives: {}"),
  });
  expect(cli(["list"], { cwd }).stdout.split("\n")).toEqual([
    "NAME        KIND      FAULTS  SAVED  FILE",
    "a\\u001b[2J  model     kill    0      models/a.model.mjs",
    "counter     scenario  none    0      models/more/b.scenario.mjs",
    "",
  ]);
  expect(JSON.parse(cli(["list", "a", "--json"], { cwd }).stdout).specs).toEqual([
    {
      name: "a\x1b[2J",
      kind: "model",
      file: "models/a.model.mjs",
      faults: ["kill"],
      commands: ["add"],
      counterexamples: 0,
    },
  ]);
});

describe("the options of check and replay", () => {
  const within = () => {
    const cwd = project({ "a.model.mjs": model('survives: { kill: "durable", powerLoss: "durable" }') });
    const options = { corpus: path.join(cwd, "corpus"), reports: path.join(cwd, "reports"), seed: 1, workers: 1 };
    return { spec: path.join(cwd, "a.model.mjs"), options };
  };

  test("reach the campaign", async () => {
    const { spec, options } = within();
    const { tests } = await check(spec, { ...options, runs: 20, faults: ["kill"], keepGoing: true, fs: "ext4" });
    expect(tests).toMatchObject([{ runs: 20, status: "pass" }]);
    expect(Object.keys(tests[0]!.faults_fired)).toEqual(["kill"]);
  });

  test("a signal ends a campaign that has no other end", async () => {
    const { spec, options } = within();
    const controller = new AbortController();
    const endless = check(spec, { ...options, faults: [], time: "10h", signal: controller.signal });
    controller.abort(new Error("enough"));
    await expect(endless).rejects.toThrow("enough");
  });

  test("a mistake is named before anything starts", async () => {
    await expect(check("a", { run: 5 } as never)).rejects.toThrow('no option "run". Did you mean "runs"?');
    await expect(replay("a", { seed: 5 } as never)).rejects.toThrow('no option "seed"');
    await expect(check({ name: "a spec" } as never)).rejects.toThrow("give the path or the URL");
  });
});

test("an installation that was never built says so", () => {
  const bin = path.join(project({ "bin/powercut.js": fs.readFileSync(BIN, "utf8") }), "bin/powercut.js");
  const { status, stderr } = spawnSync(process.execPath, [bin], { encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/without being built.*\n.*"prepare"/)]);
});

describe("replay --export", () => {
  const FIXTURES = "properties/fixtures/format-1";

  test("refuses a folder that is in use, and more than one counterexample, before it runs anything", () => {
    const used = project({ mine: "" });
    expect(cli(["replay", `${FIXTURES}/scenario.json`, "--export", used])).toMatchObject({ status: 2, stdout: "" });
    expect(cli(["replay", FIXTURES, "--export", project()]).stderr).toMatch(
      /takes one counterexample, and there are 2/,
    );
  });
});
