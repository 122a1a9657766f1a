import { failure, project } from "./testing/project";
import { ATTEMPT, DIRECTIVE, LOG, PLANNED } from "./testing/stored";

const shell = (script: string, ...args: string[]) => ["--", "sh", "-c", script, ...args];

test("the tests run in the project, without the key, and the attempt is added to the log's bytes", async () => {
  const old = JSON.stringify({ ...ATTEMPT, plan: 0, note: "mine" });
  const { run, env, root, read } = project({ ...PLANNED, [LOG]: `${old}\n` });
  env.GREETING = "hello";
  expect(await run("record", ...shell('echo "$(pwd) $GREETING ${OPENAI_API_KEY-unset} CYCLES: 7"'))).toMatchObject({
    exitCode: 0,
    stderr: [`${root} hello unset CYCLES: 7`],
  });
  const [first, second, ...rest] = read(LOG).split("\n");
  expect([first, rest]).toEqual([old, [""]]);
  expect(JSON.parse(second!)).toEqual({
    ...{ plan: 1, tags: [DIRECTIVE.family, ...DIRECTIVE.modifiers], cycles: 7, correct: true, valid: true, faults: [] },
    advice: DIRECTIVE.advice,
    at: expect.stringMatching(/^2030-/),
  });
});

test("blank lines of the tests' output are left out, and of a long line the end is kept", async () => {
  const output = `\n\nfirst\n${".".repeat(70_000)}CYCLES: 15`;
  const { stdout, stderr } = await project(PLANNED).run("record", ...shell('printf %s "$0"', output));
  expect([stdout, stderr.map((line) => line.length)]).toEqual([expect.stringContaining("15 cycles"), [5, 65_536]]);
});

test("an invalid attempt names ten of the tests that were changed", async () => {
  const changed = Array.from({ length: 11 }, (_, index) => `tests/${index}.js`);
  const { run, git, read } = project(PLANNED);
  git.mockReturnValueOnce([null, changed.join("\0"), ""]);
  expect(await run("record", ...shell("echo CYCLES: 7"))).toMatchObject({ exitCode: 3 });
  expect(JSON.parse(read(LOG))).toMatchObject({
    correct: true,
    valid: false,
    faults: changed.slice(0, 10).map((name) => expect.stringContaining(name)),
  });
});

test("without a plan, nothing is run", async () => {
  expect(await project().run("record", ...shell("echo ran"))).toEqual(failure("ENOPLAN", "plan"));
});

test("git's own complaint is passed on", async () => {
  const { run, git } = project(PLANNED);
  git.mockReturnValue([new Error("exit 128"), "", "fatal: bad object\n"]);
  expect(await run("record", ...shell("echo ran"))).toEqual(failure("EGIT", "(fatal: bad object)"));
});

test("a missing git is told from a missing repository", async () => {
  const { run, git } = project();
  git.mockReturnValue([Object.assign(new Error("spawn git ENOENT"), { code: "ENOENT" }), "", ""]);
  expect(await run("plan", "--offline")).toEqual(failure("EGIT", "ENOENT). Install git"));
});
