import { failure, KEY, project } from "./testing/project";
import { PLANNED } from "./testing/stored";
import { runCommandLine } from ".";

test.each([
  ["toString", "plan, record, status, discard"],
  ["status --offline", "--offline"],
  ["discard all", "'all'"],
  ["record", "test command"],
  ["record --timeout 0 -- node --json --help", "--timeout"],
  ["plan --poll soon", "--poll"],
  ["plan --deadline 86401", "--deadline"],
  ["plan --base-url 127.0.0.1", "base URL"],
  ["plan --base-url ws://127.0.0.1:8080", "base URL"],
  ["plan --base-url http://me@127.0.0.1:8080", "base URL"],
  [`plan --base-url http://me:${KEY}@127.0.0.1:8080`, "base URL"],
  ["plan --base-url http://127.0.0.1:8080/?key=1", "base URL"],
  ["plan --base-url http://127.0.0.1:8080/#top", "base URL"],
  ["plan --context gone.js", "gone.js is not a file"],
  ["plan --context .", "is not a file"],
])("%s is wrong usage, and nothing is sent or written", async (line, cause) => {
  const { run, requests, list } = project();
  const [command, ...args] = line.split(" ");
  expect(await run(command!, ...args)).toEqual(failure("EUSAGE", cause));
  expect([requests, list(".")]).toEqual([[], []]);
});

test("no command is wrong usage", async () => {
  const terminal = { log: jest.fn(), error: jest.fn() };
  expect(await runCommandLine([], {}, terminal)).toBe(2);
  expect(terminal.error).toHaveBeenCalledWith(expect.stringContaining("--help"));
});

test.each([undefined, "", "two words"])("the key %p is refused", async (key) => {
  const { run, env } = project();
  env.OPENAI_API_KEY = key;
  expect(await run("plan")).toEqual(failure("EUSAGE", "OPENAI_API_KEY"));
});

test.each(["status", "discard"])("%s refuses a root that is missing or a file, and makes none", async (command) => {
  const { run, at, list } = project({ file: "" });
  for (const root of [at("gone"), at("file")]) {
    expect(await run(command, "--root", root)).toEqual(failure("EUSAGE", root));
  }
  expect(list(".")).toEqual(["file"]);
});

test("with --json, an error is a document on standard output", async () => {
  const { exitCode, stdout, stderr } = await project().run("record", "--json");
  expect([exitCode, JSON.parse(stdout), stderr]).toEqual([2, { error: "EUSAGE", message: expect.any(String) }, []]);
});

test("--help names every option", async () => {
  const { exitCode, stdout, stderr } = await project().run("plan", "--help");
  expect([exitCode, stderr]).toEqual([0, []]);
  for (const option of "root json offline base-url model context poll deadline timeout".split(" ")) {
    expect(stdout).toContain(`--${option}`);
  }
});

test("a wait may be a day, and the context 1 MiB", async () => {
  const { run } = project({ ...PLANNED, "part.js": "x".repeat(2 ** 16), "byte.js": "x" });
  const mebibyte = Array(16).fill(["--context", "part.js"]).flat();
  expect(await run("plan", "--poll", "86400", ...mebibyte)).toMatchObject({ exitCode: 0 });
  expect(await run("plan", ...mebibyte, "--context", "byte.js")).toEqual(failure("EUSAGE", "byte.js"));
});
