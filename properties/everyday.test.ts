import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { cli, fuzz, project } from "./testing/cli";
import { model, scenario } from "./testing/specs";
import { expectBreakpoint, failingStarter, fixStarter } from "./testing/starter";

describe.each<[string, Record<string, string>, string]>([
  ["CommonJS", { "package.json": "{}" }, "notes.js"],
  ["ESM", { "package.json": '\uFEFF{\r\n"type": "module"\r\n}' }, "notes.js"],
  ["TypeScript", { "package.json": "{}", "tsconfig.json": "{}" }, "notes.ts"],
])("the first spec of a project in %s", (_, files, name) => {
  let starter: ReturnType<typeof failingStarter>;
  beforeAll(() => void (starter = failingStarter(files)));

  test("finds the bug in its store", () => {
    expect(path.basename(starter.store)).toBe(name);
    expect(starter.failure).toMatchObject({ steps: 1, story: expect.stringMatching(/hint +A write in place/) });
  });

  test("stops at a breakpoint in the store's own text", () => expectBreakpoint(starter));

  if (name === "notes.js") {
    test("exports a disk that breaks the real program", () => {
      const { cwd, store, failure } = starter;
      expect(cli(["replay", failure.replay, "--export", "after the crash/é"], { cwd }).status).toBe(1);
      const program = "import(process.argv[1]).then(({ openNotes }) => openNotes(process.argv[2]))";
      const start = (dir: string) =>
        spawnSync(process.execPath, ["-e", program, store, dir], { cwd, encoding: "utf8" });
      expect(start("after the crash/é")).toMatchObject({ status: 1, stderr: expect.stringContaining("end of JSON") });
      expect(start("after the crash").status).toBe(0);
    });
  }

  test("passes once the bug is fixed", () => {
    fixStarter(starter.store);
    expect(fuzz("models", ["--runs", "40", "--corpus", "corpus"], starter).test).toMatchObject({ status: "pass" });
  });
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

describe("replay --export", () => {
  const FIXTURES = "properties/fixtures/format-1";

  test("refuses a folder that is in use, and more than one counterexample, before it runs anything", () => {
    const used = project({ mine: "" });
    expect(cli(["replay", `${FIXTURES}/scenario.json`, "--export", used])).toMatchObject({ status: 2, stdout: "" });
    expect(cli(["replay", FIXTURES, "--export", project()]).stderr).toMatch(
      /takes one counterexample, and there are 2/,
    );
  });

  test("writes nothing for a counterexample that passes", () => {
    const folder = path.join(project(), "new");
    expect(cli(["replay", `${FIXTURES}/model.json`, "--export", folder]).stdout).toMatch(/Nothing is exported/);
    expect(fs.existsSync(folder)).toBe(false);
  });
});
