// Jest's global setup: a server for each of its workers. They end with Jest.
const { fork } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

module.exports = async ({ maxWorkers }) => {
  const folder = (process.env.POWERCUT_TEST_SERVERS = fs.mkdtempSync(path.join(os.tmpdir(), "powercut-cli-")));
  process.on("exit", () => fs.rmSync(folder, { recursive: true }));
  const start = async (_, index) => {
    const options = { env: { ...process.env, FORCE_COLOR: "0" }, stdio: ["ignore", "ignore", "inherit", "ipc"] };
    const server = fork(path.join(__dirname, "server.js"), [path.join(folder, `${index + 1}`)], options);
    await once(server, "message");
    server.unref();
    server.channel.unref();
  };
  await Promise.all(Array.from({ length: maxWorkers }, start));
};
