// Hunts one planted bug with one kind of guidance, seed after seed, as a campaign would.
// It is a process of its own so that it can tell its processor time, which other work on the machine changes little.
const { explore, shrinkLastRun } = require("../../dist/campaign/blocks");
const { readPatch } = require("../../dist/loader/patch");
const { pump } = require("../../dist/machine/pump");
const { Subject } = require("../../dist/runner/subject");
const { Explorer } = require("../../dist/search/explorer");
const { isCommand } = require("../../dist/types/plan");

const BLOCK_RUNS = 100;
const never = () => false;

async function hunt(subject, brief, runs, shrinks) {
  const explorer = new Explorer(subject, brief);
  const began = process.cpuUsage();
  for (let from = 0; from < runs; from += BLOCK_RUNS) {
    const block = { brief, from, to: Math.min(runs, from + BLOCK_RUNS) };
    const [sighting] = (await pump(explore(explorer, block, false, never))).sightings;
    if (!sighting) continue;
    const { user, system } = process.cpuUsage(began);
    const found = { runs: sighting.run + 1, ms: (user + system) / 1000 };
    if (!shrinks) return found;
    const { finding } = await pump(shrinkLastRun(explorer, { ...block, to: found.runs }, never));
    return { ...found, steps: finding?.plan.steps.filter(isCommand).length };
  }
  return { runs: Infinity, ms: Infinity };
}

async function main({ root, spec, patch, guidance, seeds, runs, shrunkSeeds }) {
  const subject = await Subject.load(spec, { patch: patch && readPatch(patch, root) });
  const hunts = [];
  for (const [index, seed] of seeds.entries()) {
    const brief = { seed, fs: "posix", families: subject.settings.families, guidance };
    hunts.push(await hunt(subject, brief, runs, index < shrunkSeeds));
  }
  process.send(hunts, () => process.exit());
}

void main(JSON.parse(process.argv[2]));
