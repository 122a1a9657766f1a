import fs from "node:fs";
import path from "node:path";
import { ROOT, cli, fuzz, project } from "./testing/cli";
import { adding, model } from "./testing/specs";

const replay = (args: string[], cwd = ROOT) => {
  const { status, stdout, stderr } = cli(["replay", ...args, "--json", "--workers", "1"], { cwd });
  expect(stderr).toBe("");
  return { status, tests: JSON.parse(stdout).tests };
};
const copy = (cwd: string, file: string) => fs.readFileSync(path.join(cwd, file), "utf8");

describe("a counterexample, once its spec or code has changed", () => {
  const BUG = "fs.rmSync(file, { force: true }); write(file, count)";
  const code = (body: string, more = "") => `run: (file) => { const count = read(file) + 1; ${body}; }, ${more}`;
  const fails = { status: "fail", failures: [{ kind: "lost-write", steps: 2 }] };
  const stale = (why: string) => ({
    status: "inconclusive",
    inconclusive: [{ problem: expect.stringMatching(`stale: .*${why}`) }],
  });
  const noted = (note: string) => ({ notes: [expect.stringContaining(note)] });
  const CHANGES: Record<string, [string, object]> = {
    "fails as it is": [adding(code(BUG)), { ...fails, runs: 1 }],
    "fails after a command is added": [
      `commands: (command) => ({ a: command({ run: read, model: (s) => s.count }), add: command({ ...add, ${code(BUG)} }) })`,
      fails,
    ],
    "fails after calls are added before the bug": [
      adding(code(`write(file + ".a", 1); write(file + ".b", 2); fs.readdirSync("/tmp"); ${BUG}`)),
      { ...fails, ...noted("moved") },
    ],
    "passes once the bug is fixed": [adding(code("write(file, count)")), { status: "pass", notes: [] }],
    "passes, with a note, once its step makes no call": [
      adding("run: () => {}, model: () => {}"),
      { status: "pass", ...noted("no system call") },
    ],
    "passes, with a note, once the promise is withdrawn": [
      `${adding(code(BUG))}, survives: {}`,
      { status: "pass", ...noted("no longer promises") },
    ],
    "is stale when its command is gone": ["commands: (command) => ({ plus: command(add) })", stale('"add"')],
    "is stale when its command is skipped": [adding(code(BUG, "when: () => false")), stale("when")],
    "is stale when an argument is new": [adding(code(BUG, "args: { by: fc.nat() }")), stale('"by"')],
  };
  let result: ReturnType<typeof replay>;
  let exactly: ReturnType<typeof replay>;
  let campaign: ReturnType<typeof replay>["tests"];

  beforeAll(() => {
    const cwd = project({ "a.model.mjs": model(adding(code(BUG))) });
    const file = fuzz(".", ["--corpus", "corpus"], { cwd }).test.failures[0].replay;
    // Each change gets a copy of the project, which shows too that a counterexample moves with its spec.
    const copies = Object.values(CHANGES).flatMap(([changes], index) => [
      [`${index}/a.model.mjs`, model(changes)],
      [`${index}/${file}`, copy(cwd, file)],
    ]);
    const changed = project(Object.fromEntries(copies));
    [result, exactly] = [replay(["."], changed), replay(["0", "2", "--exact"], changed)];
    campaign = fuzz("2", ["--corpus", "2/corpus", "--runs", "1"], { cwd: changed }).test.failures;
  });

  test("fails a campaign before its first run, although its calls have moved", () => {
    expect(campaign).toMatchObject([{ kind: "lost-write", found_at_run: 0 }]);
  });

  test("with --exact is run once, so that a bug whose calls have moved passes", () => {
    expect(exactly.tests).toMatchObject([fails, { status: "pass", runs: 1 }]);
  });

  test.each(Object.keys(CHANGES).map((name, index) => [name, index] as const))("%s", (name, index) => {
    expect(result.tests[index]).toMatchObject(CHANGES[name]![1]);
  });
});

test("a hang replays, and passes once the loop has an end", () => {
  const looping = (end: string) =>
    model(
      `${adding(`run: (file) => { while (${end}) fs.appendFileSync(file + ".log", "x"); add.run(file); }`)}, limits: { calls: 2000 }`,
    );
  const cwd = project({ "a.model.mjs": looping("read(file) === 2") });
  const [failure] = fuzz(".", ["--corpus", "corpus"], { cwd }).test.failures;
  expect(failure).toMatchObject({ kind: "hang", steps: 3 });
  expect(replay([], cwd)).toMatchObject({ status: 1, tests: [{ failures: [{ story: failure.story }] }] });
  fs.writeFileSync(path.join(cwd, "a.model.mjs"), looping("false"));
  expect(replay([], cwd).status).toBe(0);
});

test("files of format version 1 still replay, with every fault that they hold", () => {
  const { tests } = replay(["properties/fixtures/format-1", "--exact"]);
  expect(tests).toMatchObject([
    { status: "pass", inconclusive: [] },
    { status: "fail", runs: 1, faults_fired: { kill: 1 }, failures: [{ kind: "unexpected-throw" }] },
  ]);
  const { faults_fired } = tests[0];
  expect(Object.keys(faults_fired).filter((family) => faults_fired[family] > 0)).toHaveLength(5);
});

test("files of format version 1 leave exactly the disks that they were saved with", () => {
  const { tests } = replay(["properties/fixtures/format-1-disks", "--exact"]);
  const disks = tests.map(({ failures }: any) => /^ {2}disk +(.*)$/m.exec(failures[0].story)?.[1]);
  const withoutLog = "index 10000 B, latest 9 B, log 0 B, new/, new/mail 9 B, tmp/";
  expect(disks).toEqual([withoutLog, "index 10000 B, latest 4 B, log 10000 B, new/, new/mail 4 B, tmp/", withoutLog]);
  expect(JSON.stringify(tests)).not.toMatch(/has zeros|has mode/);
});

test("files of format version 2 replay, with their details", () => {
  expect(replay(["properties/fixtures/format-2", "--exact"]).tests).toMatchObject([
    { status: "fail", failures: [{ story: expect.stringContaining("log has zeros in place of bytes 0 to 4095") }] },
    { status: "pass", inconclusive: [] },
  ]);
});

test("the search finds a page missing from an append, and shrinks the crash to that one page", () => {
  const [{ story }] = fuzz("properties/fixtures/format-2/marker.scenario.mjs", ["--runs", "300"]).test.failures;
  expect(story).toMatch(/log has zeros in place of bytes (0 to 4095|4096 to 8191|8192 to 12287|12288 to 16383),/);
});

test("a BOM, CRLF and spaces in paths make no difference to a spec, a counterexample or a patch", () => {
  const windows = (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const names = ["settings.ts", "settings.model.ts", "sync-folder.patch"].map((name) => `examples/${name}`);
  const cwd = path.join(
    project(Object.fromEntries(names.map((name) => [`my app/${name}`, windows(copy(ROOT, name))]))),
    "my app",
  );
  const [failure] = fuzz("examples", ["--corpus", "it's saved"], { cwd }).test.failures;
  expect(failure.story).toMatch(/rename .* examples\/settings\.ts:11\n[^]*replay 'it'\\''s saved\/settings\//);

  fs.writeFileSync(path.join(cwd, failure.replay), windows(copy(cwd, failure.replay)));
  expect(replay([failure.replay], cwd).status).toBe(1);
  expect(replay([failure.replay, "--patch", names[2]!], cwd).status).toBe(0);
});
