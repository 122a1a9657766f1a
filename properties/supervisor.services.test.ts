import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { project } from "./testing/cli";
import { freePort, processesIn, start, until } from "./testing/supervisor";

const NAME = "mail.worker";
// It notes each start. The file `ill` makes it fail its probes and ignore SIGTERM.
const WORKER = `
const fs = require("node:fs");
process.on("SIGTERM", () => fs.existsSync("ill") || process.exit(0));
require("node:http")
  .createServer((request, response) => response.writeHead(fs.existsSync("ill") ? 500 : 200).end())
  .on("error", () => fs.appendFileSync("starts", "second copy\\n"))
  .listen(Number(process.env.PORT), "127.0.0.1", () => fs.appendFileSync("starts", process.pid + "\\n"));
`;

async function makeRoot(files: Record<string, string> = {}) {
  const port_assignments = { extensions: {}, services: { [NAME]: await freePort() } };
  const root = project({
    "core/master_config.json": JSON.stringify({ extensions: {}, tool_configs: {}, port_assignments }),
    "extensions/mail/services.json": '{ "worker": { "entry": "worker.js" } }',
    "extensions/mail/worker.js": WORKER,
    "extensions/mail/starts": "",
    ...files,
  });
  const starts = () => fs.readFileSync(`${root}/extensions/mail/starts`, "utf8").split("\n").slice(0, -1).map(Number);
  return {
    root,
    starts,
    nthStart: (nth: number) => until(() => starts()[nth]),
    copies: () => processesIn(root, NAME).map(({ pid }) => pid),
    state: () => JSON.parse(fs.readFileSync(`${root}/supervisor/state.json`, "utf8")).services[NAME],
  };
}

test("an ill service is unhealthy, is killed and restarted twice, and has then failed until restarted by hand", async () => {
  const { root, starts, nthStart, copies, state } = await makeRoot({ "extensions/mail/ill": "" });
  const first = await start(root, { "--service-probe-ms": 1000, "--grace-ms": 200 });
  await until(() => state().status === "unhealthy");
  await until(() => state().status === "failed");
  expect([starts().length, copies()]).toEqual([3, []]);

  await first.stop();
  fs.rmSync(`${root}/extensions/mail/ill`);
  const second = await start(root);
  expect([state().status, copies()]).toEqual(["failed", []]);
  expect(await second.post(`/services/${NAME}/restart`)).toEqual({ restarted: true });
  expect(state()).toMatchObject({ status: "running", pid: await nthStart(3) });
});

test("a service that dies is restarted, one that is stopped stays so, and SIGTERM ends all", async () => {
  const { root, nthStart, copies, state } = await makeRoot();
  const supervisor = await start(root);
  process.kill(await nthStart(0), "SIGKILL");
  await nthStart(1);
  expect(await supervisor.post(`/services/${NAME}/stop`)).toEqual({ stopped: true });
  await supervisor.post("/restart");
  await supervisor.life(1);
  expect([state().status, copies()]).toEqual(["stopped", []]);

  await supervisor.post(`/services/${NAME}/restart`);
  await nthStart(2);
  expect(await supervisor.stop()).toBe(0);
  expect([state().status, processesIn(root)]).toEqual(["stopped", []]);
});

test("a hung service of a killed supervisor is ended before its successor starts", async () => {
  const { root, nthStart, copies } = await makeRoot();
  const supervisor = await start(root);
  process.kill(await nthStart(0), "SIGSTOP");
  process.kill(supervisor.pid, "SIGKILL");
  const successor = await nthStart(1);
  expect(copies()).toEqual([successor]);
});

test("the hung supervisor of a killed bootstrap is ended by the next, with its service", async () => {
  const { root, nthStart, copies } = await makeRoot();
  const first = await start(root, { "--grace-ms": 200 });
  await nthStart(0);
  process.kill(first.pid, "SIGSTOP");
  first.child.kill("SIGKILL");
  await first.exited;
  const second = await start(root, { "--grace-ms": 200, "--port": first.port });
  const successor = await nthStart(1);
  expect(copies()).toEqual([successor]);
  expect(processesIn(root, "supervisor-process").map(({ pid }) => pid)).toEqual([second.pid]);
});

test("a supervisor does not outlive its killed bootstrap", async () => {
  const { root, nthStart, state } = await makeRoot();
  const supervisor = await start(root);
  await nthStart(0);
  supervisor.child.kill("SIGKILL");
  await until(() => processesIn(root).length === 0);
  expect(state().status).toBe("stopped");
});

test("a stranger who has a remembered pid is not signalled", async () => {
  const stranger = spawn(process.execPath, ["-e", "process.stdin.resume()"]);
  const exited = once(stranger, "exit");
  try {
    const { root, nthStart } = await makeRoot({
      [`supervisor/run/service-0123456789ab.${stranger.pid}`]: "",
      [`supervisor/run/supervisor-0123456789ab.${stranger.pid}`]: "",
      "supervisor/state.json": JSON.stringify({ services: { [NAME]: { pid: stranger.pid, status: "running" } } }),
    });
    const supervisor = await start(root);
    await nthStart(0);
    await supervisor.stop();
    expect(fs.readdirSync(`${root}/supervisor/run`)).toEqual([]);
  } finally {
    stranger.stdin.end();
  }
  expect(await exited).toEqual([0, null]);
});

test("the queue is applied at a restart, and an installed ES module without a port then runs", async () => {
  const root = project({
    "release/config.json": '{ "version": "1" }',
    "release/services.json": '{ "worker": { "entry": "worker.mjs", "requires_port": false } }',
    "release/worker.mjs": 'console.log("port:", process.env.PORT); setInterval(() => {}, 1000);',
  });
  const supervisor = await start(root, { "--service-probe-ms": 20 });
  const operations = [{ type: "install", target: "email", source: "release" }];
  await supervisor.post("/queue/save", { operations });
  expect(await supervisor.get("/queue/current")).toEqual({ operations, rejected: [] });
  await supervisor.post("/restart");
  await supervisor.life(1);
  await until(() => supervisor.output.includes("port: undefined"));

  expect(await supervisor.get("/queue/current")).toEqual({ operations: [], rejected: [] });
  expect((await supervisor.get("/ports")).services).toEqual({ "email.worker": null });
  expect((await supervisor.get("/services/status")).services["email.worker"].status).toBe("running");
  expect(await supervisor.post("/config/sync")).toEqual({ success: true, synced: ["email"], skipped: [] });
  expect(supervisor.file("extensions/email/config.json")).toEqual({ version: "1", enabled: true, source: "release" });
});
