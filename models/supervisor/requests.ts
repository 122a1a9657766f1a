// Requests at and past the edge of what the API takes.
import assert from "node:assert/strict";
import { connect } from "node:net";
import { PORT, sleep } from "./client";
import { MASTER_CONFIG, STATE, assigning, filesIn, makeRoot, masterConfig, withWorker } from "./prepared";
import { READY, Trial, listening } from "./trial";
import type { Case } from "./trial";

const MAX_BODY_BYTES = 65_536;
const DAY_MS = 86_400_000;
const ASSIGN = "POST /ports/assign";
const REPORT = "POST /services/a/update-status";
const SAVE = "POST /queue/save";
const QUIET = { 0: [READY], 1: ["exit 0"] };

const BAD_NAME = "name must be a string of 1 to 256 characters";
const NO_DOT = 'the name of a service must be "extension.service"';
const BAD_PID = "pid must be a positive whole number, or null";
const BAD_PORT = "port must be a whole number from 1 to 65535, or null";
const BAD_TARGET = "target must be the name of a folder inside extensions/, with no slash and no leading dot";
const BAD_SOURCE = "source must be the path of a local folder";

type Refused = [line: string, body: string | object, error: string, status?: number];

const BAD_REQUESTS: Refused[] = [
  [ASSIGN, "{", "the body is refused: it is not valid JSON (WHY)"],
  [ASSIGN, "[]", "the body is refused: it is not a JSON object"],
  [ASSIGN, { type: "core", name: "a" }, 'type must be "extension" or "service"'],
  [ASSIGN, { type: "extension", name: "" }, BAD_NAME],
  [ASSIGN, { type: "extension", name: ["a"] }, BAD_NAME],
  [ASSIGN, { type: "extension", name: "a".repeat(257) }, BAD_NAME],
  [ASSIGN, { type: "service", name: "mail." }, NO_DOT],
  [ASSIGN, { type: "extension", name: "a", requires_port: 0 }, "requires_port must be true or false"],
  [REPORT, { pid: 0 }, BAD_PID],
  [REPORT, { pid: 1.5 }, BAD_PID],
  [REPORT, { port: 0 }, BAD_PORT],
  [REPORT, { port: 1.5 }, BAD_PORT],
  [REPORT, { port: 65_536 }, BAD_PORT],
  [REPORT, { status: "asleep" }, "status must be one of running, unhealthy, stopped, failed"],
  [REPORT, "", "the body must have at least one of pid, port and status"],
  ["POST /services/%ff/stop", "", "the name in /services/%ff/stop is not percent-encoded UTF-8"],
  ["POST /services/a.b/stop", "", "no enabled extension declares the service a.b", 404],
  ["GET /ports/5200?a", "", "there is nothing at /ports/5200", 404],
  ["PUT /queue/current", "", "/queue/current takes GET or DELETE", 405],
];

const BAD_OPERATIONS: [operation: unknown, fault: string][] = [
  [null, "an operation must be an object"],
  [{ type: "move", target: "a" }, "type must be one of delete, install, update"],
  [{ type: "delete", target: 1 }, BAD_TARGET],
  [{ type: "delete", target: ".incoming" }, BAD_TARGET],
  [{ type: "delete", target: "a/b" }, BAD_TARGET],
  [{ type: "delete", target: "a\n" }, BAD_TARGET],
  [{ type: "delete", target: "é".repeat(101) }, "target must be at most 200 bytes long"],
  [{ type: "install", target: "a" }, BAD_SOURCE],
  [{ type: "update", target: "a", source: "a\0b" }, BAD_SOURCE],
];

async function refusesAll(trial: Trial, requests: Refused[]): Promise<void> {
  const before = filesIn(trial.root);
  for (const [line, body, error, status = 400] of requests) await trial.isRefused(line, status, error, body);
  assert.deepEqual(filesIn(trial.root), before);
}

/** Gives the status and the body of the reply, after which the server must close the connection. */
async function replyTo(headers: string, body: string | Buffer, length = body.length): Promise<string> {
  const socket = connect(PORT, "127.0.0.1");
  socket.write(`POST /config/sync HTTP/1.1\r\nhost: a\r\n${headers}content-length: ${length}\r\n\r\n`);
  socket.write(body);
  const reply = Buffer.concat(await socket.toArray()).toString();
  return reply.replace(/^HTTP\/1.1 (\d+) .*\r\nconnection: close\r\n(.*\r\n)?\r\n/is, "$1 ");
}

const allPortsFrom = (first: number): object =>
  Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`a.${index}`, first + index]));

export const REQUESTS: Record<string, Case> = {
  async badRequests(dir) {
    const trial = await Trial.begin(makeRoot(dir));
    await refusesAll(trial, BAD_REQUESTS);
    await trial.stops(QUIET);
  },

  async queueRequests(dir) {
    const trial = await Trial.begin(makeRoot(dir));
    const longest = { type: "delete", target: "é".repeat(100) };
    const install = { type: "install", target: "a.b", source: "/some/where" };
    const operations = [
      { ...longest, source: "unused" },
      { ...install, unknown: 1 },
    ];
    await trial.gets(SAVE, { saved: true }, { operations });
    await refusesAll(trial, [
      [SAVE, { operations: {} }, "operations must be an array of { type, target, source }"],
      ...BAD_OPERATIONS.map(([bad, fault]): Refused => [
        SAVE,
        { operations: [install, bad] },
        `operations[1]: ${fault}`,
      ]),
    ]);
    await trial.gets("GET /queue/current", { operations: [longest, install], rejected: [] });
    await trial.gets("DELETE /queue/current", { deleted: true });
    await trial.gets("GET /queue/current", { operations: [], rejected: [] });
    await trial.stops(QUIET);
  },

  async firstRequests(dir) {
    // Or the day might change while it starts.
    if ((Date.now() + 1000) % DAY_MS < 1000) await sleep(1000);
    const [, year, month, day] = /^\d\d(\d\d)-(\d\d)-(\d\d)/.exec(new Date().toISOString())!;
    const trial = await Trial.begin(makeRoot(dir), { flags: "--port 5201" });
    trial.holds(MASTER_CONFIG, masterConfig({ luna: { version: `${month}-${day}-${year}` } }));
    assert.equal(trial.read(STATE), '{\n  "services": {}\n}\n');
    await trial.gets("GET /health?verbose", { status: "healthy" });

    // The supervisor's own port is passed over. A byte order mark is dropped only at the start of a body.
    const extensions = { ["a".repeat(256)]: 5200, "a\uFEFF": 5202, constructor: 5203 };
    for (const [name, port] of Object.entries(extensions))
      await trial.gets(ASSIGN, { port, assigned: true }, { type: "extension", name });
    await trial.gets(ASSIGN, { port: null, assigned: true }, { type: "service", name: "a.b", requires_port: false });
    await trial.gets("GET /ports", { core: { supervisor: 5201 }, extensions, services: { "a.b": null } });

    const changes = [{ pid: 1, port: 1, status: "failed" }, { port: 65_535 }, { pid: null }, { status: "unhealthy" }];
    for (const change of changes) await trial.gets(REPORT, { updated: true }, change);
    await trial.gets("GET /services/status", { services: { a: { pid: null, port: 65_535, status: "unhealthy" } } });
    await trial.stops({ 0: [listening(5201)], 1: ["exit 0"] });
  },

  async noPortsLeft(dir) {
    const config = assigning({ ...allPortsFrom(5200), "a.99": null }, allPortsFrom(5300));
    const trial = await Trial.begin(makeRoot(dir, { ...withWorker(), [MASTER_CONFIG]: config }));
    const exhausted = (range: string): string =>
      `the ports for ${range}, are exhausted. Remove an unused name from master_config.json`;
    await trial.gets(ASSIGN, { port: 5299, assigned: true }, { type: "extension", name: "last" });
    await refusesAll(trial, [[ASSIGN, { type: "extension", name: "more" }, exhausted("extensions, 5200-5299"), 409]]);
    await trial.stops({ ...QUIET, 0: [READY, `mail.worker is not started: ${exhausted("services, 5300-5399")}`] });
  },

  async badBodies(dir) {
    const trial = await Trial.begin(makeRoot(dir));
    const close = "connection: close\r\n";
    const tooLarge = '413 {"error":"the body is too large: the limit is 65536 bytes"}';
    const full = `[${" ".repeat(MAX_BODY_BYTES - 2)}]`;
    const overfull = `${full} `;
    assert.equal(await replyTo(close, full), '400 {"error":"the body is refused: it is not a JSON object"}');
    assert.equal(await replyTo(close, overfull), tooLarge);
    assert.equal(await replyTo(close, Buffer.from([0xff])), '400 {"error":"the body is refused: it is not UTF-8"}');
    assert.equal(
      await replyTo(`${close}origin: null\r\n`, ""),
      '403 {"error":"requests from web pages are not served"}',
    );
    assert.deepEqual(await Promise.all([full, overfull].map((body) => replyTo("", body, body.length + 1))), [
      '408 {"error":"the body did not arrive whole within 5000 ms"}',
      tooLarge,
    ]);
    await trial.stops({ 0: [READY], 6: ["exit 0"] });
  },
};
