import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { ROOT, cli, fuzz, project } from "./testing/cli";

function mutate(cwd: string, ...flags: string[]) {
  const result = cli(["mutate", ".", "--json", "--seed", "1", "--runs", "30", "--workers", "1", ...flags], { cwd });
  const report = result.stdout.startsWith("{") ? JSON.parse(result.stdout) : undefined;
  const one = (change: string) => {
    const found = report.mutants.filter((mutant: any) => mutant.change.includes(change));
    expect(found).toHaveLength(1);
    return found[0];
  };
  return { ...result, report, one };
}

const once = <Value>(make: () => Value) => {
  let value: Value | undefined;
  return () => (value ??= make());
};

const STORE = `import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

export const load = (file: string): number => (existsSync(file) ? Number(readFileSync(file)) : 0);

export function save(file: string, count: number): void {
  if (count < 0) throw new Error("</script><b>negative");
  let marks = "";
  // Stryker disable next-line EqualityOperator, UpdateOperator: Number() ignores spaces, however many
  for (let left = 2; left > 0; left--) marks = " ";
  writeFileSync(file + ".tmp", marks + count, { flush: true });
  // Stryker disable next-line DropAwait: there is none
  renameSync(file + ".tmp", file);
}
`;

const COUNTER = {
  "the store/store.ts": `\ufeff${STORE.replaceAll("\n", "\r\n")}`,
  "counter/steps.ts": `export const step = (): number => 0 + 1;`,
  "counter.model.ts": `import { defineModel } from "powercut";
import { step } from "./counter/steps";
import { load, save } from "./the store/store";
export default defineModel({
  name: "counter",
  initial: () => ({ count: 0 }),
  open: ({ dir }) => dir + "/count",
  commands: (command) => ({
    add: command({ run: (file) => save(file, load(file) + step()), model: (state) => void state.count++ }),
  }),
  observe: { run: load, model: (state) => state.count },
});
`,
};

describe("a TypeScript store under a spec that injects only kills", () => {
  const folder = once(() => project(COUNTER));
  const first = once(() => mutate(folder()));
  const read = (name: string) => fs.readFileSync(path.join(folder(), "reports", name), "utf8");

  test("only the code under test is mutated, and nothing is saved", () => {
    const { status, stderr, report } = first();
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(report.files.map(({ file }: any) => file)).toEqual(["the store/store.ts"]);
    expect(fs.existsSync(path.join(folder(), "corpus"))).toBe(false);
  });

  test("each mutant gets the verdict that it deserves", () => {
    const { one, report } = first();
    expect(one('renameSync(file + ".tmp", file) ->')).toMatchObject({
      mutator: "WriteInPlace",
      status: "killed",
      line: 12,
    });
    expect(one("true -> false")).toMatchObject({ mutator: "DropSync", status: "survived", runs: 30 });
    expect(one('negative" ->')).toMatchObject({ status: "uncovered", runs: 0 });
    expect(one("left > 0 -> left >= 0")).toMatchObject({
      status: "equivalent",
      reason: "Number() ignores spaces, however many",
    });
    expect(one("left-- -> left++")).toMatchObject({ status: "killed", runs: 1, killed_by: { kind: "endless" } });
    expect(report.notes).toEqual([expect.stringContaining("store.ts:11: this comment sets nothing aside")]);
    const { killed, equivalent } = report.counts;
    expect(report.score).toBeCloseTo((100 * killed) / (report.mutants.length - equivalent), 1);
    expect(report.score_with_equivalent).toBeCloseTo((100 * killed) / report.mutants.length, 1);
  });

  test("message text is scored apart from behaviour, and the two add up to the whole", () => {
    const { one, report } = first();
    expect(one('negative" ->').category).toBe("message_text");
    expect(report.mutants.filter(({ category }: any) => category !== "behaviour")).toHaveLength(1);
    expect(report.message_text).toMatchObject({ score: 0, counts: { killed: 0, uncovered: 1 } });
    expect(report.behaviour.counts).toEqual({ ...report.counts, uncovered: report.counts.uncovered - 1 });
    expect(report.behaviour.score).toBeGreaterThan(report.score);
    expect(report.files[0]).toMatchObject({ behaviour: report.behaviour, message_text: report.message_text });
  });

  test("the terminal lists message text last, and gives both scores", () => {
    const flags = ["--mutate", "the store/store.ts:6", "--reports", project()];
    const { stdout } = cli(["mutate", ".", "--seed", "1", "--runs", "5", "--workers", "1", ...flags], {
      cwd: folder(),
    });
    const [behaviour, messageText] = stdout.split("These change only the text of a message:");
    expect(behaviour).toMatch(/SURVIVED .* ConditionalExpression/);
    expect(behaviour).not.toContain("StringLiteral");
    expect(messageText).toMatch(/UNCOVERED .* StringLiteral/);
    expect(messageText).toMatch(/score +behaviour +message text +killed/);
    expect(messageText).toMatch(/\n {2}behaviour [\d.]+%: .*\n {2}message text 0.0%: 0 of 1 mutant killed/);
  });

  test("a survivor's diff is a patch, and a stronger spec finds its bug", () => {
    const stronger = COUNTER["counter.model.ts"].replace("observe:", 'survives: { powerLoss: "opens" }, observe:');
    const checked = stronger
      .replace("open: ({ dir }) => dir", 'open: ({ dir }) => (whole(dir + "/count"), dir)')
      .replace(
        "export default",
        'import fs from "fs"; const whole = (file) => { if (fs.existsSync(file) && !/^ \\d+$/.test(fs.readFileSync(file, "utf8"))) throw new Error("torn") };\nexport default',
      );
    const cwd = project({ ...COUNTER, "counter.model.ts": checked, "m.patch": first().one("true -> false").diff });
    expect(fuzz(".", ["--patch", "m.patch", "--runs", "100"], { cwd }).test.failures[0].actual).toContain("torn");
  });

  test("the schema's report is valid, and the page holds it as text", () => {
    first();
    const Ajv = createRequire(require.resolve("eslint"))("ajv");
    const schema = createRequire(__filename)("mutation-testing-report-schema/mutation-testing-report-schema.json");
    const report = JSON.parse(read("mutation.json"));
    const ajv = new Ajv({ schemaId: "auto" });
    expect(ajv.validate(schema, report) || ajv.errors).toBe(true);
    const { source, mutants } = report.files["the store/store.ts"];
    const { start, end } = mutants.find(({ mutatorName }: any) => mutatorName === "DropSync").location;
    expect(source.split("\n")[start.line - 1].slice(start.column - 1, end.column - 1)).toBe("true");
    const page = read("mutation.html");
    expect(JSON.parse(/<script id="report"[^>]*>(.*?)<\/script>/s.exec(page)![1]!)).toEqual(report);
    expect(page).not.toMatch(/<(script|link)[^>]* (src|href)="http/);
  });

  test("two workers give the same verdicts on a shard, and --min-score sets the exit code", () => {
    const { status, report } = mutate(
      folder(),
      "--workers",
      "2",
      "--shard",
      "1/2",
      "--min-score",
      "99",
      "--reports",
      project(),
    );
    expect(status).toBe(1);
    const verdicts = (mutants: any[]) => mutants.map(({ id, status, reached_by }) => ({ id, status, reached_by }));
    expect(verdicts(report.mutants)).toEqual(verdicts(first().report.mutants).filter((_, index) => index % 2 === 0));
  });

  test("--survivors runs only those, in the chosen lines, and the terminal shows them as diffs", () => {
    first();
    const reports = project({ "mutate.json": read("mutate.json") });
    const flags = ["--survivors", "--mutate", "*/*.{js,ts}:10-12,!the store/store.ts:12", "--reports", reports];
    const { status, stdout } = cli(["mutate", ".", "--runs", "5", "--workers", "1", ...flags], { cwd: folder() });
    const chosen = first().report.mutants.filter(({ line }: any) => line === 10);
    const killed = chosen.filter((mutant: any) => mutant.status === "killed").length;
    expect(status).toBe(0);
    expect(stdout).toContain(`Trying ${chosen.length - killed} mutants`);
    expect(stdout).toContain(`${killed} of ${chosen.length} mutants killed`);
    expect(stdout).toMatch(
      /SURVIVED the store\/store.ts:10:\d+ {2}DropSync.*\n {2}-.*flush: true.*\n {2}\+.*flush: false/,
    );
  });
});

test("CommonJS in a child process, and an ES module that only setup runs, under a scenario that learns its views", () => {
  const cwd = project({
    "child.cjs": `with (require("fs")) writeFileSync(process.argv[2], "new")\nreturn\n`,
    "prepare.mjs": `import fs from "node:fs";\nexport function prepare(file) { fs.writeFileSync(file, "old") }`,
    "child.scenario.mjs": `import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { defineScenario } from "powercut";
import { prepare } from "./prepare.mjs";
export default defineScenario({
  name: "child",
  setup: ({ dir }) => prepare(dir + "/file"),
  workload: ({ dir, ack }) => (execFileSync(process.execPath, [import.meta.dirname + "/child.cjs", dir + "/file"]), ack()),
  recover: ({ dir }) => fs.readFileSync(dir + "/file", "utf8"),
  survives: {},
});`,
  });
  const { one, stderr } = mutate(cwd, "--runs", "5");
  expect(stderr).toBe("");
  // The views are learned from the mutant, as a campaign on it would learn them.
  expect(one('"new" ->')).toMatchObject({ file: "child.cjs", status: "survived", runs: 5 });
  expect(one('"old" ->')).toMatchObject({ file: "prepare.mjs", status: "survived", runs: 5 });
  expect(one("} -> {}")).toMatchObject({ status: "killed", killed_by: { kind: "unexpected-throw" } });
});

test("code that fails unmutated is exit 1 and saves nothing; once mended, its counterexample is tried first", () => {
  const inPlace = STORE.replace(/writeFileSync\(file \+ ".tmp"/, "writeFileSync(file").replace(/^ {2}rename.*/m, "");
  const cwd = project({ ...COUNTER, "the store/store.ts": inPlace });
  const { status, report } = mutate(cwd);
  expect({ status, failed: report.failed, mutants: report.mutants }).toEqual({ status: 1, failed: 1, mutants: [] });
  expect(fs.existsSync(path.join(cwd, "corpus"))).toBe(false);

  const { replay } = fuzz(".", ["--corpus", "corpus"], { cwd }).test.failures[0];
  fs.writeFileSync(path.join(cwd, "the store/store.ts"), STORE);
  const swap = mutate(cwd, "--runs", "5", "--mutate", "the store/store.ts:10").one("-> renameSync");
  expect(swap).toMatchObject({ mutator: "SwapFsCalls", runs: 1, killed_by: { counterexample: replay } });
});

test.each([
  [["--min-score", "101"], '--min-score is "101"'],
  [["--mutate", "a.ts:9-2"], '--mutate has the entry "a.ts:9-2"'],
  [["--survivors"], "Run once without --survivors"],
  [["--runs", "5", "--mutate", "counter"], "Choose among the store/store.ts."],
])("%j is refused with a remedy", (flags, message) => {
  const { status, stdout, stderr } = mutate(project(COUNTER), ...flags);
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toContain(message);
});

test("without its optional packages, it says what to install", () => {
  const hide = `const Module = require("node:module"), resolve = Module._resolveFilename;
Module._resolveFilename = (name, ...rest) => resolve(name.startsWith("@stryker") ? "not-installed" : name, ...rest);`;
  const cwd = project({ ...COUNTER, "hide.cjs": hide });
  const { status, stderr } = cli(["mutate", "."], { cwd, env: { NODE_OPTIONS: "--require ./hide.cjs" } });
  expect(status).toBe(2);
  expect(stderr).toContain("npm install --save-dev @stryker-mutator/instrumenter");
});

describe("the mutants of a file", () => {
  /** Stryker is an ES module, which Jest cannot load. */
  const listed = once(() => {
    const script = path.join(ROOT, "properties/testing/list-mutants.js");
    const folder = path.join(ROOT, "properties/fixtures/mutate");
    const { stdout, stderr } = spawnSync(process.execPath, [script, folder], { encoding: "utf8" });
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  });

  test("each does behind its switch what it does as an edit, and with none on the file is unchanged", () => {
    const { plain, mutants } = listed()["awkward.js"];
    expect(plain.switched).toEqual(plain.edited);
    expect(plain.edited).toMatch(/^returned/);
    expect(mutants.length).toBeGreaterThan(100);
    expect(mutants.filter((mutant: any) => mutant.switched !== mutant.edited)).toEqual([]);
    expect(mutants.filter((mutant: any) => mutant.edited.includes("SyntaxError"))).toEqual([]);
  });

  test("a string is message text where the file's comments say, and nowhere else", () => {
    const source = fs.readFileSync(path.join(ROOT, "properties/fixtures/mutate/messages.js"), "utf8");
    const expected = source
      .split("\n")
      .flatMap((text, index) => Array(Number(/\/\/ text: (\d)/.exec(text)?.[1] ?? 0)).fill(index + 1));
    const found = listed()["messages.js"].mutants.filter(({ category }: any) => category === "message_text");
    expect(found.map(({ line }: any) => line)).toEqual(expected);
    expect(new Set(found.map(({ mutator }: any) => mutator))).toEqual(new Set(["StringLiteral"]));
  });

  test("the durability mutants are where the file's comments say, and nowhere else", () => {
    const source = fs.readFileSync(path.join(ROOT, "properties/fixtures/mutate/durable.js"), "utf8");
    const expected = source
      .split("\n")
      .flatMap((text, index) =>
        (/\/\/ ([A-Z].*)/.exec(text)?.[1]?.split(" ") ?? []).map((name) => `${index + 1} ${name}`),
      );
    const found = listed()["durable.js"].mutants.filter(({ mutator }: any) => /^(Drop|Swa|Write|Ignore)/.test(mutator));
    expect(found.map(({ line, mutator }: any) => `${line} ${mutator}`).sort()).toEqual(expected.sort());
    expect(new Set(found.map(({ mutator }: any) => mutator)).size).toBe(7);
  });
});
