// Commands a second for whole processes, beside a test written by hand. See docs/benchmarks.md.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const yargs = require("yargs/yargs");
const { median, printTable } = require("./figures");

const { runs, rounds } = yargs(process.argv.slice(2))
  .options({ runs: { type: "number", default: 50_000 }, rounds: { type: "number", default: 3 } })
  .strict()
  .parseSync();

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "powercut-bench-"));
const node = (script, ...args) => JSON.parse(execFileSync(process.execPath, [path.join(__dirname, script), ...args]));

function powercut(count, workers) {
  const flags = [`--runs=${count}`, `--workers=${workers}`, `--corpus=${scratch}`, `--reports=${scratch}`];
  const spec = path.join(__dirname, "speed/store.model.js");
  const [test] = node("../bin/powercut.js", "fuzz", spec, "--seed=1", "--json", ...flags).tests;
  return { commands: test.commands, kills: test.faults_fired.kill };
}

function timed(work) {
  const began = performance.now();
  return { ...work(), seconds: (performance.now() - began) / 1000 };
}

const sides = [
  ["By hand", () => node("speed/baseline.js", `${runs}`)],
  ["powercut, one worker", () => powercut(runs, 1)],
  ["powercut, two workers", () => powercut(runs, 2)],
];

try {
  // The sides take turns, so that a change in the machine's load falls on all of them.
  const results = Array.from({ length: rounds }, () => sides.map(([, work]) => timed(work)));
  const speeds = sides.map((_, side) => median(results.map((round) => round[side].commands / round[side].seconds)));
  printTable([
    ["", "Commands a run", "Kills a run", "Commands a second", "Ratio"],
    ...sides.map(([name], side) => {
      const { commands, kills } = results[0][side];
      return [
        name,
        (commands / runs).toFixed(1),
        (kills / runs).toFixed(1),
        speeds[side].toFixed(0),
        (speeds[side] / speeds[0]).toFixed(2),
      ];
    }),
  ]);
  console.log(`\nTwo workers are ${(speeds[2] / speeds[1]).toFixed(2)} times as fast as one.`);
  const starts = Array.from({ length: rounds }, () => timed(() => powercut(4, 1)).seconds);
  console.log(`A campaign of four runs takes ${median(starts).toFixed(2)} s from start to end.\n`);
  printTable([["", "Microseconds a command"], ...node("speed/scaling.js").map(([name, us]) => [name, us.toFixed(1)])]);
} finally {
  fs.rmSync(scratch, { recursive: true });
}
