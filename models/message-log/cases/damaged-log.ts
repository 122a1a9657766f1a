// A bad line is skipped, left in place and reported. A torn tail loses only itself.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { AT, linesOf, LOG, SNAPSHOT, TEAM, type Case, type Folder } from "./folder";

const BAD_LINES: [line: string, reason: string][] = [
  ["\xff\n", "the bytes are not UTF-8"],
  ["42\n", "an event must be an object, but got 42"],
  ["{}\n", "nothing is not a type of event"],
  [linesOf({ type: "session.ended", session_id: 1, at: 5 }), "at must be a text, but got 5"],
  [
    linesOf({ type: "session.ended", session_id: 1, why: "" }),
    'the event has no field "why"; its fields are: type, at, session_id',
  ],
  [linesOf({ type: "session.started", session_id: 1, agent_id: "bob" }), "session 1 was started before"],
  [linesOf({ type: "group.created", name: "qa", agents: [], roles: [] }), "the group qa was created before"],
  [linesOf({ type: "message.sent", message_id: 1, from: "bob", body: "Hi" }), "message 1 was sent before"],
];

async function badLines(folder: Folder): Promise<void> {
  const log = Buffer.from(`\n${TEAM}${BAD_LINES.map(([line]) => line).join("")}`, "latin1");
  const skipped = BAD_LINES.map(([, reason], index) => ({ line: 7 + index, reason }));
  const reports = skipped.map(({ line, reason }) => `${LOG}:${line}: skipped: ${reason}`);
  folder.write(LOG, log);
  // The second start has them from the snapshot.
  for (const replayed_lines of [6 + skipped.length, 0]) {
    const { call, stop } = await folder.start();
    assert.deepEqual(await call("health"), {
      status: "ok",
      pid: process.pid,
      agents: 2,
      active_sessions: 1,
      groups: 1,
      messages: 1,
      log_bytes: log.length,
      snapshot_bytes: replayed_lines === 0 ? log.length : 0,
      replayed_lines,
      skipped_lines: skipped,
    });
    await stop();
    assert.deepEqual(folder.warned(), reports);
  }
  assert.deepEqual(readFileSync(folder.path(LOG)), log);
}

/** What is left names things that are gone, and its ids have gaps. */
async function deletedLines(folder: Folder): Promise<void> {
  const rest = linesOf(
    { type: "session.ended", session_id: 5 },
    { type: "session.started", session_id: 7, agent_id: "bob" },
    { type: "message.sent", message_id: 9, from: "ann", group: "qa", body: "Tests, please" },
    { type: "messages.read", agent_id: "bob", message_ids: [4, 9] },
    { type: "messages.read", agent_id: "bob", message_ids: [9] },
    { type: "messages.read", agent_id: "ann", message_ids: [1] },
  );
  folder.write(LOG, TEAM + rest);
  await (await folder.start()).stop();
  const { call } = await folder.start();
  assert.deepEqual(folder.warned(), []);
  assert.deepEqual(await call("message.list", { inbox: "bob", unread: true }), {
    messages: [
      { message_id: 1, from: "ann", to: null, group: null, reply_to: null, body: "Hello", sent_at: AT, read: false },
    ],
    total: 1,
    unread: 1,
    page: 1,
    page_size: 10,
    total_pages: 1,
  });
  assert.equal((await call("message.list", { inbox: "ann" })).unread, 0);
  assert.equal((await call("session.start", { agent_id: "bob" })).session_id, 8);
  assert.equal((await call("message.send", { from: "bob", body: "Hi" })).message_id, 10);
}

async function tornTails(folder: Folder): Promise<void> {
  const whole = linesOf({ type: "session.ended", session_id: 1 });
  const tails: [tail: string, kept: string, report: string][] = [
    ['{"at', "", 'cut off a torn tail of 4 bytes: "{\\"at"'],
    ["\0\0}\n", "", 'cut off a torn tail of 4 bytes: "\\u0000\\u0000}\\n"'],
    [`${whole.trim()}\0`, whole, 'cut off a torn tail of 1 bytes: "\\u0000"'],
  ];
  for (const [tail, kept, report] of tails) {
    folder.write(LOG, TEAM + tail);
    await (await folder.start()).stop();
    assert.equal(folder.read(LOG), TEAM + kept);
    assert.deepEqual(folder.warned(), [`${LOG}: ${report}`]);
    rmSync(folder.path(SNAPSHOT));
  }
}

export const CASES: Case[] = [badLines, deletedLines, tornTails];
