// Programs and native addons that the simulated machine lacks: code may do without them, and is never blamed for their lack.
import { fuzz, project } from "./testing/cli";
import { adding, model } from "./testing/specs";

const PACKAGES = {
  "node_modules/codec/index.js": `try { module.exports = require("./fast.node"); }
catch (error) { if (error.code !== "MODULE_NOT_FOUND") throw error; }
exports.libc = process.report.getReport().header.glibcVersionRuntime;`,
  "node_modules/codec/fast.node": "",
  "node_modules/engine/index.js": `let native;
try { native = require("./engine.node"); } catch {}
exports.open = () => native.open();`,
  "node_modules/engine/engine.node": "",
  "node_modules/unbuilt/index.js": `try { require("./build/unbuilt.node"); } catch { throw new Error("build unbuilt first"); }`,
  "node_modules/vcs/index.js": `exports.run = (...args) => require("runner")("git", args);`,
  "node_modules/runner/index.js": `module.exports = (file, args) => require("child_process").spawnSync(file, args);`,
  "node_modules/rpc/index.js": `exports.serve = () => require("transport")();`,
  "node_modules/transport/index.js": `module.exports = () => require("http2").createServer();`,
  "quits.cjs": `try { process.dlopen(module, "/lib/store.node"); } catch { process.exit(3); }`,
};

const IMPORTS = `import { execFileSync, execSync } from "node:child_process";
import { createRequire } from "node:module";
const require = createRequire(import.meta.url);\n`;
const spec = (changes: string, top = "") => `${IMPORTS}${top}\n${model(changes)}`;
const IN_PLACE = adding("run: (file) => fs.writeFileSync(file, String(read(file) + 1))");
const MISCOUNTS = adding("run: (file) => write(file, read(file) + 2)");
const [OPTIONAL_ADDON, OPTIONAL_PROGRAM] = [`require("codec");`, `require("vcs").run("describe");`];

const ADDON_NOTE = /native addon fast.node of the package codec cannot be loaded/;
const PROGRAM_NOTE = /program "git" \(wanted by the package vcs\) is not installed/;

describe("code that can do without", () => {
  const CASES: Record<string, [string, string, RegExp]> = {
    "an addon passes": [spec("", `assert(require("codec").libc);`), "pass", ADDON_NOTE],
    "a program passes": [spec("", `assert.equal(require("vcs").run().error.code, "ENOENT");`), "pass", PROGRAM_NOTE],
    "an addon is caught by a kill": [spec(IN_PLACE, OPTIONAL_ADDON), "fail", ADDON_NOTE],
    "a program is caught by a kill": [spec(IN_PLACE, OPTIONAL_PROGRAM), "fail", PROGRAM_NOTE],
    "an addon is caught without a fault": [spec(MISCOUNTS, OPTIONAL_ADDON), "fail", ADDON_NOTE],
    "a program's answer is caught without a fault": [spec(MISCOUNTS, OPTIONAL_PROGRAM), "fail", PROGRAM_NOTE],
    "a program that it points at nothing is caught in a throw": [
      spec(adding("run: () => null.count"), `require("vcs").run("beep");`),
      "fail",
      PROGRAM_NOTE,
    ],
    "a program that it only asks for is caught without a fault": [
      spec(MISCOUNTS, `require("vcs").run("--version");`),
      "fail",
      PROGRAM_NOTE,
    ],
  };
  let tests: { file: string; status: string; notes: string[] }[];

  beforeAll(() => {
    const specs = Object.values(CASES).map(([source], index) => [`${index}.model.mjs`, source]);
    const cwd = project({ ...PACKAGES, ...Object.fromEntries(specs) });
    const { stderr, report } = fuzz(".", ["--runs", "20"], { cwd });
    expect(stderr).toBe("");
    ({ tests } = report);
  });

  test.each(Object.keys(CASES))("%s, with a note", (name) => {
    const [, status, note] = CASES[name]!;
    const result = tests.find(({ file }) => file === `${Object.keys(CASES).indexOf(name)}.model.mjs`);
    expect(result).toMatchObject({ status, notes: [expect.stringMatching(note)] });
  });
});

test.each([
  [
    "a program whose failure it overlooks",
    adding(`run: (file) => void require("vcs").run("add", file)`),
    /runner\/index.js:1: .*"git" \(wanted by the package vcs\).*programs: \{ git: /s,
  ],
  [
    "a program whose answer it needs",
    `open: ({ dir }) => (require("vcs").run("describe").stdout.length, dir + "/count")`,
    /without the program "git"/,
  ],
  [
    "a program in a shell line",
    adding(`run: () => void execSync("git add . | cat")`),
    /a.model.mjs:\d+: .*program "git"/,
  ],
  [
    "a program that only its recovery needs",
    `open: ({ dir }) => (fs.existsSync(dir + "/count.tmp") && (require("vcs").run("fsck"), write(dir + "/count", 99)), dir + "/count")`,
    /without the program "git"/,
  ],
  [
    "a program that it finds in no folder of PATH",
    `open() { if (!fs.existsSync("/usr/bin/git")) throw new Error("git is required"); }`,
    /without the program "git"/,
  ],
  [
    "a part of Node",
    `open: () => require("rpc").serve()`,
    /http2.createServer is not simulated, and the package rpc needs/,
  ],
  ["a program in setup", `setup: () => void execSync("/opt/tool/bin/init now")`, /program "\/opt\/tool\/bin\/init"/],
  [
    "a program that setup ran in vain",
    `setup: () => void require("vcs").run("init"), open: ({ dir }) => fs.readFileSync(dir + "/.git/HEAD")`,
    /without the program "git"/,
  ],
  ["an addon that it uses all the same", `open: () => require("engine").open()`, /engine.node of the package engine/],
  ["an addon that was never built", `open: () => require("unbuilt")`, /unbuilt.node of the package unbuilt/],
  ["an addon without which a child gives up", `open: () => execFileSync("node", ["quits.cjs"])`, /addon store.node/],
])("a run that fails for want of %s is exit 2, and names it", (_title, changes, message) => {
  const cwd = project({ ...PACKAGES, "a.model.mjs": spec(changes) });
  const { status, stderr } = fuzz("a.model.mjs", ["--runs", "30"], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});
