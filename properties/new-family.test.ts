// A fault family is one new file and one line in a list. This adds both to a copy of the build.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ROOT, project } from "./testing/cli";
import { adding, model, scenario } from "./testing/specs";

const SYNC = 'const began = Date.now(); fs.fsyncSync(fs.openSync("/tmp", "r")); const slow = Date.now() - began > 1500';
const SURVIVES = "survives: { slowDisk: true }";
const cwd = project({
  "specs/a.model.mjs": model(`${SURVIVES}, ${adding(`run: (file) => { ${SYNC}; if (!slow) add.run(file); }`)}`),
  "specs/b.scenario.mjs": scenario(
    `${SURVIVES}, workload: ({ dir, ack }) => { ${SYNC}; write(dir + "/count", 1); ack(); }`,
  ),
});

function powercut(...args: string[]) {
  const { stdout, stderr } = spawnSync(process.execPath, ["engine/bin/powercut.js", ...args, "--json"], {
    cwd,
    encoding: "utf8",
  });
  expect(stderr).toBe("");
  return JSON.parse(stdout).tests;
}

test("a new family is drawn, swept, shrunk, saved, replayed and reported", () => {
  const engine = (...parts: string[]) => path.join(cwd, "engine", ...parts);
  for (const part of ["bin", "dist", "package.json"])
    fs.cpSync(path.join(ROOT, part), engine(part), { recursive: true });
  fs.symlinkSync(path.join(ROOT, "node_modules"), engine("node_modules"));
  fs.copyFileSync(path.join(__dirname, "fixtures/slow-disk.js"), engine("dist/faults/slow-disk.js"));
  fs.appendFileSync(engine("dist/faults/list.js"), '\nexports.slowDisk = require("./slow-disk").slowDisk;\n');

  const [failed, passed] = powercut(
    "fuzz",
    "specs",
    "--faults",
    "slowDisk",
    "--runs",
    "10",
    "--seed",
    "1",
    "--workers",
    "1",
  );
  expect(passed).toMatchObject({ status: "pass", exhaustive: true, faults_fired: { slowDisk: expect.any(Number) } });
  expect(failed.failures).toMatchObject([
    { faults: ["slowDisk"], steps: 1, story: expect.stringMatching(/PAUSED +2 s before fsync/) },
  ]);
  expect(powercut("replay", failed.failures[0].replay)).toMatchObject([{ status: "fail" }]);
});
