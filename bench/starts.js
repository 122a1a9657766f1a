// What it costs to start a process that loads Express, on fresh modules and on reused ones. See docs/benchmarks.md.
const path = require("node:path");
const { pump } = require("../dist/sim/pump");
const { LoadedSpec } = require("../dist/runner/loaded-spec");
const { median, printTable } = require("./figures");

const STARTS_IN_ROUND = 50;
const ROUNDS = 9;

const open = { op: "open", process: 0 };
const close = { op: "close", process: 0 };
const serve = { op: "command", name: "serve", args: {}, process: 0, client: 0 };
const LIVES = { "Start and end": [open, close], "Start, answer a request and end": [open, serve, close] };

/** Milliseconds of processor time for each start. A run opens once more at its end. */
async function round(loadedSpec, life) {
  const plan = { seed: 1, fs: "posix", steps: Array(STARTS_IN_ROUND).fill(life).flat() };
  const began = process.cpuUsage();
  const { failure, inconclusive } = await pump(loadedSpec.run(plan));
  if (failure || inconclusive) throw new Error(failure?.actual ?? inconclusive.problem);
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1000 / (STARTS_IN_ROUND + 1);
}

async function main() {
  const file = path.join(__dirname, "speed/express.model.js");
  const sides = [await LoadedSpec.load(file), await LoadedSpec.load(file, { reusesModules: true })];
  const rows = [];
  for (const [name, life] of Object.entries(LIVES)) {
    const times = [[], []];
    for (let count = 0; count < ROUNDS; count++) {
      for (const [side, loadedSpec] of sides.entries()) times[side].push(await round(loadedSpec, life));
    }
    const [fresh, reused] = times.map(median);
    rows.push([name, fresh.toFixed(2), reused.toFixed(2), (fresh / reused).toFixed(1)]);
  }
  if (!sides[1].source.runtimes.audit()) throw new Error("State has leaked between processes.");
  printTable([["", "Fresh, ms", "Reused, ms", "Ratio"], ...rows]);
}

void main();
