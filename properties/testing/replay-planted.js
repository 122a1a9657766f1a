// Replays each counterexample that is named under the patch of the same name, and prints the verdicts. The command line
// takes only one patch, and would load and warm up the engine again for each.
const path = require("node:path");
const { readSaved } = require("../../dist/campaign/corpus");
const { replayInThread } = require("../../dist/campaign/in-thread");

async function main(files) {
  const verdicts = {};
  for (const file of files) {
    const bug = path.basename(file, ".json");
    const { specFile, plan } = readSaved(path.resolve(file));
    try {
      const { finding, inconclusive } = await replayInThread(specFile, plan, { patch: `models/planted/${bug}.patch` });
      verdicts[bug] = finding ? "fail" : (inconclusive?.problem ?? "pass");
    } catch (error) {
      verdicts[bug] = error.stack;
    }
  }
  console.log(JSON.stringify(verdicts));
}

// As the command line does.
process.env.TZ = "UTC";
main(process.argv.slice(2));
