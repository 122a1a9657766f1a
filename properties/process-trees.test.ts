// What the engine does to a tree of processes, and how it judges one.
import fs from "node:fs";
import path from "node:path";
import { fuzz, project } from "./testing/cli";
import { adding, model, scenario } from "./testing/specs";

const PROGRAMS = {
  "add.cjs": `const fs = require("fs");
const [file, how] = process.argv.slice(2);
const count = fs.existsSync(file) ? Number(fs.readFileSync(file, "utf8")) : 0;
const target = how === "in place" ? file : file + "." + process.pid;
fs.writeFileSync(target, String(count + 1));
fs.renameSync(target, file);`,
  "relay.cjs": `require("child_process").execFileSync("node", ["add.cjs", ...process.argv.slice(2)]);`,
  "idle.cjs": `setInterval(() => {}, 1e6);`,
  "tied.cjs": `process.on("disconnect", () => process.exit());`,
  "server.cjs": `require("net").createServer().listen(8080, () => process.send("ready"));`,
  "unfinished.cjs": `\nfunction unfinished( {`,
};

const IMPORTS = `import { execFileSync, fork, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";\n`;
const spec = (changes: string) => IMPORTS + model(changes);
const running = (call: string) => adding(`run: (file) => void ${call}`);

const keeping = (start: string) =>
  spec(`open: ({ dir }) => ((globalThis.child = ${start}), dir + "/count"),
close: () => (child.kill(), once(child, "exit")),
invariant: ({ processes }) => {
  const children = processes.filter(({ argv }) => argv[1].endsWith(".cjs"));
  assert(children.length < 2, children.map(({ ppid }) => (ppid === 1 ? "orphan" : "child")).join());
}`);

const behindOrphan = (wait: string) =>
  spec(`open: async ({ dir }) => {
  const child = (globalThis.child = fork("server.cjs"));
  await new Promise((resolve, reject) => ${wait});
  return dir + "/count";
},
close: () => (child.kill(), once(child, "exit"))`);

const failing = (file: string, complaint: string) =>
  spec(
    `survives: {}, mayCrash: ["${file}"], ${adding(`run: (count) => {
  const { status, stderr } = spawnSync("node", ["${file}"], { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, ${complaint});
  add.run(count);
}`)}`,
  );

const SPECS = {
  careful: spec(running(`execFileSync("node", ["relay.cjs", file])`)),
  careless: spec(running(`execFileSync("node", ["relay.cjs", file, "in place"])`)),
  carefulShell: spec(
    running(
      `execFileSync("sh", ["-c", 'set -o pipefail; node -p "$1 + 1" | cat > $0.$$ && mv $0.$$ $0', file, read(file)])`,
    ),
  ),
  carelessShell: spec(running(`execFileSync("sh", ["-c", 'node -p "$1 + 1" > $0', file, read(file)])`)),
  blockedOrphan:
    IMPORTS +
    scenario(`survives: { kill: "prefix" }, workload({ dir }) {
  spawn("node idle.cjs; node idle.cjs; sleep 100000", { shell: true, stdio: "ignore" }).unref();
  write(dir + "/count", 1);
}`),
  deaf: spec(running(`spawnSync("node", ["add.cjs", file])`)),
  orphan: keeping(`spawn("node", ["idle.cjs"])`),
  detached: keeping(`spawn("node", ["idle.cjs"], { detached: true, stdio: "ignore" })`),
  tied: keeping(`fork("tied.cjs")`),
  throwsBehindOrphan: behindOrphan(`child.on("message", resolve).on("exit", () => reject(new Error("ended")))`),
  hangsBehindOrphan: behindOrphan(`child.on("message", resolve)`),
  standIn: spec(`programs: { counter: "./add.cjs" }, ${running(`execFileSync("/usr/bin/counter", [file])`)}`),
  carelessStandIn: spec(
    `programs: { counter: "./add.cjs" }, ${running(`execFileSync("counter", [file, "in place"])`)}`,
  ),
  missing: failing("none.cjs", "/Cannot find module.*none.cjs/"),
  unfinished: failing("unfinished.cjs", "/SyntaxError/"),
  endlessShell: spec(
    `survives: {}, limits: { work: 1e6 }, ${running(`spawnSync("while :; do :; done", { shell: true })`)}`,
  ),
  faultless: spec(`survives: {}, ${running(`execFileSync("node", ["-e", "throw new Error('broken child')"])`)}`),
};

describe("a tree of processes", () => {
  let cwd: string;
  let tests: { file: string; status: string; failures: Record<string, string>[] }[];
  const resultOf = (name: keyof typeof SPECS) => tests.find(({ file }) => file === `${name}.model.mjs`)!;
  const failureOf = (name: keyof typeof SPECS) => resultOf(name).failures[0]!;
  const planOf = (name: keyof typeof SPECS) => fs.readFileSync(path.resolve(cwd, failureOf(name).replay!), "utf8");

  beforeAll(() => {
    const specs = Object.entries(SPECS).map(([name, text]) => [`${name}.model.mjs`, text]);
    cwd = project({ ...PROGRAMS, ...Object.fromEntries(specs) });
    const { stderr, report } = fuzz(".", ["--runs", "20"], { cwd });
    expect(stderr).toBe("");
    ({ tests } = report);
  });

  test.each([
    ["passes if each process can be killed at any call", "careful"],
    ["passes if a shell line writes a new file and moves it", "carefulShell"],
    ["ends an orphan that waits for ever for a child of its own", "blockedOrphan"],
    ["passes if a child ends with its parent", "tied"],
    ["is opened again, without its orphans, if open throws behind one", "throwsBehindOrphan"],
    ["is opened again, without its orphans, if open hangs behind one", "hangsBehindOrphan"],
    ["runs a stand-in for a program, by its name", "standIn"],
    ["has a child exit with 1 if its file is missing", "missing"],
    ["has a child exit with 1 if its file does not parse", "unfinished"],
  ] as const)("%s", (_title, name) => {
    expect(resultOf(name)).toMatchObject({ status: "pass", failures: [] });
  });

  test.each(["careless", "carelessStandIn"] as const)("is caught by a kill inside the write of a %s child", (name) => {
    expect(failureOf(name).kind).toBe("lost-write");
    expect(planOf(name)).toContain('{"kind":"kill","at":{"syscall":"write"');
  });

  test("is caught if a shell line redirects onto its only copy", () => {
    expect(failureOf("carelessShell")).toMatchObject({
      kind: "lost-write",
      story: expect.stringMatching(/spawn +sh -c node/),
    });
  });

  test("is caught if a parent overlooks that its child was killed", () => {
    expect(failureOf("deaf").kind).toBe("lost-write");
  });

  test.each(["orphan", "detached"] as const)("shows the invariant a living %s child of a killed parent", (name) => {
    expect(failureOf(name).kind).toBe("invariant");
    expect(JSON.stringify(failureOf(name))).toContain("orphan,child");
  });

  test("finds a shell's loop that never ends", () => {
    expect(failureOf("endlessShell")).toMatchObject({ kind: "hang" });
  });

  test("has no excuse for a child that fails without a fault", () => {
    expect(failureOf("faultless")).toMatchObject({ kind: "unexpected-throw" });
    expect(JSON.stringify(failureOf("faultless"))).toContain("broken child");
  });
});

test.each([
  [
    "a utility without a stand-in",
    running(`spawnSync("awk", ["1"])`),
    /"awk", which is not a Node program.*programs: \{ awk: /s,
  ],
  [
    "shell syntax",
    running(`spawnSync("f() { :; }", { shell: true })`),
    /a.model.mjs:\d+: the shell syntax "f\(\).*programs: \{ sh: /s,
  ],
  ["a utility in a pipeline", running(`spawnSync("echo a | sort", { shell: true })`), /running "sort"/],
  ["a flag of a simulated utility", running(`spawnSync("rm", ["-i", "a"])`), /the command "\/bin\/rm -i a"/],
  ["a stand-in that is missing", `programs: { git: "./none.cjs" }`, /programs.*git.*none\.cjs/s],
])("%s stops the run, and is named", (_title, changes, message) => {
  const { status, stdout, stderr } = fuzz(".", ["--runs", "5"], { cwd: project({ "a.model.mjs": spec(changes) }) });
  expect([status, stdout + stderr]).toEqual([2, expect.stringMatching(message)]);
});
