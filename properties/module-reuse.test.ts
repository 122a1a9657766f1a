import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fuzz, project } from "./testing/cli";

const FIXTURES = path.join(__dirname, "fixtures/reuse");
const fixture = (name: string) => fs.readFileSync(path.join(FIXTURES, name), "utf8");

/** All that `use` gives is written to a file, and so goes into the run's hash. */
const model = (head: string, use: string) => `
  const fs = require("node:fs");
  const { defineModel } = require("powercut");
  ${head}
  module.exports = defineModel({
    name: "reuse",
    initial: () => ({}),
    open: ({ dir }) => dir,
    commands: (command) => ({
      use: command({ run: async (dir) => fs.writeFileSync(dir + "/out", JSON.stringify([await (${use})()])), model() {} }),
    }),
  });`;

/** Modules whose loading cannot be reused, with the reason. Each exports a function. */
const UNREUSABLE: Record<string, [string, string]> = {
  pid: ["const { pid } = process; module.exports = () => pid;", "its pid"],
  clock: ["const at = Date.now(); module.exports = () => at;", "the clock"],
  random: ["const id = Math.random(); module.exports = () => id;", "randomness"],
  disk: ['const seen = require("fs").existsSync("/srv/simulated/out"); module.exports = () => seen;', "a system call"],
  timer: ["let n = 0; setImmediate(() => n++); module.exports = () => n;", "a timer"],
  microtask: ["let n = 0; Promise.resolve().then(() => n++); module.exports = () => n;", "code that goes on running"],
  tick: ["const a = []; process.nextTick(a.push.bind(a, 1)); module.exports = () => a;", "code that goes on running"],
  generator: ["const g = (function* () { yield 1; yield 2; })(); module.exports = () => g.next();", "an instance of"],
  iterator: ["const i = [1, 2].values(); module.exports = () => i.next();", "an instance of"],
  proxy: ["const p = new Proxy({ n: 0 }, {}); module.exports = () => p.n++;", "a proxy"],
  resolver: ["let r; new Promise((go) => (r = go)); module.exports = () => r();", "the native function"],
  promised: ["const p = Promise.resolve({ n: 0 }); module.exports = async () => (await p).n++;", "an instance of"],
  hash: ['const h = require("crypto").createHash("md5"); module.exports = () => h.digest("hex");', "an instance of"],
  abort: ["const c = new AbortController(); module.exports = () => [c.signal.aborted, c.abort()];", "an instance of"],
  large: ["const b = Buffer.alloc(1 << 25); module.exports = () => b[0]++;", "more than"],
  eval: ['let n = 0; module.exports = () => eval("n++");', "eval or with"],
  loopHead: ["for (let n = 0, f = () => n++; !module.f; ) module.f = module.exports = f;", "out of reach"],
};

const CHILD = `() => require("child_process").execFileSync(process.execPath, [__dirname + "/ENTRY"], { encoding: "utf8" })`;
const child = (entry: string) => model("", CHILD.replace("ENTRY", entry));

const FILES: Record<string, string> = {
  ...Object.fromEntries(["states.cjs", "states.mjs", "late.cjs"].map((name) => [name, fixture(name)])),
  "states.model.cjs": model(
    'const states = require("./states.cjs");',
    "() => Object.values(states).map((use) => use())",
  ),
  ...Object.fromEntries(
    Object.entries(UNREUSABLE).flatMap(([name, [text]]) => [
      [`${name}.cjs`, text],
      [
        `${name}.model.cjs`,
        model(
          `const late = require("./late.cjs"), use = require("./${name}.cjs");`,
          "async () => [late(), await use()]",
        ),
      ],
    ]),
  ),
  "main.cjs": `"use strict";
    const { next } = require("./states.mjs");
    const family = require("./family.cjs");
    console.log(next(), family(), require.main === module, module.children.length, process.pid);`,
  "family.cjs": "const seen = [module.parent.id, require.main.id]; module.exports = () => seen;",
  "main.mjs":
    'import { next } from "./states.mjs"; import late from "./late.cjs"; console.log(next(), late(), process.pid);',
  "cycle.cjs":
    'exports.early = 1; const late = require("./late.cjs"), back = require("./back.cjs"); console.log(late(), back);',
  "back.cjs": 'module.exports = require("./cycle.cjs").early;',
  "order.cjs": 'const { readFile } = require("fs"); require("./patch.cjs"); console.log(readFile.name);',
  "patch.cjs": 'require("fs").readFile = function patched() {};',
  "main-cjs.model.cjs": child("main.cjs"),
  "main-mjs.model.cjs": child("main.mjs"),
  "cycle.model.cjs": child("cycle.cjs"),
  "order.model.cjs": child("order.cjs"),
  // The engine changes its own records of modules only now, after the checkpoint.
  "meta.mjs": "export const count = () => (import.meta.n = (import.meta.n ?? 0) + 1);",
  "data.json": "1",
  "records.model.cjs": model(
    'const meta = require("./meta.mjs"); require("./late.cjs"); require("./data.json");',
    `async () => {
      const [late, data] = ["./late.cjs", "./data.json"].map((name) => require.cache[require.resolve(name)]);
      const seen = [meta.count(), typeof late.exports, late.filename, data.filename, Object.keys(await import("./meta.mjs"))];
      late._compile('import "node:fs"; export const other = 1;', __dirname + "/other.mjs");
      data.load(__dirname + "/package.json");
      return seen;
    }`,
  ),
  "frozen.model.cjs": model("const config = { n: 0 };", "() => [config.n++, Object.freeze(config)]"),
  "named.model.cjs": model("const bytes = Buffer.alloc(100);", "() => (bytes.n = (bytes.n ?? 0) + 1)"),
  "stored.model.cjs": model(
    'const late = require("./late.cjs");',
    '() => [late(), fs.writeFileSync(__dirname + "/late.cjs", "module.exports = () => `stored`")]',
  ),
  // Node's own code adds this property, so no write barrier sees it.
  "unseen.model.cjs": model("const error = {};", '() => ["stack" in error, Error.captureStackTrace(error)]'),
};

describe("processes that start on modules which earlier ones have used", () => {
  let folder: string;
  let results: Record<string, any>;

  beforeAll(() => {
    folder = project({ "package.json": "{}", ...FILES });
    const specs = Object.keys(FILES).flatMap((name) => (name.includes(".model.") ? path.join(folder, name) : []));
    const compare = path.join(FIXTURES, "compare.js");
    results = JSON.parse(execFileSync(process.execPath, [compare, ...specs], { encoding: "utf8", maxBuffer: 1 << 28 }));
  });

  function expectAsFresh(name: string) {
    const { fresh, reused } = results[`${name}.model.cjs`];
    expect(fresh.outcomes.filter(({ failure }: any) => failure)).toEqual([]);
    expect(reused.outcomes).toEqual(fresh.outcomes);
    expect(reused.sound).toBe(true);
    expect([fresh.reuses, reused.reuses > 0]).toEqual([0, true]);
    return reused.obstacles;
  }

  test("each kind of state in the fixture does change when it is used", () => {
    const script = `const s = require("./states.cjs");
      const twice = (use) => [use(), use()].map((value) => JSON.stringify(value));
      console.log(JSON.stringify(Object.keys(s).filter((name) => new Set(twice(s[name])).size === 1)))`;
    expect(JSON.parse(execFileSync(process.execPath, ["-e", script], { cwd: folder, encoding: "utf8" }))).toEqual([]);
  });

  test("see none of those processes' state, of any kind", () => {
    expect(expectAsFresh("states")).toEqual({ "states.model.cjs": null });
  });

  test.each(Object.entries(UNREUSABLE))("reuse only what loads before a module with: %s", (name, [, reason]) => {
    expect(expectAsFresh(name)[`${name}.model.cjs`]).toContain(reason);
  });

  test.each([
    ["main-cjs", { "main.cjs": null }],
    ["main-mjs", { "main.mjs": null }],
    ["cycle", { "cycle.cjs": "a cycle of imports" }],
    ["order", { "order.cjs": "an import that changes" }],
  ])("reuse what a child's main module imports first, and run the rest: %s", (name, obstacles) => {
    expect(expectAsFresh(name)).toMatchObject(obstacles);
  });

  test.each(["frozen", "named"])(
    "get new modules after a change that cannot be undone: %s",
    (name) => void expectAsFresh(name),
  );

  test("find the engine's records of modules as they were", () => {
    expect(expectAsFresh("records")).toEqual({ "records.model.cjs": null });
  });

  test("load a stored file that hides a preloaded one", () => void expectAsFresh("stored"));

  test("are found out if a change gets round the write barrier, and the campaign is as on fresh modules", () => {
    expect(results["unseen.model.cjs"].reused.sound).toBe(false);
    const never = model("const error = {};", "() => [false, Error.captureStackTrace(error)]");
    const once = (use: string) =>
      use
        .replace("const error = {};", "$& let first;")
        .replace(/\(\) => \[(.*?), Error/, "() => [(first ??= $1), Error");
    const [leaky, plain] = [FILES["unseen.model.cjs"]!, never].map(
      (text) => fuzz("a.model.cjs", ["--runs", "60"], { cwd: project({ "a.model.cjs": once(text) }) }).test,
    );
    expect([leaky.runs, leaky.trace_hash]).toEqual([60, plain.trace_hash]);
  });
});
