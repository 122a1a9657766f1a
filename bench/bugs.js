// How soon the search finds each planted bug, and how small it shrinks it. See docs/benchmarks.md.
const { fork } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const yargs = require("yargs/yargs");
const { median, printTable } = require("./figures");

const root = path.resolve(__dirname, "..");

const options = yargs(process.argv.slice(2))
  .options({
    bugs: { type: "number", array: true, describe: "Their numbers", defaultDescription: "all" },
    spec: { type: "string", conflicts: "bugs", describe: "A model that fails as it is, in place of the planted bugs" },
    seeds: { type: "number", default: 5, describe: "How many, from 1" },
    runs: { type: "number", default: 10_000, describe: "Runs after which a seed counts as a miss" },
    shrink: { type: "number", describe: "Shrink for this many of the seeds", defaultDescription: "all" },
    workers: { type: "number", default: os.availableParallelism() },
  })
  .strict()
  .parseSync();

/** A bug's spec is the one in whose corpus its counterexample is. */
function plantedBugs() {
  const saved = fs.readdirSync(path.join(root, "corpus"), { recursive: true });
  const names = fs.readdirSync(path.join(root, "models/planted")).map((file) => path.basename(file, ".patch"));
  return names
    .filter((name) => options.bugs?.includes(parseInt(name)) ?? true)
    .map((name) => {
      const file = saved.find((each) => path.basename(each) === `${name}.json`);
      if (!file) throw new Error(`corpus/ has no ${name}.json, so the spec of that bug is unknown.`);
      const spec = path.join(root, "models", `${path.dirname(file)}.model.ts`);
      return { name, spec, patch: path.join(root, "models/planted", `${name}.patch`) };
    });
}

async function hunt({ name, spec, patch }) {
  const seeds = Array.from({ length: options.seeds }, (_, index) => index + 1);
  const order = { root, spec, patch, seeds, runs: options.runs, shrunkSeeds: options.shrink ?? options.seeds };
  const hunter = fork(path.join(__dirname, "bugs/hunt.js"), [JSON.stringify(order)], { serialization: "advanced" });
  let hunts;
  hunter.on("message", (message) => (hunts = message));
  await once(hunter, "close");
  if (!hunts) throw new Error(`The hunt for ${name} broke off.`);
  console.error(`${name}: ${hunts.map(({ runs }) => (runs < Infinity ? runs : "missed")).join(" ")}`);
  return hunts;
}

const figure = (value, digits = 0) => (Number.isFinite(value) ? value.toFixed(digits) : "-");

const row = (name, hunts) => [
  name,
  `${hunts.filter(({ runs }) => runs < Infinity).length}/${hunts.length}`,
  figure(median(hunts.map(({ runs }) => runs))),
  figure(Math.max(...hunts.map(({ runs }) => runs))),
  figure(median(hunts.map(({ work }) => work))),
  figure(median(hunts.map(({ ms }) => ms)) / 1000, 1),
  figure(median(hunts.flatMap(({ steps }) => steps ?? []))),
];

async function main() {
  process.env.TZ = "UTC";
  const given = options.spec && [{ name: path.basename(options.spec), spec: fs.realpathSync(options.spec) }];
  const bugs = given || plantedBugs();
  const waiting = bugs.values();
  const work = async () => {
    for (const bug of waiting) bug.hunts = await hunt(bug);
  };
  await Promise.all(Array.from({ length: options.workers }, work));

  const all = bugs.flatMap(({ hunts }) => hunts);
  printTable([
    ["Bug", "Found", "Runs", "Latest", "Work", "Seconds", "Steps"],
    ...bugs.map(({ name, hunts }) => row(name, hunts)),
    row("All", all),
  ]);
  const mean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
  const runs = figure(mean(all.map((each) => Math.min(each.runs, options.runs))), 1);
  console.log("\nRuns, work (system calls and tasks), seconds of processor time and steps are medians.");
  console.log(
    `The geometric mean of the runs is ${runs}, and of the work ${figure(mean(all.map((each) => each.work)))}.`,
  );
}

void main();
