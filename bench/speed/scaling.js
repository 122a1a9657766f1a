// What one command costs in short runs, in long ones, and among files that it does not touch. Prints microseconds as JSON.
const path = require("node:path");
const { pump } = require("../../dist/sim/pump");
const { LoadedSpec } = require("../../dist/runner/loaded-spec");
const { median } = require("../figures");

const COMMANDS_IN_ROUND = 10_000;
const ROUNDS = 7;

/** Sets, with a power loss after every twentieth. */
function planOf(length) {
  const faults = [{ kind: "powerLoss", at: "return", image: [] }];
  const steps = Array.from({ length }, (_, value) => {
    const args = { key: "abcd"[value % 4], value };
    return { op: "command", process: 0, client: 0, name: "set", args, faults: value % 20 === 19 ? faults : [] };
  });
  return { seed: 1, fs: "posix", steps };
}

function* round(loadedSpec, plan) {
  const began = performance.now();
  for (let done = 0; done < COMMANDS_IN_ROUND; done += plan.steps.length) {
    const { failure, inconclusive } = yield* loadedSpec.run(plan);
    if (failure || inconclusive) throw new Error(failure?.headline ?? inconclusive.problem);
  }
  return ((performance.now() - began) * 1000) / COMMANDS_IN_ROUND;
}

async function main() {
  const store = await LoadedSpec.load(path.join(__dirname, "store.model.js"), { reusesModules: true });
  const crowded = await LoadedSpec.load(path.join(__dirname, "crowded.model.js"), { reusesModules: true });
  const cases = [
    ["20 commands a run", store, planOf(20)],
    ["2,000 commands a run", store, planOf(2000)],
    ["20 commands a run, among 10,000 other files", crowded, planOf(20)],
  ];
  const times = cases.map(() => []);
  for (let count = 0; count < ROUNDS; count++) {
    for (const [index, [, loadedSpec, plan]] of cases.entries()) times[index].push(await pump(round(loadedSpec, plan)));
  }
  console.log(JSON.stringify(cases.map(([name], index) => [name, median(times[index])])));
}

void main();
