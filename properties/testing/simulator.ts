// Directed tests that need simulated time, children or permissions. Each case is a plan of one step, so it runs exactly
// once, on a machine of its own, and one start of the command line replays them all.
import path from "node:path";
import { cli, project } from "./cli";

/** It throws to fail. `dir` is an empty folder. */
export type Cases = Record<string, (dir: string) => Promise<void>>;

/**
 * Makes a test of each case in the files, which are in this folder and export `CASES`. `settings` are more keys of the
 * spec that runs them.
 */
export function testInSimulator(files: string | string[], settings: object = {}) {
  const paths = [files].flat().map((file) => path.join(__dirname, file));
  const names = paths.flatMap((file) => Object.keys(jest.requireActual(file).CASES));
  let results: { file: string; status: string; failures: { story: string }[] }[];

  beforeAll(() => {
    const spec = `const { defineModel, fc } = require("powercut");
      const cases = Object.assign({}, ...${JSON.stringify(paths)}.map((file) => require(file).CASES));
      const run = async (dir, { name }) => void (await cases[name](dir));
      module.exports = defineModel({
        name: "cases",
        initial: () => ({}),
        open: ({ dir }) => dir,
        commands: (command) => ({ run: command({ args: { name: fc.string() }, run, model: () => {} }) }),
        survives: {},
        ...${JSON.stringify(settings)},
      });`;
    const plans = names.map((name, index) => {
      const header = { format: "powercut-counterexample", version: 1, spec: "../cases.model.cjs", name: "cases" };
      const steps = [{ op: "command", name: "run", args: { name } }];
      return [`plans/${index}.json`, JSON.stringify({ ...header, found: name, seed: 1, fs: "posix", steps })];
    });
    const cwd = project({ "cases.model.cjs": spec, ...Object.fromEntries(plans) });
    const { stdout, stderr } = cli(["replay", "plans", "--exact", "--json"], { cwd });
    expect(stderr).toBe("");
    results = JSON.parse(stdout).tests;
  });

  test.each(names.map((name, index) => [name, index] as const))("%s", (_, index) => {
    const result = results.find(({ file }) => file === `plans/${index}.json`);
    if (result?.status !== "pass") throw new Error(result?.failures[0]?.story ?? JSON.stringify(result));
  });
}
