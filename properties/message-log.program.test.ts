// The built program, in real processes, on the seeded fixture.
import { execFile, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { Client, generateFixture } from "../src/systems/message-log";
import { ROOT, project } from "./testing/cli";

const MAIN = path.join(ROOT, "dist/systems/message-log/main.js");
const dir = path.join(project(), "a team");
const env = { MESSAGE_LOG_DIR: dir };
let daemon: ChildProcess;

function run(...args: string[]) {
  return new Promise<{ status: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(process.execPath, [MAIN, ...args], { env, timeout: 60_000 }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    ),
  );
}

const json = async (...args: string[]) => JSON.parse((await run(...args, "--json")).stdout);

async function start() {
  daemon = spawn(process.execPath, [MAIN, "daemon"], { env, stdio: ["ignore", "pipe", "inherit"] });
  expect(String(await once(daemon.stdout!, "data"))).toBe(`Listening on ${dir}/daemon.sock\n`);
}

function end(signal: NodeJS.Signals) {
  daemon.kill(signal);
  return once(daemon, "exit");
}

beforeAll(async () => {
  expect(await run("fixture")).toMatchObject({ status: 0 });
  await start();
});
afterAll(() => void daemon.kill("SIGKILL"));

test("status and team describe the fixture", async () => {
  expect((await run("status")).stdout).toMatch(/pid \d+: 50 agents \(10 active\), 20 groups, 10000 messages/);
  expect((await run("team", "--role", "coordinator")).stdout).toBe("coordinator_0000\tcoordinator\tactive\n");
  expect((await json("team")).agents.filter((agent: any) => !agent.active)).toHaveLength(40);
});

test("what is sent reaches the inbox, and can be marked as read", async () => {
  const words = ["Café", "at\x1b[2J\nnoon?"];
  const sent = await run("send", "--as", "coordinator_0000", "--to", "tester_0004", "--reply-to", "7", ...words);
  expect(sent.stdout).toBe("Sent message 10001\n");
  const inbox = ["inbox", "--as", "tester_0004", "--page-size", "1"];
  expect((await run(...inbox, "--unread", "--mark-read")).stdout).toMatch(
    /^\* 10001 .* coordinator_0000 to tester_0004, in reply to 7\n {4}Café at\uFFFD\[2J\n {4}noon\?\nPage 1 of/,
  );
  expect((await json(...inbox)).messages).toMatchObject([{ body: words.join(" "), read: true }]);
});

test("wait ends with 3 when nothing comes, and with the message when one does", async () => {
  await run("join", "--as", "new", "--role", "guest");
  const client = await Client.connect(dir);
  for (let pages = 0; pages < 30; pages++) {
    const { messages } = await client.call("message.list", { inbox: "new", unread: true, page_size: 100 });
    await client.call("message.markRead", { agent_id: "new", message_ids: messages.map((each) => each.message_id) });
  }
  client.close();
  const waiting = json("wait", "--as", "new", "--timeout", "50");
  expect(await run("wait", "--as", "new", "--timeout", "1")).toMatchObject({ status: 3 });
  await run("send", "--as", "new", "--to", "new", "Wake up");
  expect((await waiting).messages).toMatchObject([{ body: "Wake up" }]);
});

test.each([
  [["daemon"], 1, "Another daemon is using"],
  [["send", "--as", "tester_0048", "Hi"], 1, "tester_0048 has no active session"],
  [["send", "Hi"], 2, "Give --as"],
  [["inbox", "--as", "new", "--page", "two"], 2, '--page must be a whole number from 1, but got "two"'],
  [["status", "--verbose"], 2, "--verbose"],
  [[], 2, "Usage: message-log"],
  [["daemon", "--dir", ""], 2, "MESSAGE_LOG_DIR"],
  [["toString"], 2, 'no command "toString"'],
])("%j fails with %i and says why", async (args, status, message) => {
  expect(await run(...args)).toEqual({ status, stdout: "", stderr: expect.stringContaining(message) });
});

test.each([["help"], ["--help"], ["send", "--help"]].map((args) => [args]))("%j lists the commands", async (args) => {
  const { status, stdout, stderr } = await run(...args);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  expect(stdout.match(/(?<=^ {2})\w+/gm)!.join(" ")).toBe("daemon fixture join send inbox wait team status");
});

test("the flags of fixture and daemon take effect, and SIGINT stops the daemon", async () => {
  const other = path.join(project(), "new");
  const fixture = () => run("fixture", "--dir", other, "--seed", "7", "--messages", "100");
  expect(await fixture()).toEqual({ status: 0, stdout: expect.stringContaining(other), stderr: "" });
  expect(await fixture()).toEqual({ status: 1, stdout: "", stderr: expect.stringContaining(`${other}/events.jsonl`) });
  const log = fs.readFileSync(`${other}/events.jsonl`, "utf8");
  expect(log).toBe(generateFixture({ seed: 7, messages: 100 }));
  expect(log.match(/"message\.sent"/g)).toHaveLength(100);

  const child = spawn(process.execPath, [MAIN, "daemon", "--dir", other, "--snapshot-bytes", "1"]);
  try {
    await once(child.stdout, "data");
    expect(await json("status", "--dir", other)).toMatchObject({ snapshot_bytes: Buffer.byteLength(log) });
  } finally {
    child.kill("SIGINT");
  }
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(fs.readdirSync(other).sort()).toEqual(["events.jsonl", "snapshot.jsonl"]);
});

test("after SIGKILL a new daemon replaces the stale sockets, and has everything; SIGTERM leaves none", async () => {
  await run("send", "--as", "coordinator_0000", "Last words");
  const before = await json("inbox", "--as", "tester_0004");
  await end("SIGKILL");
  expect(fs.readdirSync(dir)).toContain("daemon.sock");
  expect(await run("status")).toMatchObject({ status: 1, stderr: expect.stringContaining("No daemon is running") });
  await start();
  expect(await json("inbox", "--as", "tester_0004")).toEqual(before);
  expect(await end("SIGTERM")).toEqual([0, null]);
  expect(fs.readdirSync(dir).sort()).toEqual(["events.jsonl", "snapshot.jsonl"]);
});
