import { fuzz, project } from "./testing/cli";
import { adding, campaign, model, scenario } from "./testing/specs";

const STORE = `import fs from "node:fs";
export interface Unused {
  shifts: "the lines that esbuild writes";
}
export function load(file: string): number {
  if (!fs.existsSync(file)) return 0;
  try {
    return JSON.parse(fs.readFileSync(file, "utf8"));
  } catch {
    if (file) return -1;
    return -2;
  }
}
export async function save(file: string, count: number) {
  if (count < 0) {
    throw new RangeError("negative");
  }
  await fs.promises.writeFile(file + ".tmp", String(count));
  fs.renameSync(file + ".tmp", file);
}
export function create(dir: string) {
  fs.mkdirSync(dir + "/store");
}
export function unused() {
  return 1;
}
`;
const SPEC = `import { defineModel } from "powercut";
import { create, load, save } from "./store";
export default defineModel({
  name: "counter",
  initial: () => ({ count: 0 }),
  setup: ({ dir }) => create(dir),
  open: ({ dir }) => dir + "/store/count",
  commands: (command) => ({ add: command({ run: (file) => save(file, load(file) + 1), model: (state) => void state.count++ }) }),
  observe: { run: load, model: (state) => state.count },
});`;

describe("a pass", () => {
  const cwd = project({ "store.ts": STORE, "counter.model.ts": SPEC });
  let result: any;
  beforeAll(() => void (result = fuzz("counter.model.ts", ["--runs", "150"], { cwd }).test));

  test("names the outermost blocks that never ran, catch blocks first, and none of the spec or its setup", () => {
    expect(result.status).toBe("pass");
    expect(result.coverage.never_ran.map(({ file, line, kind }: any) => `${file}:${line} ${kind}`)).toEqual([
      "store.ts:10 catch",
      "store.ts:16 branch",
      "store.ts:25 function",
    ]);
  });

  test("places every fault, also those inside an asynchronous writeFile", () => {
    const { faults } = result.coverage;
    const linesOf = (call: string) => faults.filter((site: any) => site.call === call).map((site: any) => site.line);
    // A kill before existsSync leaves the same disk as one before the next write, so none is placed there.
    expect([linesOf("write"), linesOf("rename"), linesOf("access")]).toEqual([[18], [19], []]);
    expect(faults.reduce((sum: number, site: any) => sum + site.count, 0)).toBe(result.faults_fired.kill);
  });
});

describe("an application", () => {
  const cwd = project({
    "node_modules/disk/index.js": `const fs = require("fs");
exports.save = (file, text) => (fs.writeFileSync(file + ".tmp", text), fs.renameSync(file + ".tmp", file));
exports.unused = () => {};`,
    "app.cjs": `exports.save = (file, count) => require("disk").save(file, String(count));\nexports.unused = () => {};`,
    "worker.cjs": `require("fs").existsSync("/tmp/a"); setTimeout(() => { throw new Error("\\x1b[31mfull\\x1b[39m"); }, 9);`,
    "a.model.mjs": `import app from "./app.cjs";\n${model(adding("run: (file) => app.save(file, read(file) + 1)"))}`,
    "b.model.mjs": `import { fork } from "node:child_process";
${model(`open: () => Promise.all([1, 2].map(() => new Promise((_, fail) => fork("worker.cjs").on("exit", () => fail(new Error("gone"))))))`)}`,
  });
  let tests: any[];
  beforeAll(() => void ({ tests } = fuzz(".", ["--runs", "20"], { cwd }).report));

  test("is covered in its own code, though its faults strike in a package", () => {
    const { never_ran, never_ran_count, blocks, faults } = tests[0].coverage;
    expect([never_ran.map(({ file }: any) => file), never_ran_count, blocks]).toEqual([["app.cjs"], 1, 3]);
    expect(faults.map(({ file }: any) => file)).toContain("node_modules/disk/index.js");
  });

  test("has lanes with names of their own, and its errors have no colour codes", () => {
    const [{ story }] = tests[1].failures;
    expect(story).toMatch(/worker.cjs #1 +\| +worker.cjs #2/);
    expect(story).toMatch(/output +Error: full\n/);
    expect(story).not.toContain("u001b");
  });
});

describe("sometimes", () => {
  const report = campaign(
    {
      reached: model(`sometimes: {
        five: (state) => state.count === 5,
        "observed after a kill": (_, { command, faults }) => command === "observe" && "kill" in faults }`),
      never: model("sometimes: { negative: (state) => state.count < 0 }"),
      scenario: scenario("sometimes: { ahead: (view, { acked }) => view > acked, half: (view) => view === 1 }"),
    },
    ["--runs", "40"],
  );

  test("counts the runs in which each situation occurred", () => {
    const { status, coverage } = report("reached");
    expect(status).toBe("pass");
    for (const { runs } of coverage.situations) expect(runs > 0 && runs < 40).toBe(true);
    expect(coverage.situations).toHaveLength(2);
  });

  test.each([
    ["never", "negative"],
    ["scenario", "ahead"],
  ] as const)("makes %s inconclusive", (name, situation) => {
    expect(report(name)).toMatchObject({
      status: "inconclusive",
      inconclusive: [{ problem: `the situation "${situation}" never occurred` }],
    });
  });

  test.each([
    ["sometimes: { full: () => 1 }", /sometimes\['full'\] returned 1/],
    ["sometimes: { full: true }", /sometimes\.full/],
  ])("refuses %s", (changes, message) => {
    const { status, stderr } = fuzz("a.model.mjs", [], { cwd: project({ "a.model.mjs": model(changes) }) });
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});
