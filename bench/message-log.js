// The message daemon on its fixture, and on one ten times as long: npm run bench:message-log
// Each daemon is a real process on the real disk. The two sizes take turns, so that other load strikes both alike.
const { fork } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { Client, startDaemon, writeFixture } = require("../dist/systems/message-log");
const { median, printTable } = require("./figures");

const SIZES = [10_000, 100_000];
const STARTS = 5;
const ROUNDS = 9;
const CALLS_A_ROUND = 200;
const MIB = 1024 * 1024;

const CALLS = {
  inbox: (client) => client.call("message.list", { inbox: "tester_0004" }),
  "unread inbox": (client) => client.call("message.list", { inbox: "tester_0004", unread: true }),
  send: (client) => client.call("message.send", { from: "coordinator_0000", body: "Please look at the parser." }),
};

/** The child's side: a daemon that reports what it has used so far, once it listens and after each order. */
async function serve(dir) {
  const daemon = await startDaemon(dir);
  const report = () => {
    const { user, system } = process.cpuUsage();
    process.send({ cpuMs: (user + system) / 1000, ...process.memoryUsage() });
  };
  process.on("message", async (order) => {
    if (order === "collect") globalThis.gc();
    if (order === "stop") await daemon.stop();
    report();
  });
  process.on("disconnect", () => daemon.stop());
  report();
}

const children = new Set();

async function start(dir) {
  const began = performance.now();
  const child = fork(__filename, ["--serve", dir], { execArgv: ["--expose-gc"] });
  children.add(child);
  const exited = once(child, "exit");
  const died = exited.then(([code, signal]) => Promise.reject(new Error(`The daemon ended (${signal ?? code})`)));
  const answer = async () => (await Promise.race([once(child, "message"), died]))[0];
  const { cpuMs } = await answer();
  return {
    cost: { wallMs: performance.now() - began, cpuMs },
    order: (order) => (child.send(order), answer()),
    end: () => (child.disconnect(), exited),
  };
}

/** For each measure, a list of samples for each size. */
const samples = new Map();

function note(measure, size, value) {
  if (!samples.has(measure)) samples.set(measure, new Map(SIZES.map((each) => [each, []])));
  samples.get(measure).get(size).push(value);
}

function noteCost(name, size, { wallMs, cpuMs }, count = 1) {
  note(`${name}: wall ms`, size, wallMs / count);
  note(`${name}: CPU ms`, size, cpuMs / count);
}

/** The CPU time is the daemon's alone. */
async function costOf(daemon, action) {
  const before = await daemon.order("report");
  const began = performance.now();
  await action();
  const wallMs = performance.now() - began;
  return { wallMs, cpuMs: (await daemon.order("report")).cpuMs - before.cpuMs };
}

async function measureStarts({ size, dir }) {
  note("log: MiB", size, fs.statSync(path.join(dir, "events.jsonl")).size / MIB);
  fs.rmSync(path.join(dir, "snapshot.jsonl"), { force: true });
  for (const name of ["start from the log", "start from a snapshot"]) {
    const daemon = await start(dir);
    noteCost(name, size, daemon.cost);
    const { rss, heapUsed } = await daemon.order("collect");
    note(`${name}: resident MiB`, size, rss / MIB);
    note(`${name}: live heap MiB`, size, heapUsed / MIB);
    await daemon.end();
  }
}

async function measureCalls(folders) {
  const running = [];
  for (const { size, dir } of folders)
    running.push({ size, daemon: await start(dir), client: await Client.connect(dir) });
  for (const [name, call] of Object.entries(CALLS)) {
    // Round 0 warms the code up.
    for (let round = 0; round <= ROUNDS; round++) {
      for (const { size, daemon, client } of running) {
        const cost = await costOf(daemon, async () => {
          for (let done = 0; done < CALLS_A_ROUND; done++) await call(client);
        });
        if (round > 0) noteCost(name, size, cost, CALLS_A_ROUND);
      }
    }
  }
  // The sends are too few to bring a snapshot on, so the one that a stop writes is measured by itself.
  for (const { size, daemon, client } of running) {
    client.close();
    noteCost("one snapshot", size, await costOf(daemon, () => daemon.order("stop")));
    await daemon.end();
  }
}

function print() {
  const cpus = os.cpus();
  console.log(`Node ${process.version}, ${cpus.length} x ${cpus[0]?.model}, load ${os.loadavg()[0].toFixed(1)}\n`);
  const rows = [...samples].map(([measure, bySize]) => {
    const [small, large] = SIZES.map((size) => median(bySize.get(size)));
    return [measure, ...[small, large].map((value) => value.toFixed(value < 10 ? 2 : 0)), (large / small).toFixed(1)];
  });
  printTable([["Median", ...SIZES.map((size) => `${size.toLocaleString("en")} messages`), "Ratio"], ...rows]);
}

async function main() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "message-log-"));
  try {
    const folders = SIZES.map((size) => ({ size, dir: path.join(root, String(size)) }));
    for (const { size, dir } of folders) await writeFixture(dir, { messages: size });
    for (let turn = 0; turn < STARTS; turn++) for (const folder of folders) await measureStarts(folder);
    await measureCalls(folders);
    print();
  } finally {
    for (const child of children) child.kill("SIGKILL");
    fs.rmSync(root, { recursive: true, force: true });
  }
}

if (process.argv[2] === "--serve") serve(process.argv[3]);
else main();
