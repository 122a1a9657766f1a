import { fuzz, project } from "./testing/cli";
import { campaign, model, scenario } from "./testing/specs";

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
