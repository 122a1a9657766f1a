/** `powercut run`: one command for each kind of verdict, and the command line. `external/run.test.ts` has the whole table. */
import fs from "node:fs";
import path from "node:path";
import { cli, fuzz, project } from "./testing/cli";
import { testCommands } from "./testing/commands";

testCommands([
  "a version bump with a time, an id and a duration",
  "logs whose errors are dropped",
  "a cache with older entries, written in place, whose errors are dropped",
  "a lock that expires",
  "copies under a lock",
  "a counter that is called a cache, and is read by require",
  "a lock that never expires",
  "a failed save that is dropped",
  "a batch that is written after its inputs are gone",
  "SQLite with no transaction",
  "copies with no lock",
  "an output that a check reads",
  "nothing written",
  "a file for each run that may be a log, whose errors are dropped",
]);

const IN_PLACE = `const fs = require("node:fs");
const todos = JSON.parse(fs.readFileSync("todos.json", "utf8"));
fs.writeFileSync("todos.json", JSON.stringify([...todos, process.argv[2]]));
`;
const ATOMIC =
  IN_PLACE.replace('Sync("todos.json", JSON', 'Sync("next", JSON') + 'fs.renameSync("next", "todos.json");';
const TODO = ["--", "node", "todo.js", "milk"];

const todoProject = (code: string, more = {}) => project({ "todo.js": code, "todos.json": '["tea"]', ...more });
const run = (cwd: string, ...args: string[]) => cli(["run", "--seed", "1", "--workers", "1", ...args], { cwd });

test("a failure shows the call, the line and the file, and replays with no spec until it is fixed", () => {
  const cwd = todoProject(IN_PLACE);
  const { status, stdout } = run(cwd, ...TODO);
  expect(status).toBe(1);
  expect(stdout).toMatch(/KILLED +before write todos.json +todo.js:3/);
  expect(stdout).toMatch(/allowed +14 B: \["tea","milk"\] +after one run\n.*after two runs\n +got +an empty file/);
  expect(fs.readdirSync(cwd).sort()).toEqual(["corpus", "reports", "todo.js", "todos.json"]);
  expect(fs.readFileSync(path.join(cwd, "todos.json"), "utf8")).toBe('["tea"]');

  const moved = path.join(project(), "elsewhere");
  fs.cpSync(cwd, moved, { recursive: true });
  expect(cli(["replay", "--workers", "1", "--export", "../crashed"], { cwd: moved }).status).toBe(1);
  expect(fs.readFileSync(path.join(moved, "../crashed/todos.json"), "utf8")).toBe("");
  fs.writeFileSync(path.join(moved, "todo.js"), ATOMIC);
  expect(cli(["replay", "--workers", "1"], { cwd: moved }).status).toBe(0);
});

test("a story leaves out logs, and the looks at files that nothing changes", () => {
  const noise = 'require("node:fs").existsSync(".todorc"); require("node:fs").appendFileSync("debug.log", "start");';
  const { stdout } = run(todoProject(`${noise}\n${IN_PLACE}`), ...TODO);
  expect(stdout).toMatch(/open +todos.json +todo.js:3/);
  expect(stdout).not.toMatch(/todorc|debug.log/);
});

test("a pass says what was judged, left behind and left out, and the command never sees the reports", () => {
  const code = `${ATOMIC}
    if (fs.readdirSync("reports").join() !== "own.txt" || fs.existsSync("corpus")) process.exit(1);
    if (process.env.MODE !== "test") process.exit(1);
    fs.writeFileSync("left-" + process.pid, ""); fs.unlinkSync("left-" + process.pid);`;
  const outputs = { "reports/own.txt": "", "reports/fuzz.html": "", "corpus/other/lost-write-0a1b2c.json": "{}" };
  const { status, stdout } = run(todoProject(code, outputs), "--", "MODE=test", ...TODO.slice(1));
  expect(stdout).toContain("the command writes: todos.json\n");
  expect(stdout).toContain("which is no failure: left*\n");
  expect(stdout).toMatch(/left out, unless --faults names them: powerLoss, /);
  expect(status).toBe(0);
});

test("--save writes a spec that can be taken further, and overwrites nothing", () => {
  const cwd = todoProject(ATOMIC);
  const save = ["--save", "models/todo.scenario.js", "--faults", "kill"];
  expect(run(cwd, ...save, ...TODO).status).toBe(0);
  const file = path.join(cwd, "models/todo.scenario.js");
  const further = `recover: () => require("node:fs").existsSync("next"), check: (left) => require("node:assert").ok(!left),`;
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("// recover: () => ...,", further));
  expect(fuzz("todo", [], { cwd }).test.failures[0].message).toBe("check rejects what was recovered");
  expect(run(cwd, ...save, ...TODO)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("overwrites nothing"),
  });
});

describe("bad input", () => {
  const cwd = todoProject(ATOMIC, {
    "build.sh": "#!/bin/sh\necho\n",
    "fails.js": 'console.error("no token"); process.exit(4);',
    "rants.js": 'console.error("Error: no token\\n" + "some help\\n".repeat(6)); process.exit(4);',
    "git.js": 'console.error(require("node:child_process").spawnSync("git", ["status"]).error.stack); process.exit(1);',
    "asks.js": 'require("node:readline").createInterface(process.stdin).question("Name? ", () => process.exit());',
    "serves.js": 'require("node:net").createServer().listen(8080);',
  });
  test.each<[string[], RegExp]>([
    [[], /no command was given to run\n.*after --/],
    [["node", "todo.js", "--force"], /"node" is not behind --/],
    [["--copies", "0", ...TODO], /--copies/],
    [["--save", "todo.txt", ...TODO], /needs the name of a spec/],
    [["--", "no-such-tool"], /no program "no-such-tool".*\n +Install it/],
    [["--", "./build.sh"], /not a Node program.*\n +Name a Node program/],
    [["--", "node", "missing.js"], /missing.js/],
    [["--", "node", "fails.js"], /exits with 4, with no fault injected: no token\n.*--setup/],
    [["--", "node", "rants.js"], /injected: Error: no token \| some help/],
    [["--", "node", "git.js"], /without the program "git".*Error: spawnSync git ENOENT\n +Write a script/],
    [["--", "node", "asks.js"], /waits for input\n.*--input/],
    [["--", "node", "serves.js"], /never ends.*\n.*For a server/],
    [["--setup", "node fails.js", ...TODO], /no token\n +--setup runs without faults/],
    [["--check", "test -f nothing", ...TODO], /--check must pass on the files both before/],
  ])("%j gets the cause and the remedy", (args, words) => {
    expect(run(cwd, ...args)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringMatching(words) });
  });
});
