// Runs the first example of 40 widely used packages on real Node and in a scenario, and compares what they print.
// node bench/packages.js [PACKAGE]...   It installs them into the temp folder, without their install scripts.
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const BIN = path.join(__dirname, "../bin/powercut.js");
const WORK = path.join(os.tmpdir(), "powercut-packages");
const EXAMPLE = path.join(WORK, "example.mjs");
const TIMEOUT_MS = 120_000;
const { dependencies } = require("./packages/package.json");

const scenario = (name, expected) => `
const assert = require("node:assert");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
module.exports = require("powercut").defineScenario({
  name: "example",
  programs: { npm: "./node_modules/npm/bin/npm-cli.js" },
  workload({ dir, ack }) {
    fs.mkdirSync(dir + "/work");
    const printed = execFileSync("node", ${JSON.stringify([EXAMPLE, name])}, { cwd: dir + "/work" });
    fs.writeFileSync(dir + "/printed", printed);
    ack();
  },
  recover: ({ dir }) => fs.readFileSync(dir + "/printed", "utf8"),
  check: (printed) => assert.strictEqual(printed, ${JSON.stringify(expected)}),
});`;

function onRealNode(name) {
  const cwd = fs.mkdtempSync(path.join(WORK, "real-"));
  try {
    return execFileSync(process.execPath, [EXAMPLE, name], { cwd, encoding: "utf8", timeout: TIMEOUT_MS });
  } finally {
    fs.rmSync(cwd, { recursive: true });
  }
}

/** Gives what powercut printed, unless it passed. */
function problemWith(name) {
  fs.writeFileSync(path.join(WORK, "example.scenario.cjs"), scenario(name, onRealNode(name)));
  const args = "fuzz example.scenario.cjs --faults none --runs 2 --seed 1 --workers 1".split(" ");
  fs.rmSync(path.join(WORK, "corpus"), { recursive: true, force: true });
  const run = spawnSync(process.execPath, [BIN, ...args], { cwd: WORK, encoding: "utf8", timeout: TIMEOUT_MS });
  return run.status === 0 ? undefined : `exit ${run.status}\n${run.stdout}${run.stderr}`;
}

fs.cpSync(path.join(__dirname, "packages"), WORK, { recursive: true });
execFileSync("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent"], { cwd: WORK });
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(dependencies);
const working = names.filter((name) => {
  const problem = problemWith(name);
  console.log(`${name}@${dependencies[name]}: ${problem ?? "ok"}`);
  return problem === undefined;
});
console.log(`${working.length} of ${names.length} work on Node ${process.version}`);
