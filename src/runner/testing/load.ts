/** Loads a spec in the test's own thread. */
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { LoadedSpec } from "../loaded-spec";

const PRELUDE = `const fs = require("node:fs");
const { defineModel, defineScenario, fc } = require("powercut");
const read = (dir) => Number(fs.existsSync(dir + "/n") ? fs.readFileSync(dir + "/n", "utf8") : 0);
const write = (dir, n) => (fs.writeFileSync(dir + "/tmp", String(n)), fs.renameSync(dir + "/tmp", dir + "/n"));`;

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "powercut-test-")));
afterAll(() => fs.rmSync(folder, { recursive: true }));

export function load(spec: string): Promise<LoadedSpec> {
  const file = path.join(folder, `${fs.readdirSync(folder).length}.cjs`);
  fs.writeFileSync(file, `${PRELUDE}\nmodule.exports = ${spec};`);
  return LoadedSpec.load(file);
}

/** A counter to which `add` adds `by`. `run` is the body of that command. */
export const loadModel = (keys = "", run = "write(dir, read(dir) + by)") =>
  load(`defineModel({
    name: "counter",
    initial: () => ({ n: 0 }),
    open: ({ dir }) => dir,
    commands: (command) => ({
      add: command({ args: { by: fc.nat(1000) }, run: (dir, { by }) => { ${run} }, model: (state, { by }) => void (state.n += by) }),
    }),
    observe: { run: read, model: (state) => state.n },
    ...{ ${keys} },
  })`);

export const loadScenario = (keys = "") =>
  load(
    `defineScenario({ name: "counter", workload: ({ dir, ack }) => (write(dir, 1), ack()), recover: ({ dir }) => read(dir), ...{ ${keys} } })`,
  );
