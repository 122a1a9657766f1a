// What an operator may meet: hung processes, a second start, a full range of ports. Each asserts its own course.
import assert from "node:assert/strict";
import { connect } from "node:net";
import { join } from "node:path";
import { EXIT_REFUSED, PORT, sleep } from "./client";
import { MASTER_CONFIG, assigning, masterConfig } from "./refusals";
import { Trial } from "./trial";
import type { Files } from "./trial";

interface Incident {
  files?: Files;
  /** `pid` is that of the supervisor, which is ready. */
  course(trial: Trial, pid: number): Promise<void>;
}

type Services = Record<string, { pid: number; port: number | null; status: string }>;

const MAX_BODY_BYTES = 65_536;
const withWorker = (worker: object = {}): Files => ({
  "extensions/mail/services.json": { worker: { entry: "worker.js", ...worker } },
  "extensions/mail/worker.js": `require(${JSON.stringify(join(__dirname, "worker.ts"))});`,
});
const allPortsFrom = (first: number): object =>
  Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`a.${index}`, first + index]));

async function workerOf(trial: Trial): Promise<Services[string]> {
  return (await trial.ask<{ services: Services }>("GET", "/services/status")).body.services["mail.worker"]!;
}

async function secondsUntil(event: Promise<unknown>): Promise<number> {
  const began = performance.now();
  await event;
  return Math.round((performance.now() - began) / 1000);
}

const assertGone = (pid: number): void => assert.throws(() => process.kill(pid, 0), { code: "ESRCH" });

async function replyTo(headers: string, body: string | Buffer, length = body.length): Promise<string> {
  const socket = connect(PORT, "127.0.0.1");
  socket.write(`POST /config/sync HTTP/1.1\r\nhost: a\r\n${headers}content-length: ${length}\r\n\r\n`);
  socket.write(body);
  return Buffer.concat(await socket.toArray()).toString();
}

export const INCIDENTS: Record<string, Incident> = {
  firstStart: {
    async course(trial) {
      const [, year, month, day] = /^\d\d(\d\d)-(\d\d)-(\d\d)/.exec(new Date().toISOString())!;
      const luna = { version: `${month}-${day}-${year}` };
      assert.deepEqual(JSON.parse(trial.read(MASTER_CONFIG)), masterConfig({ luna }));
      assert.deepEqual(JSON.parse(trial.read("supervisor/state.json")), { services: {} });
    },
  },
  killedSupervisor: {
    async course(trial, pid) {
      process.kill(pid, "SIGKILL");
      assert.equal(await secondsUntil(trial.nextPid()), 0);
    },
  },
  hungSupervisor: {
    async course(trial, pid) {
      await sleep(60_000);
      process.kill(pid, "SIGUSR2");
      // The sixth probe is about to be sent. It and two more time out after 5 s, 10 s apart.
      assert.equal(await secondsUntil(trial.nextPid()), 35);
      assertGone(pid);
    },
  },
  hungOrphanService: {
    files: withWorker(),
    async course(trial, pid) {
      await sleep(100);
      const worker = await workerOf(trial);
      process.kill(worker.pid, "SIGUSR2");
      process.kill(pid, "SIGKILL");
      assert.equal(await secondsUntil(trial.nextPid()), 5);
      assertGone(worker.pid);
    },
  },
  hungAtShutdown: {
    files: withWorker(),
    async course(trial, pid) {
      const worker = await workerOf(trial);
      process.kill(pid, "SIGUSR2");
      assert.equal(await secondsUntil(trial.stop()), 10);
      [pid, worker.pid].forEach(assertGone);
    },
  },
  secondStart: {
    async course(trial) {
      const sameRoot = new Trial(trial.root);
      assert.equal(await sameRoot.exited, EXIT_REFUSED);
      assert.match(sameRoot.log, /already running/);
      const samePort = new Trial(Trial.makeRoot(trial.root, {}));
      assert.equal(await samePort.exited, EXIT_REFUSED);
      assert.match(samePort.log, /EADDRINUSE/);
      assert.equal((await trial.ask("GET", "/health")).status, 200);
    },
  },
  noPortsLeft: {
    files: { ...withWorker(), [MASTER_CONFIG]: assigning({ ...allPortsFrom(5200), "a.99": null }, allPortsFrom(5300)) },
    async course(trial) {
      const assign = (name: string): Promise<object> => trial.ask("POST", "/ports/assign", { type: "extension", name });
      assert.deepEqual(await assign("last"), { status: 200, body: { port: 5299, assigned: true } });
      assert.match(JSON.stringify(await assign("more")), /409.*5200-5299, are exhausted/);
      assert.match(trial.log, /mail.worker is not started: .*5300-5399, are exhausted/);
    },
  },
  serviceWithoutPort: {
    files: { ...withWorker({ requires_port: false }), "extensions/mail/worker.js": "setInterval(() => {}, 1e6);" },
    async course(trial) {
      const before = await workerOf(trial);
      await sleep(70_000);
      assert.deepEqual(await workerOf(trial), { pid: before.pid, port: null, status: "running", autostart: true });
    },
  },
  ownHealthCheck: {
    files: withWorker({ health_check: "/other" }),
    async course(trial) {
      await sleep(31_000);
      assert.equal((await workerOf(trial)).status, "unhealthy");
    },
  },
  disabledSinceCrash: {
    files: {
      ...withWorker(),
      [MASTER_CONFIG]: masterConfig({ extensions: { mail: { enabled: false } } }),
      "supervisor/state.json": { services: { "mail.worker": { pid: 7, status: "running", autostart: true } } },
    },
    async course(trial) {
      assert.deepEqual(await workerOf(trial), { pid: null, status: "stopped", autostart: true });
      assert.equal((await trial.ask("POST", "/services/mail.worker/restart")).status, 404);
    },
  },
  badBodies: {
    async course() {
      const close = "connection: close\r\n";
      assert.match(await replyTo(close, "{}".padEnd(MAX_BODY_BYTES)), /^HTTP\/1.1 200.*application\/json/s);
      assert.match(await replyTo(close, "{}".padEnd(MAX_BODY_BYTES + 1)), /^HTTP\/1.1 413.*too large/s);
      assert.match(await replyTo(close, Buffer.from([0xff])), /^HTTP\/1.1 400.*not UTF-8/s);
      assert.match(await replyTo(`${close}origin: null\r\n`, ""), /^HTTP\/1.1 403.*web pages/s);
      assert.match(await replyTo("", "{}", 3), /^HTTP\/1.1 408.*connection: close.*did not arrive whole/s);
    },
  },
};
