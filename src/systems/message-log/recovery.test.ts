import fs from "node:fs";
import path from "node:path";
import { startDaemon } from ".";
import { bodies, everything, folder, logOf, running, snapshotOf, team } from "./testing/folder";

/** A stopped daemon's folder with every type of event in it, and all that its clients saw. */
async function used() {
  const { dir, call, client, stop } = await team();
  await call("group.create", { name: "qa", agents: ["ann"], roles: ["tester"] });
  await call("message.send", { from: "ann", body: "one" });
  await call("message.send", { from: "bob", group: "qa", body: "two", reply_to: 1 });
  await call("message.markRead", { agent_id: "cat", message_ids: [2] });
  await call("session.end", { session_id: 3 });
  await call("message.send", { from: "ann", to: "cat", body: "thrée" });
  const seen = await everything(client);
  await stop();
  return { dir, seen };
}

const edit = (file: string, change: (text: string) => string) =>
  fs.writeFileSync(file, change(fs.readFileSync(file, "utf8")));

const failOnce = (name: "writeSync" | "fdatasyncSync" | "ftruncateSync" | "renameSync") =>
  jest.spyOn(fs, name).mockImplementationOnce(() => {
    throw Object.assign(new Error("EIO: i/o error"), { code: "EIO" });
  });

test("a clean restart replays nothing, and leaves only the log and the snapshot", async () => {
  const { dir, seen } = await used();
  expect(fs.readdirSync(dir).sort()).toEqual(["events.jsonl", "snapshot.jsonl"]);
  const { client, call, warnings } = await running(dir);
  expect(await everything(client)).toEqual(seen);
  expect([(await call("health")).replayed_lines, warnings]).toEqual([0, []]);
});

test.each<[string, (file: string) => void, RegExp]>([
  ["deleted", (file) => fs.rmSync(file), /^$/],
  ["emptied", (file) => edit(file, () => ""), /rebuilt from the log: it has no header/],
  ["cut off", (file) => edit(file, (text) => text.slice(0, -9)), /it is damaged/],
  ["falsified", (file) => edit(file, (text) => text.replace('"one"', '"won"')), /it is damaged/],
  ["newer", (file) => edit(file, (text) => text.replace('"format":1', '"format":2')), /not in format 1/],
])("a snapshot that is %s is rebuilt in full", async (_name, spoil, warning) => {
  const { dir, seen } = await used();
  const snapshot = fs.readFileSync(snapshotOf(dir));
  spoil(snapshotOf(dir));
  const { client, stop, warnings } = await running(dir);
  expect(await everything(client)).toEqual(seen);
  expect(warnings.join()).toMatch(warning);
  await stop();
  expect(fs.readFileSync(snapshotOf(dir))).toEqual(snapshot);
});

test("a tail that is cut anywhere, or ends in zeros, loses only itself", async () => {
  const { dir } = await used();
  const log = fs.readFileSync(logOf(dir));
  const start = log.lastIndexOf("\n", -2) + 1;
  const tails = [start + 1, start + 40, log.lastIndexOf("é") + 1, log.length - 2].flatMap((end) => [
    log.subarray(0, end),
    Buffer.from(log).fill(0, end),
    Buffer.from(log).fill(0, start, end),
  ]);
  for (const torn of tails) {
    const copy = folder();
    fs.writeFileSync(logOf(copy), torn);
    const first = await running(copy);
    expect(first.warnings).toEqual([expect.stringContaining(`torn tail of ${torn.length - start} bytes`)]);
    await first.call("message.send", { from: "ann", body: "4" });
    await first.stop();
    fs.rmSync(snapshotOf(copy));
    const second = await running(copy);
    expect([await bodies(second.client), second.warnings]).toEqual([["one", "two", "4"], []]);
  }
});

test("a whole last line is kept when a zero stands in place of its newline", async () => {
  const { dir, seen } = await used();
  const log = fs.readFileSync(logOf(dir));
  fs.writeFileSync(logOf(dir), Buffer.from(log).fill(0, log.length - 1));
  fs.rmSync(snapshotOf(dir));
  expect(await everything((await running(dir)).client)).toEqual(seen);
  expect(fs.readFileSync(logOf(dir))).toEqual(log);
});

test("a bad line is skipped, reported at every start, and left in place; the old snapshot is kept", async () => {
  const { dir } = await used();
  const snapshot = fs.readFileSync(snapshotOf(dir));
  edit(logOf(dir), (text) => text.replace('"body":"thrée"', '"body":3').replace('"body":"two"}', '"body":"two"'));
  const damaged = fs.readFileSync(logOf(dir), "utf8");
  for (const message_id of [4, 5]) {
    const { call, stop, warnings } = await running(dir);
    expect((await call("health")).skipped_lines).toEqual([
      { line: 9, reason: expect.stringContaining("JSON") },
      { line: 12, reason: expect.stringContaining("body must be a text") },
    ]);
    expect(warnings).toContainEqual(expect.stringContaining("events.jsonl:12: skipped"));
    expect(await call("message.send", { from: "ann", body: "new" })).toMatchObject({ message_id });
    await stop();
  }
  expect(fs.readFileSync(logOf(dir), "utf8").startsWith(damaged)).toBe(true);
  const kept = fs.readdirSync(dir).filter((name) => name.endsWith(".set-aside"));
  expect(kept.map((name) => fs.readFileSync(path.join(dir, name)))).toEqual([snapshot]);
});

test("a line that would make something twice is skipped", async () => {
  const { dir, seen } = await used();
  edit(logOf(dir), (text) => `${text}${text}null\n{"type":"new"}\n`);
  const { client, call } = await running(dir);
  expect(await everything(client)).toEqual(seen);
  expect((await call("health")).skipped_lines.map(({ line }) => line)).toEqual([14, 16, 18, 19, 20, 21, 24, 25, 26]);
});

test("a snapshot that is ahead of the log is not believed", async () => {
  const { dir } = await used();
  edit(logOf(dir), (text) => text.replace(/.*\n$/, ""));
  expect(await bodies((await running(dir)).client)).toEqual(["one", "two"]);
});

test("a log saved with a BOM, CRLF, blank lines and no last newline is as good as any", async () => {
  const { dir, seen } = await used();
  edit(logOf(dir), (text) => `\uFEFF${text.trim().replaceAll("\n", "\r\n\r\n")}`);
  const first = await running(dir);
  expect(await everything(first.client)).toEqual(seen);
  await first.call("message.send", { from: "ann", body: "4" });
  await first.stop();
  fs.rmSync(snapshotOf(dir));
  const second = await running(dir);
  expect([await bodies(second.client), second.warnings]).toEqual([["one", "two", "thrée", "4"], []]);
});

test("a log whose lines end in CR alone is reported, and not cut off as one torn line", async () => {
  const { dir } = await used();
  edit(logOf(dir), (text) => text.replaceAll("\n", "\r"));
  const edited = fs.readFileSync(logOf(dir), "utf8");
  expect((await running(dir)).warnings).toContainEqual(expect.stringContaining("events.jsonl:1: skipped"));
  expect(fs.readFileSync(logOf(dir), "utf8")).toBe(`${edited}\n`);
});

test("a failed append is taken back, and the daemon goes on", async () => {
  const { dir, call, client, warnings } = await team();
  const log = fs.readFileSync(logOf(dir));
  for (const name of ["writeSync", "fdatasyncSync"] as const) {
    failOnce(name);
    await expect(call("message.send", { from: "ann", body: "x" })).rejects.toMatchObject({ code: "NOT_STORED" });
    expect(fs.readFileSync(logOf(dir))).toEqual(log);
  }
  expect([await bodies(client), warnings]).toEqual([[], Array(2).fill(expect.stringContaining("EIO"))]);
});

test("an append that cannot be taken back says so, and is removed before the next", async () => {
  const { dir, call } = await team();
  const send = (body: string) => call("message.send", { from: "ann", body });
  failOnce("fdatasyncSync");
  failOnce("ftruncateSync");
  await expect(send("a long and doubtful message")).rejects.toMatchObject({ code: "MAYBE_STORED" });
  failOnce("ftruncateSync");
  await expect(send("x")).rejects.toMatchObject({ code: "NOT_STORED" });
  await send("y");
  expect(fs.readFileSync(logOf(dir), "utf8")).toMatch(/"cat"}\n[^\n]*"body":"y"}\n$/);
});

test("a failed snapshot fails no send", async () => {
  const { call, warnings } = await team({ snapshotBytes: 1 });
  failOnce("renameSync");
  expect(await call("message.send", { from: "ann", body: "x".repeat(999) })).toMatchObject({ message_id: 1 });
  expect(warnings).toEqual([expect.stringContaining("snapshot.jsonl was not written")]);
});

test("the bytes of all snapshots together stay in proportion to the log", async () => {
  const { dir, call } = await team({ snapshotBytes: 1 });
  const sizes = new Set<number>();
  for (let n = 0; n < 300; n++) {
    await call("message.send", { from: "ann", body: "x".repeat(200) });
    sizes.add(fs.statSync(snapshotOf(dir)).size);
  }
  expect(sizes.size).toBeGreaterThan(10);
  expect([...sizes].reduce((sum, size) => sum + size)).toBeLessThan(6 * fs.statSync(logOf(dir)).size);
});

test("of several daemons that start at once, one runs", async () => {
  const dir = folder();
  const results = await Promise.allSettled([1, 2, 3].map(() => running(dir)));
  const refused = results.flatMap((result) => (result.status === "rejected" ? result.reason.code : []));
  expect(refused).toEqual(["ALREADY_RUNNING", "ALREADY_RUNNING"]);
  expect(fs.readdirSync(dir).sort()).toEqual(["daemon.sock", "events.jsonl", expect.stringMatching(/^lock-/)]);
});

test("a start that fails releases the folder", async () => {
  const dir = folder();
  fs.mkdirSync(logOf(dir));
  await expect(startDaemon(dir)).rejects.toMatchObject({ code: "EISDIR" });
  expect(fs.readdirSync(dir)).toEqual(["events.jsonl"]);
});

test("a path that is too long for a socket is refused", async () => {
  const dir = folder();
  await expect(startDaemon(path.join(dir, "x".repeat(100)))).rejects.toMatchObject({ code: "PATH_TOO_LONG" });
  expect(fs.readdirSync(dir)).toEqual([]);
});

test.each([
  [["events.jsonl", "snapshot.jsonl"], 0],
  [["events.jsonl"], 9],
])("a folder in format 1 opens from %j", async (files, replayed_lines) => {
  const dir = folder();
  for (const file of files) fs.copyFileSync(path.join(__dirname, "fixtures/format-1", file), path.join(dir, file));
  const { call, warnings } = await running(dir);
  expect(await call("health")).toMatchObject({ agents: 2, active_sessions: 0, groups: 1, replayed_lines });
  expect((await call("message.list", { inbox: "bob" })).messages).toMatchObject([
    { message_id: 3, to: "bob", reply_to: 1, body: "Café ☕", read: false },
    { message_id: 2, group: "qa", read: true },
    { message_id: 1, from: "ann", to: null, group: null, read: false },
  ]);
  expect(warnings).toEqual([]);
});
