// Stands in for tests that start a worker and never end. The worker prints its pid, and may leave the process group.
const { spawn } = require("node:child_process");

const WORKER = "console.log(process.pid); setTimeout(() => {}, 2 ** 31 - 1);";
const worker = spawn("node", ["-e", WORKER], { stdio: "inherit", detached: process.argv[2] === "daemon" });
// So a fault that kills the worker looks like one that kills the tests.
worker.on("exit", () => process.kill(process.pid, "SIGKILL"));
