// The server runs as it ships: by its entry file, in a process of its own.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const { defineModel } = require("powercut");
const api = require("./notes-api");

module.exports = defineModel({
  name: "express-child",
  ...api,
  async open({ dir }) {
    const env = { ...process.env, PORT: "3000", DATA_DIR: dir };
    const child = spawn(process.execPath, [require.resolve("./server.js")], { env });
    const exited = once(child, "exit");
    await Promise.race([once(child.stdout, "data"), exited.then(() => Promise.reject(new Error("it did not start")))]);
    return { child, exited, url: "http://127.0.0.1:3000" };
  },
  async close({ child, exited }) {
    child.kill("SIGTERM");
    await exited;
  },
});
