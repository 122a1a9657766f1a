// Agents at the command line, and all that it prints.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { AT, LOG, TEAM, type Case, type Folder } from "./folder";
import { runProgram } from "./program";

const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;

/** Runs a command as Bob. Its output must be these lines, with TIME for each time, or the JSON of this object. */
async function prints({ dir }: Folder, line: string, expected: string[] | object, exitCode = 0): Promise<void> {
  const { code, stdout, stderr } = await runProgram(line.split(" "), {
    MESSAGE_LOG_DIR: dir,
    MESSAGE_LOG_AGENT: "bob",
  });
  assert.deepEqual([code, stderr], [exitCode, ""]);
  if (Array.isArray(expected)) assert.equal(stdout.replace(TIME, "TIME"), `${expected.join("\n")}\n`);
  else assert.deepEqual(JSON.parse(stdout), expected);
}

async function talk(folder: Folder): Promise<void> {
  folder.write(LOG, `${TEAM}42\n`);
  await folder.start();
  await prints(folder, "join --as cat --role tester", ["Started session 3 of cat"]);
  await prints(folder, "team --role tester", ["bob\ttester\taway", "cat\ttester\tactive"]);
  await prints(folder, "send --as cat --group qa Two\r\nlines\nand \x1b[2J", ["Sent message 3"]);
  await prints(folder, "send --as ann --to bob --reply-to 3 Well done", ["Sent message 4"]);
  await prints(folder, "inbox --page 2 --page-size 2 --mark-read", [
    "* 1  TIME  ann to everyone",
    "    Hello",
    "Page 2 of 2: 3 messages, 3 unread",
  ]);
  await prints(folder, "inbox --unread", [
    "* 4  TIME  ann to bob, in reply to 3",
    "    Well done",
    "* 3  TIME  cat to group qa",
    "    Two",
    "    lines",
    "    and \uFFFD[2J",
    "Page 1 of 1: 2 messages, 2 unread",
  ]);
  await prints(folder, "inbox --page 3 --page-size 1", [
    "  1  TIME  ann to everyone",
    "    Hello",
    "Page 3 of 3: 3 messages, 2 unread",
  ]);
  await prints(folder, "status", [
    `Running as pid ${process.pid}: 3 agents (2 active), 1 groups, 3 messages`,
    "Skipped line 6 of the log: an event must be an object, but got 42",
  ]);
}

async function comeBack(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  await call("session.end", { session_id: 1 });
  await prints(folder, "join", ["Started session 2 of bob"]);
  await prints(folder, "team --json", {
    agents: [
      { agent_id: "ann", role: "planner", registered_at: AT, active: false },
      { agent_id: "bob", role: "tester", registered_at: AT, active: true },
    ],
  });
  const { code, stderr } = await runProgram(["send", "--dir", folder.dir, "--as", "bob"]);
  assert.deepEqual([code, stderr.split("\n")[0]], [2, "message-log: Give the text to send"]);
}

async function wait(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  await call("message.markRead", { agent_id: "bob", message_ids: [1] });
  const began = performance.now();
  const seconds = (): number => Math.floor((performance.now() - began) / 1000);
  await prints(folder, "wait --timeout 1", ["No unread message within 1 s"], 3);
  assert.equal(seconds(), 1);

  await Promise.all([
    prints(folder, "wait --mark-read", ["* 2  TIME  ann to bob", "    Wake up", "Page 1 of 1: 1 messages, 1 unread"]),
    sleep(150).then(() => call("message.send", { from: "ann", to: "bob", body: "Wake up" })),
  ]);
  assert.ok(seconds() < 3, "it went on waiting after the message had come");
  assert.equal((await call("message.list", { inbox: "bob" })).unread, 0);
}

export const CASES: Case[] = [talk, comeBack, wait];
