// What one command costs in short runs, in long ones, and among files that it does not touch. Prints microseconds as JSON.
const path = require("node:path");
const { pump } = require("../../dist/machine/pump");
const { Subject } = require("../../dist/runner/subject");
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

function* round(subject, plan) {
  const began = performance.now();
  for (let done = 0; done < COMMANDS_IN_ROUND; done += plan.steps.length) {
    const { failure, doubt } = yield* subject.run(plan);
    if (failure || doubt) throw new Error(failure?.headline ?? doubt.problem);
  }
  return ((performance.now() - began) * 1000) / COMMANDS_IN_ROUND;
}

async function main() {
  const store = await Subject.load(path.join(__dirname, "store.model.js"));
  const crowded = await Subject.load(path.join(__dirname, "crowded.model.js"));
  const cases = [
    ["20 commands a run", store, planOf(20)],
    ["2,000 commands a run", store, planOf(2000)],
    ["20 commands a run, among 10,000 other files", crowded, planOf(20)],
  ];
  const times = cases.map(() => []);
  for (let count = 0; count < ROUNDS; count++) {
    for (const [index, [, subject, plan]] of cases.entries()) times[index].push(await pump(round(subject, plan)));
  }
  console.log(JSON.stringify(cases.map(([name], index) => [name, median(times[index])])));
}

void main();
