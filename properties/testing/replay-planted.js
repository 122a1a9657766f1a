// Replays each counterexample that is named, as it is and under the patch of the same name, and prints the verdicts. The
// command line takes only one patch, and would load and warm up the engine again for each.
const fs = require("node:fs");
const path = require("node:path");
const { readSaved } = require("../../dist/campaign/corpus");
const { replayPlan } = require("../../dist/campaign/replaying");
const { readPatch } = require("../../dist/loader/patch");
const { LoadedSpec } = require("../../dist/runner/loaded-spec");
const { pump } = require("../../dist/sim/pump");

async function verdictOf(load, plan, manner) {
  try {
    const { finding, inconclusive } = await pump(replayPlan(await load(), plan, () => false, manner));
    return finding ? "fail" : (inconclusive?.problem ?? "pass");
  } catch (error) {
    return error.stack;
  }
}

async function main(files) {
  const [patched, unpatched, loaded] = [{}, {}, {}];
  for (const file of files) {
    const name = path.basename(file, ".json");
    const { specFile, plan } = readSaved(path.resolve(file));
    unpatched[name] = await verdictOf(() => (loaded[specFile] ??= LoadedSpec.load(specFile)), plan, { exact: true });
    const patch = `models/planted/${name}.patch`;
    const load = () => LoadedSpec.load(specFile, { patch: readPatch(patch, process.cwd()) });
    if (fs.existsSync(patch)) patched[name] = await verdictOf(load, plan, { once: true });
  }
  console.log(JSON.stringify({ patched, unpatched }));
}

// As the command line does.
process.env.TZ = "UTC";
main(process.argv.slice(2));
