import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import * as api from "powercut/systems/engine-cli";
import * as kernel from "powercut/systems/kernel";
import { ROOT, fuzz, project } from "./testing/cli";
import { GROUPS, inSession } from "./testing/engine-cli-groups";
import { CASES as DRIVER_CASES } from "./testing/engine-cli/driver-cases";
import { testPlantedBugs } from "./testing/reference-specs";
import { testInSimulator } from "./testing/simulator";

const read = (file: string) => fs.readFileSync(path.join(ROOT, file), "utf8");

describe("on real children", () => {
  test.each(Object.keys(GROUPS))("%s", (name) => inSession(GROUPS[name]!));

  test.concurrent.each(Object.keys(DRIVER_CASES))("the driver: %s", (name) => DRIVER_CASES[name]!());

  const runCli = (flags: string[], input = "") =>
    spawnSync(process.execPath, [api.ENGINE_CLI, ...flags], { input, encoding: "utf8" });

  test("the CLI skips blank lines, and needs no last newline", () => {
    const create = '{"command":"create_engine"}';
    const { status, stdout, stderr } = runCli([], `\n${create}\r\n \n${create}`);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(stdout).toMatch(/^\{.*engine_001.*\}\n\{.*engine_002.*\}\n$/);
  });

  test("--help gives the default limits", () => {
    expect(runCli(["--help"])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/--max-line-bytes 67108864.*--max-steps 10000000/),
      stderr: "",
    });
  });

  test.each(["--fast", "--max-steps 0", "--max-line-bytes 1e9"])("%s is refused by name, with the usage", (line) => {
    const flags = line.split(" ");
    const stderr = expect.stringMatching(new RegExp(`${flags[0]}.*\nUsage`));
    expect(runCli(flags)).toMatchObject({ status: 2, stdout: "", stderr });
  });

  test("the standard workload fits the default limits, and a line over them costs only itself", async () => {
    const cli = new api.CliDriver(process.execPath, [api.ENGINE_CLI], { timeoutMs: 120_000 });
    const mem = kernel.buildImage(kernel.STANDARD_SHAPE, () => 0.3);
    const program = kernel.buildNaiveKernel(kernel.STANDARD_SHAPE);
    const { result: engine } = (await cli.send<any>("create_engine", { program, mem })).body;
    expect((await cli.sendLine("x".repeat(2 ** 26 + 1))).body).toMatchObject({
      error: expect.stringContaining("over"),
    });
    expect((await cli.send("run_mission", engine)).body).toMatchObject({ result: { cycles: 147734 } });
    expect((await cli.send<any>("get_state", engine)).body.result.mem).toEqual(kernel.walkTree(mem));
    expect(await cli.close()).toEqual({ code: 0, signal: null });
  });

  test("the CLI ends quietly when its reader has gone", async () => {
    const child = spawn(process.execPath, [api.ENGINE_CLI]);
    let stderr = "";
    child.stderr.on("data", (chunk) => (stderr += chunk));
    child.stdout.destroy();
    child.stdin.write("{}\n{}\n");
    expect([await once(child, "close"), stderr]).toEqual([[0, null], ""]);
  });
});

describe("on simulated children, in a project without powercut installed", () => {
  test("the six groups pass", () => {
    const cwd = project({
      "groups.ts": read("properties/testing/engine-cli-groups.ts"),
      "groups.scenario.ts": `
        import assert from "node:assert";
        import fs from "node:fs";
        import { defineScenario } from "powercut";
        import { GROUPS, inSession } from "./groups";
        export default defineScenario({
          name: "groups",
          async workload({ dir }) {
            for (const [name, group] of Object.entries(GROUPS)) {
              await inSession(group);
              fs.writeFileSync(dir + "/" + name, "");
            }
          },
          recover: ({ dir }) => fs.readdirSync(dir).length,
          check: (passed) => assert.equal(passed, 6),
          survives: {},
        });`,
    });
    const { status, stderr, test: result } = fuzz("groups.scenario.ts", ["--runs", "5"], { cwd });
    expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass", runs: 5 } });
  });

  test("the manual's spec drives a user's own CLI, and finds its bug", () => {
    const [spec] = /(?<=```js\n)\/\/ counter\.model\.mjs[^]*?(?=```)/.exec(read("docs/systems/engine-cli.md"))!;
    const counter = (save: string) => `
      import fs from "node:fs";
      import { createInterface } from "node:readline";
      const file = process.argv[2];
      let total = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : 0;
      for await (const line of createInterface({ input: process.stdin })) {
        total += JSON.parse(line).params.amount;
        ${save}
        console.log(JSON.stringify({ total }));
      }`;
    const verdict = (save: string) => {
      const cwd = project({ "counter.model.mjs": spec, "counter.mjs": counter(save) });
      return fuzz("counter.model.mjs", ["--runs", "40"], { cwd }).test?.status;
    };
    expect(verdict(`fs.writeFileSync(file + "~", String(total)); fs.renameSync(file + "~", file);`)).toBe("pass");
    expect(verdict(`fs.writeFileSync(file, String(total));`)).toBe("fail");
  });
});

describe("the driver, on simulated children", () => testInSimulator("engine-cli/driver-cases.ts"));

test("the CLI and its driver pass under kills and pauses", () => {
  const { status, stderr, test: result } = fuzz("models/engine-cli.model.ts", ["--runs", "15"]);
  expect({ status, stderr, result }).toMatchObject({ status: 0, result: { status: "pass", runs: 15 } });
});

testPlantedBugs("engine-cli");
