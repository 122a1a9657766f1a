// How `record` ends tests that take long or are interrupted. These cases wait for minutes, and so run in the simulator.
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { runCommandLine } from "../../src/systems/tuning-loop";
import { HEAD, LOG, PLANNED, STATE } from "../../src/systems/tuning-loop/testing/stored";
import type { Cases } from "./simulator";

const ENDLESS = "setTimeout(() => {}, 2 ** 31 - 1)";

/** Runs `script` as the tests of an open plan. */
async function record(dir: string, script: string, flags: string[] = [], onProgress = (_line: string) => {}) {
  const root = `${dir}/project`;
  fs.mkdirSync(`${root}/.advisor`, { recursive: true });
  fs.writeFileSync(`${root}/${STATE}`, PLANNED[STATE]);
  // For the stand-in for git.
  Object.assign(process.env, { TESTS_AS_IN: HEAD, NEW_TEST: "" });
  let printed = "";
  const args = ["record", "--root", root, "--json", ...flags, "--", "node", "-e", script];
  const exitCode = await runCommandLine(args, process.env, { log: (text) => (printed += text), error: onProgress });
  return { exitCode, logged: fs.existsSync(`${root}/${LOG}`), ...JSON.parse(printed) };
}

/** The loop gets `signal` while a child of the tests runs. A detached one is out of reach, but must not hold it up. */
const interrupting = (signal: NodeJS.Signals, detached: boolean) => async (dir: string) => {
  const args = JSON.stringify(["-e", `console.log(process.pid); ${ENDLESS}`]);
  const script = `require("node:child_process").spawn("node", ${args}, { stdio: "inherit", detached: ${detached} })`;
  let pid = NaN;
  const { exitCode, error, logged } = await record(dir, script, [], (line) => {
    pid = Number(line);
    process.emit(signal, signal);
  });
  assert.deepEqual([exitCode, error, logged, process.listenerCount(signal)], [1, "ETESTS", false, 0]);
  await sleep(1000);
  if (detached) process.kill(pid, "SIGKILL");
  else assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });
};

export const CASES: Cases = {
  async "the timeout can be raised"(dir) {
    const script = "setTimeout(() => console.log('CYCLES: 7'), 700_000)";
    const { cycles, correct } = await record(dir, script, ["--timeout", "86400"]);
    assert.deepEqual([cycles, correct], [7, true]);
  },

  async "the timeout is ten minutes by default"(dir) {
    const { exitCode, correct, faults } = await record(dir, ENDLESS);
    assert.deepEqual([exitCode, correct], [0, false]);
    assert.match(faults[0], /600 s/);
  },

  async "a timeout ends the tests where there are no process groups"(dir) {
    process.kill = () => assert.fail("there is no such group");
    assert.match((await record(dir, ENDLESS, ["--timeout", "1"])).faults[0], /1 s/);
  },

  "SIGINT ends the tests and their child, and records nothing": interrupting("SIGINT", false),
  "SIGHUP does the same": interrupting("SIGHUP", false),
  "SIGTERM does not wait for a detached child": interrupting("SIGTERM", true),
};
