import { spawn } from "node:child_process";
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { BIN } from "./cli";
import { adding, model, scenario } from "./specs";

/** A JSON report without the real times in it. */
export const timeless = (json: string) =>
  JSON.parse(json, (key, value) => (/_at$|^duration_ms$/.test(key) ? undefined : value));

const STORE = `import fs from "node:fs";
export function bump(file) {
  let count = 0;
  try {
    if (fs.existsSync(file)) count = Number(fs.readFileSync(file, "utf8"));
  } catch (error) {
    throw new Error("unreadable", { cause: error });
  }
  fs.writeFileSync(file + ".tmp", String(count + 1));
  fs.renameSync(file + ".tmp", file);
  if (count > 1e6) return "full";
}
`;

/** A model that passes, with a store of its own in which a branch and a catch block never run. */
export const SOUND = {
  "store.mjs": STORE,
  "models/sound.model.mjs": `import { bump } from "../store.mjs";\n${model(`name: "sound", ${adding("run: (file) => bump(file)")}`)}`,
};

/** Adds a race that is only looked for after more than a block of crash points, and two bugs that every block meets. */
export const MIXED = {
  ...SOUND,
  "models/race.scenario.mjs": scenario(`name: "race", workload: async ({ dir }) => {
    const order = [];
    for (let n = 0; n < 100; n++) fs.mkdirSync(dir + "/step" + n);
    await Promise.all([...Array(5).keys()].map((n) => fs.promises.mkdir(dir + "/" + n).then(() => order.push(n))));
    if (order.some((n, at) => n !== at)) write(dir + "/count", 1);
  }, check: (swapped) => assert.ok(!swapped, "out of order")`),
  "models/two.model.mjs": model(
    `name: "two", survives: {}, observe: undefined, ${adding(`args: { n: fc.noBias(fc.nat(50)) }, run: (_, { n }) => {
      if (n === 11) throw new RangeError("one");
      if (n === 22) throw new TypeError("another");
    }`)}`,
  ),
};

/** Its one command loads late.cjs, which the spec itself does not import. */
export const LATE = {
  "late.cjs": "exports.step = 1;\n",
  "models/late.model.mjs": model(
    adding('run: async (file) => write(file, read(file) + (await import("../late.cjs")).step)'),
  ),
};

/** A diff that puts a line above `line`, which is the first of `file`. */
export const harmlessPatch = (file: string, line: string) =>
  `--- a/${file}\n+++ b/${file}\n@@ -1,1 +1,2 @@\n+// patched\n ${line}\n`;

const started: ChildProcess[] = [];
afterEach(() => started.splice(0).forEach((child) => child.kill("SIGKILL")));

/** Starts a program, which is ended after the test. */
export function launch(program: string, args: string[], cwd: string, env: NodeJS.ProcessEnv = {}) {
  const child = spawn(program, args, { cwd, env: { ...process.env, FORCE_COLOR: "0", ...env } });
  started.push(child);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) child[name].on("data", (chunk) => (output[name] += chunk));
  const ended = once(child, "close").then(([status]) => ({ status: status as number | null, ...output }));
  const prints = (pattern: RegExp) =>
    new Promise<void>((resolve, reject) => {
      const look = () => pattern.test(output.stdout + output.stderr) && resolve();
      for (const stream of [child.stdout, child.stderr]) stream.on("data", look);
      look();
      void ended.then(() => reject(new Error(`it ended without ${pattern}:\n${output.stdout}${output.stderr}`)));
    });
  return { child, output, ended, prints };
}

/** Starts the built command line. */
export const start = (args: string[], cwd: string, env?: NodeJS.ProcessEnv) =>
  launch(process.execPath, [BIN, ...args], cwd, env);
