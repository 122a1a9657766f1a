import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { BIN, ROOT, cli, fuzz, project } from "./cli";

/** A project that holds `files`, in which `powercut init` has run and a kill has shown the bug. */
export function failingStarter(files: Record<string, string>) {
  const cwd = project(files);
  expect(cli(["init"], { cwd })).toMatchObject({ status: 0, stderr: "" });
  const [failure] = fuzz("models", ["--faults", "kill", "--corpus", "corpus"], { cwd }).test.failures;
  const store = fs.readdirSync(path.join(cwd, "models")).find((name) => !name.includes(".model."))!;
  return { cwd, failure, store: path.join(cwd, "models", store) };
}

/** Does what the comment in the starter's store says. */
export function fixStarter(store: string) {
  fs.writeFileSync(store, fs.readFileSync(store, "utf8").replace("= saveInPlace", "= saveSafely"));
}

/** Replays the starter's failure under a debugger, and expects one stop in `put`, at its own text and variables. */
export function expectBreakpoint({ cwd, failure, store }: ReturnType<typeof failingStarter>, node = process.execPath) {
  const text = "save(file, JSON.stringify(next));";
  const line =
    fs
      .readFileSync(store, "utf8")
      .split("\n")
      .findIndex((each) => each.includes(text)) + 1;
  const client = path.join(ROOT, "properties/fixtures/debugger/client.cjs");
  const args = [
    "--experimental-websocket",
    client,
    store,
    String(line),
    "[file, next, __pcGlobal.process.env.USER]",
    BIN,
    "replay",
    failure.replay,
  ];
  const { stdout } = spawnSync(node, args, { cwd, encoding: "utf8", timeout: 120_000, env: { FORCE_COLOR: "0" } });
  expect(JSON.parse(stdout)).toEqual({
    status: 1,
    stdout: expect.stringContaining(failure.story),
    stops: [
      { source: pathToFileURL(store).href, text, value: ["/srv/simulated/notes.json", { shopping: "" }, "powercut"] },
    ],
  });
}
