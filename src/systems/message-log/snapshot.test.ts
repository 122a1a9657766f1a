// A snapshot changes no answer, so only `health`, the warnings and the files show whether it is written and used.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { running } from "./testing/folder";
import { failOnce, folderWith, linesOf, LOG, SNAPSHOT, TEAM } from "./testing/prepared";

const LEFTOVER = `${SNAPSHOT}.7-0123456789ab.tmp`;
const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");

async function startAndStop(dir: string) {
  const { call, stop, warnings } = await running(dir);
  const { replayed_lines } = await call("health");
  await stop();
  return { replayed: replayed_lines, warnings };
}

test("it names the bytes of the log that it covers, and only the lines after those are replayed", async () => {
  const foreign = "notes.txt.7-0123456789ab.tmp";
  const { dir, at, read, write, list } = folderWith({ [LOG]: TEAM, [LEFTOVER]: "", [foreign]: "" });
  expect(await startAndStop(dir)).toEqual({ replayed: 5, warnings: [] });
  expect(list()).toEqual([LOG, foreign, SNAPSHOT]);
  const [header = "", data = ""] = read(SNAPSHOT).split(/(?<=\n)/);
  expect(JSON.parse(header)).toEqual({
    format: 1,
    log_bytes: TEAM.length,
    log_sha256: sha256(TEAM),
    data_sha256: sha256(data),
  });

  // One that is up to date is not written again.
  const { ino } = fs.statSync(at(SNAPSHOT));
  expect(await startAndStop(dir)).toEqual({ replayed: 0, warnings: [] });
  expect(fs.statSync(at(SNAPSHOT)).ino).toBe(ino);

  write(LOG, TEAM + linesOf({ type: "session.ended", session_id: 1 }));
  expect(await startAndStop(dir)).toEqual({ replayed: 1, warnings: [] });
});

test.each([{ log_bytes: "all" }, { log_sha256: null }])("one with %j is damaged, and rebuilt", async (change) => {
  const { dir, read, write } = folderWith();
  await startAndStop(dir);
  const good = read(SNAPSHOT);
  write(
    SNAPSHOT,
    good.replace(/.*/, (header) => JSON.stringify({ ...JSON.parse(header), ...change })),
  );
  expect(await startAndStop(dir)).toEqual({ replayed: 5, warnings: [expect.stringContaining("damaged")] });
  expect(read(SNAPSHOT)).toBe(good);
});

test("one of another log is set aside, and the warning says where", async () => {
  const { dir, at, read, write } = folderWith();
  await startAndStop(dir);
  const [old, name] = [read(SNAPSHOT), `${SNAPSHOT}.${TEAM.length}.set-aside`];
  write(LOG, TEAM.replace("Hello", "Howdy"));
  expect(await startAndStop(dir)).toEqual({ replayed: 5, warnings: [expect.stringContaining(at(name))] });
  expect(read(name)).toBe(old);
});

test("an error in setting it aside, writing it, reading it or tidying up is only a warning", async () => {
  const { dir, write } = folderWith();
  const error = expect.stringContaining("EIO");
  await startAndStop(dir);
  write(LOG, TEAM.replace("Hello", "Howdy"));
  failOnce("renameSync");
  const { stop, warnings } = await running(dir);
  failOnce("renameSync");
  await stop();
  expect(warnings).toEqual([expect.stringContaining("set-aside"), error, error]);

  write(LEFTOVER, "");
  failOnce("unlinkSync");
  failOnce("readFileSync");
  expect(await startAndStop(dir)).toEqual({ replayed: 5, warnings: [error, error] });
});

test("one is due when the log has grown by a quarter, or by snapshotBytes if that is more", async () => {
  const { call } = await running(folderWith().dir, { snapshotBytes: 1000 });
  const emptyLine = linesOf({ type: "message.sent", message_id: 1, from: "ann", body: "" });
  let size = TEAM.length;
  for (const [log_bytes, snapshot_bytes] of [
    [999, 0],
    [1200, 1200],
    [2200, 2200],
    [8000, 8000],
    [9999, 8000],
    [10_200, 10_200],
  ] as const) {
    await call("message.send", { from: "ann", body: "x".repeat(log_bytes - size - emptyLine.length) });
    expect(await call("health")).toMatchObject({ log_bytes, snapshot_bytes });
    size = log_bytes;
  }
});
