// Runs one of Node's tests as a simulated child. It is copied next to the tests, so that the simulation sees their files.
const { spawn } = require("node:child_process");
const { defineModel, fc } = require("powercut");

async function run(_, { name, skips }) {
  const child = spawn(process.execPath, [`${__dirname}/test/parallel/${name}`], { cwd: __dirname });
  let output = "";
  child.stdin.end();
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const [status, signal] = await new Promise((resolve) => child.on("close", (...ending) => resolve(ending)));
  if (status !== 0) throw new Error(`${output}\nIt ended with ${status ?? signal}.`);
  if (output.split("Skipped: ").length - 1 > skips) throw new Error(`It skipped more than on real Node: ${output}`);
}

module.exports = defineModel({
  name: "node-tests",
  initial: () => ({}),
  open: () => ({}),
  commands: (command) => ({ run: command({ args: { name: fc.string(), skips: fc.nat() }, run, model() {} }) }),
  survives: {},
});
