// The exact bytes of the log, and what is reported, after damage and after errors of the disk.
import fs from "node:fs";
import { startDaemon } from ".";
import { watchDescriptors } from "../atomic-write/testing/descriptors";
import { running } from "./testing/folder";
import { AT, failing, failOnce, folderWith, linesOf, LOG, SNAPSHOT, TEAM } from "./testing/prepared";

const EVE = { agent_id: "eve", role: "a-role-that-makes-a-long-line" };
const ENDED = { type: "session.ended", session_id: 1 };

const BAD_LINES: [line: string, mentions: string][] = [
  ["\xff\n", "UTF-8"],
  ["42\n", "42"],
  ["{}\n", "type"],
  [linesOf({ ...ENDED, at: 5 }), "at "],
  [linesOf({ ...ENDED, why: "" }), '"why"'],
  [linesOf({ type: "session.started", session_id: 1, agent_id: "bob" }), "session 1"],
  [linesOf({ type: "group.created", name: "qa", agents: [], roles: [] }), "group qa"],
  [linesOf({ type: "message.sent", message_id: 1, from: "bob", body: "Hi" }), "message 1"],
];

test("each kind of bad line is reported by its number, from the log and then from the snapshot", async () => {
  const log = Buffer.from(`\n${TEAM}${BAD_LINES.map(([line]) => line).join("")}`, "latin1");
  const { dir, at } = folderWith({ [LOG]: log });
  const skipped = BAD_LINES.map(([, part], index) => ({ line: 7 + index, reason: expect.stringContaining(part) }));
  for (const replayed_lines of [6 + skipped.length, 0]) {
    const { call, stop, warnings } = await running(dir);
    expect(await call("health")).toEqual({
      ...{ status: "ok", pid: process.pid, agents: 2, active_sessions: 1, groups: 1, messages: 1 },
      log_bytes: log.length,
      snapshot_bytes: replayed_lines === 0 ? log.length : 0,
      replayed_lines,
      skipped_lines: skipped,
    });
    await stop();
    expect(warnings).toEqual(skipped.map(({ line }) => expect.stringContaining(`${LOG}:${line}:`)));
  }
  expect(fs.readFileSync(at(LOG))).toEqual(log);
});

test("a log with lines deleted may name what is gone, and its ids go on after the gaps", async () => {
  const rest = linesOf(
    { type: "session.ended", session_id: 5 },
    { type: "session.started", session_id: 7, agent_id: "bob" },
    { type: "message.sent", message_id: 9, from: "ann", group: "qa", body: "Tests, please" },
    { type: "messages.read", agent_id: "bob", message_ids: [4, 9] },
    { type: "messages.read", agent_id: "bob", message_ids: [9] },
    { type: "messages.read", agent_id: "ann", message_ids: [1] },
  );
  const first = await running(folderWith({ [LOG]: TEAM + rest }).dir);
  await first.stop();
  const { call, warnings } = await running(first.dir);
  expect([...first.warnings, ...warnings]).toEqual([]);
  expect(await call("message.list", { inbox: "bob", unread: true })).toMatchObject({
    messages: [{ message_id: 1, sent_at: AT, read: false }],
    total: 1,
    unread: 1,
  });
  expect(await call("message.list", { inbox: "ann" })).toMatchObject({ unread: 0 });
  expect(await call("session.start", { agent_id: "bob" })).toMatchObject({ session_id: 8 });
  expect(await call("message.send", { from: "bob", body: "Hi" })).toMatchObject({ message_id: 10 });
});

test.each([
  ['{"at', "", '{"at'],
  ["\0\0}\n", "", "\0\0}\n"],
  [`${linesOf(ENDED).trim()}\0`, linesOf(ENDED), "\0"],
])("of the tail %j, what is cut off is quoted in the warning", async (tail, kept, lost) => {
  const { dir, read } = folderWith({ [LOG]: TEAM + tail });
  const { warnings } = await running(dir);
  expect([read(LOG), warnings]).toEqual([TEAM + kept, [expect.stringContaining(JSON.stringify(lost))]]);
});

test("a mark or an end that is repeated writes nothing", async () => {
  const { dir, read } = folderWith();
  const { call } = await running(dir);
  const mark = () => call("message.markRead", { agent_id: "bob", message_ids: [1] });
  await mark();
  await call("session.end", { session_id: 1 });
  const log = read(LOG);
  expect(await mark()).toEqual({ marked: 0 });
  await call("session.end", { session_id: 1 });
  expect(read(LOG)).toBe(log);
});

test.each(["writeSync", "fdatasyncSync"] as const)(
  "after %s fails, the log is synced at its old size",
  async (name) => {
    const { call } = await running(folderWith().dir);
    let syncedBytes;
    jest
      .spyOn(fs, "fdatasyncSync")
      .mockImplementation((descriptor) => void (syncedBytes = fs.fstatSync(descriptor).size));
    failOnce(name);
    await expect(call("agent.register", EVE)).rejects.toMatchObject({
      code: "NOT_STORED",
      message: expect.stringContaining("EIO"),
    });
    expect(syncedBytes).toBe(TEAM.length);
  },
);

test("an append is in doubt if its removal cannot be synced, and the log is repaired only once", async () => {
  const { dir, read } = folderWith();
  const { call } = await running(dir);
  const sync = jest.spyOn(fs, "fdatasyncSync").mockImplementation(failing);
  await expect(call("agent.register", EVE)).rejects.toMatchObject({
    code: "MAYBE_STORED",
    message: expect.stringContaining("EIO"),
  });
  sync.mockRestore();
  const { ended_at } = await call("session.end", { session_id: 1 });
  expect(read(LOG)).toBe(TEAM + linesOf({ ...ENDED, at: ended_at }));
  jest.spyOn(fs, "ftruncateSync").mockImplementation(failing);
  expect(await call("agent.register", EVE)).toMatchObject(EVE);
});

test("a short write is continued", async () => {
  const { dir, read } = folderWith();
  const { call } = await running(dir);
  const writeSeven = (descriptor: number, bytes: Buffer, offset: number, _all: number, position: number) =>
    fs.writeSync(descriptor, bytes, offset, 7, position);
  jest.spyOn(fs, "writeSync").mockImplementationOnce(writeSeven as any);
  const { registered_at } = await call("agent.register", EVE);
  expect(read(LOG)).toBe(TEAM + linesOf({ at: registered_at, type: "agent.registered", ...EVE }));
});

test("an error that the daemon does not expect costs one call", async () => {
  const warn = jest.fn().mockImplementationOnce(() => {
    throw new Error("the logger broke");
  });
  const { call } = await running(undefined, { warn, snapshotBytes: 1 });
  failOnce("renameSync");
  await expect(call("agent.register", EVE)).rejects.toMatchObject({
    code: "INTERNAL_ERROR",
    message: "the logger broke",
  });
  expect(warn).toHaveBeenLastCalledWith(expect.stringMatching(/agent.register.*the logger broke/));
  expect(await call("health")).toMatchObject({ agents: 1 });
});

test("a start that fails says why, and by then holds neither the folder nor a descriptor", async () => {
  const { dir, list, write } = folderWith();
  const open = watchDescriptors();
  failOnce("ftruncateSync");
  await expect(startDaemon(dir)).rejects.toMatchObject({ code: "EIO" });
  expect([list(), [...open]]).toEqual([[LOG], []]);

  failOnce("unlinkSync");
  await expect(startDaemon(dir)).rejects.toMatchObject({ code: "EIO" });
  expect([list(), [...open]]).toEqual([[LOG, SNAPSHOT], []]);

  jest.spyOn(fs, "unlinkSync").mockImplementationOnce(() => write("daemon.sock", ""));
  await expect(startDaemon(dir)).rejects.toMatchObject({ code: "EADDRINUSE" });
  expect([...open]).toEqual([]);
});
