import { fuzz, project } from "./cli";

const PRELUDE = `import assert from "node:assert";
import fs from "node:fs";
import { defineModel, defineScenario, fc } from "powercut";
const read = (file) => (fs.existsSync(file) ? Number(fs.readFileSync(file, "utf8")) : 0);
const write = (file, count) => (fs.writeFileSync(file + ".tmp", String(count)), fs.renameSync(file + ".tmp", file));
const add = { run: (file) => write(file, read(file) + 1), model: (state) => void state.count++ };`;

/** The line on which `changes` stand, in the source that `model` and `scenario` give. */
export const CHANGES_LINE = PRELUDE.split("\n").length + 1;

/** The source of a model of a counter that survives kills, with some of its keys replaced by `changes`. */
export const model = (changes = "") => `${PRELUDE}
const changes = { ${changes} };
export default defineModel({
  name: "counter",
  initial: () => ({ count: 0 }),
  open: ({ dir }) => dir + "/count",
  commands: (command) => ({ add: command(add) }),
  observe: { run: read, model: (state) => state.count },
  ...changes,
});
`;

/** The same counter, as a scenario. */
export const scenario = (changes = "") => `${PRELUDE}
const changes = { ${changes} };
export default defineScenario({
  name: "counter",
  workload: ({ dir, ack }) => [1, 2].forEach((count) => (write(dir + "/count", count), ack())),
  recover: ({ dir }) => read(dir + "/count"),
  ...changes,
});
`;

/** For `model`: its one command is `add`, with some of its keys replaced. */
export const adding = (changes: string) => `commands: (command) => ({ add: command({ ...add, ${changes} }) })`;

interface Batch {
  files: Record<string, string>;
  result?: ReturnType<typeof fuzz>;
}

/** By their flags. A start of the command line, and the warming of its engine, cost more than most specs' runs. */
const batches = new Map<string, Batch>();

/**
 * Fuzzes all of `sources` when first asked, in one campaign with the test file's other sources that have the same flags.
 * Gives the report on one of them.
 */
export function campaign<Name extends string>(sources: Record<Name, string>, flags: string[], { shrink = true } = {}) {
  const key = JSON.stringify([flags, shrink]);
  if (!batches.has(key) || batches.get(key)!.result) batches.set(key, { files: {} });
  const batch = batches.get(key)!;
  const first = Object.keys(batch.files).length;
  const fileOf = (name: string) => `${first + Object.keys(sources).indexOf(name)}.model.mjs`;
  for (const [name, source] of Object.entries<string>(sources)) batch.files[fileOf(name)] = source;
  return (name: Name) => {
    const { stderr, report } = (batch.result ??= fuzz(".", flags, { cwd: project(batch.files), shrink }));
    expect(stderr).toBe("");
    return report.tests.find((test: { file: string }) => test.file === fileOf(name));
  };
}

/**
 * For each case: its spec, its verdict, and words that the report must hold. With `sweep`, the runs must be enough for a
 * scenario that passes to have had a fault at each of its calls.
 */
export function testVerdicts(
  cases: Record<string, [string, string, RegExp?]>,
  runs = 50,
  { shrink = true, sweep = false } = {},
) {
  const sources = Object.fromEntries(Object.entries(cases).map(([name, [source]]) => [name, source]));
  const verdict = campaign<string>(sources, ["--runs", String(runs)], { shrink });
  test.each(Object.keys(cases))("%s", (name) => {
    const [, status, words = /^/] = cases[name]!;
    const { failures, inconclusive, ...report } = verdict(name);
    const told = [...failures.map(({ story }: any) => story), ...inconclusive.map(({ problem }: any) => problem)].join(
      "\n",
    );
    expect(`${report.status}\n${told}`).toMatch(new RegExp(`^${status}\n`));
    expect(told).toMatch(words);
    if (sweep && status === "pass") expect(report.exhaustive).toBe(true);
  });
}
