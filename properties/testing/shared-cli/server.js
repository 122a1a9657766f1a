// Runs the built command line again and again in one process, for the tests of one Jest worker. A new process would spend
// more on loading and warming up the engine than on most tests' runs. Usage: node server.js SOCKET.
const { setMaxListeners } = require("node:events");
const net = require("node:net");
const { text } = require("node:stream/consumers");
require("./kept-threads");
const shrinking = require("../../../dist/campaign/shrinking");
const { main } = require("../../../dist/cli/main");

// Each command listens for Ctrl-C until its process ends.
setMaxListeners(0, require("../../../dist/cli/signals").interruption());

const { shrinkFailure } = shrinking;
const reportAsFound = async (_pool, _assignment, { finding }) => ({ finding });

async function run({ args, cwd, shrink }) {
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    process[name].removeAllListeners("error");
    process[name].write = (chunk) => Boolean((output[name] += chunk));
  }
  shrinking.shrinkFailure = shrink ? shrinkFailure : reportAsFound;
  process.chdir(cwd);
  await main(args);
  return { ...output, status: process.exitCode };
}

let previous;
const server = net.createServer({ allowHalfOpen: true }, async (socket) => {
  const request = JSON.parse(await text(socket.on("error", () => undefined).iterator({ destroyOnReturn: false })));
  previous = Promise.resolve(previous).then(async () => socket.end(JSON.stringify(await run(request))));
});
server.listen(process.argv[2], () => process.send("listening"));
process.on("disconnect", () => process.exit());
