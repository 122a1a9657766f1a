// Hunts one planted bug, seed after seed, as a campaign would.
// It is a process of its own so that it can tell its processor time, which other work on the machine changes little.
const { explore, shrinkLastRun } = require("../../dist/campaign/blocks");
const { readPatch } = require("../../dist/loader/patch");
const { pump } = require("../../dist/sim/pump");
const { LoadedSpec } = require("../../dist/runner/loaded-spec");
const { Explorer } = require("../../dist/search/explorer");
const { isCommand } = require("../../dist/types/plan");

const BLOCK_RUNS = 100;
const never = () => false;

/** The system calls and tasks of the present hunt. Unlike time, they are the same on every machine. */
let work = 0;
function countWork(loadedSpec) {
  const run = loadedSpec.run.bind(loadedSpec);
  loadedSpec.run = function* (...args) {
    const outcome = yield* run(...args);
    work += outcome.calls + outcome.tasks;
    return outcome;
  };
}

async function hunt(loadedSpec, config, runs, shrinks) {
  const explorer = new Explorer(loadedSpec, config);
  const began = process.cpuUsage();
  work = 0;
  for (let from = 0; from < runs; from += BLOCK_RUNS) {
    const block = { config, from, to: Math.min(runs, from + BLOCK_RUNS) };
    const [unshrunk] = (await pump(explore(explorer, block, false, never))).unshrunkFailures;
    if (!unshrunk) continue;
    const { user, system } = process.cpuUsage(began);
    const found = { runs: unshrunk.run + 1, ms: (user + system) / 1000, work };
    if (!shrinks) return found;
    const { finding } = await pump(shrinkLastRun(explorer, { ...block, to: found.runs }, never));
    return { ...found, steps: finding?.plan.steps.filter(isCommand).length };
  }
  return { runs: Infinity, ms: Infinity, work };
}

async function main({ root, spec, patch, seeds, runs, shrunkSeeds }) {
  const loadedSpec = await LoadedSpec.load(spec, { patch: patch && readPatch(patch, root), reusesModules: true });
  countWork(loadedSpec);
  const hunts = [];
  for (const [index, seed] of seeds.entries()) {
    const config = { seed, fs: "posix", families: loadedSpec.settings.families };
    hunts.push(await hunt(loadedSpec, config, runs, index < shrunkSeeds));
  }
  process.send(hunts, () => process.exit());
}

void main(JSON.parse(process.argv[2]));
