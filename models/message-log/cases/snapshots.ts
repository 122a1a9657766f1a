// A snapshot changes no answer, so only `health`, the warnings and the files show whether it is written and used.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { failing, linesOf, LOG, SNAPSHOT, TEAM, type Case, type Folder } from "./folder";

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Starts and stops a daemon. */
async function visit(folder: Folder): Promise<{ replayed: number; warnings: string[] }> {
  const { call, stop } = await folder.start();
  const { replayed_lines } = await call("health");
  await stop();
  return { replayed: replayed_lines, warnings: folder.warned() };
}

async function usedOrRebuilt(folder: Folder): Promise<void> {
  const othersFile = "notes.txt.7-0123456789ab.tmp";
  for (const name of [othersFile, `${SNAPSHOT}.7-0123456789ab.tmp`]) folder.write(name, "");
  folder.write(LOG, TEAM);
  assert.deepEqual(await visit(folder), { replayed: 5, warnings: [] });
  assert.deepEqual(folder.names(), [LOG, othersFile, SNAPSHOT]);

  const [first = "", data = ""] = folder.read(SNAPSHOT).split(/(?<=\n)/);
  const header = { format: 1, log_bytes: TEAM.length, log_sha256: sha256(TEAM), data_sha256: sha256(data) };
  assert.deepEqual(JSON.parse(first), header);

  const withHeader = (change: object): string => `${JSON.stringify({ ...header, ...change })}\n${data}`;
  const spoilt: [text: string, reason: string][] = [
    ["", "it has no header"],
    [withHeader({ format: 2 }), "it is not in format 1"],
    [withHeader({ log_bytes: "all" }), "it is damaged"],
    [withHeader({ log_sha256: null }), "it is damaged"],
    [first + data.replace("ann", "eve"), "it is damaged"],
  ];
  for (const [text, reason] of spoilt) {
    folder.write(SNAPSHOT, text);
    await (await folder.start()).stop();
    assert.deepEqual(folder.warned(), [`${SNAPSHOT} is rebuilt from the log: ${reason}`]);
    assert.equal(folder.read(SNAPSHOT), first + data);
  }

  // One that is up to date is not written again.
  const { ino } = fs.statSync(folder.path(SNAPSHOT));
  assert.deepEqual(await visit(folder), { replayed: 0, warnings: [] });
  assert.equal(fs.statSync(folder.path(SNAPSHOT)).ino, ino);

  folder.write(LOG, TEAM + linesOf({ type: "session.ended", session_id: 1 }));
  assert.deepEqual(await visit(folder), { replayed: 1, warnings: [] });
}

async function setAside(folder: Folder): Promise<void> {
  await (await folder.startTeam()).stop();
  const old = folder.read(SNAPSHOT);
  const name = `${SNAPSHOT}.${TEAM.length}.set-aside`;
  const report = `${SNAPSHOT} does not match the log, and is rebuilt from it. The old one goes to ${folder.path(name)}`;

  folder.write(LOG, TEAM.replace("Hello", "Howdy"));
  assert.deepEqual(await visit(folder), { replayed: 5, warnings: [report] });
  assert.equal(folder.read(name), old);

  // None of this is worth refusing to serve.
  folder.replaceOnce(fs, "renameSync", failing);
  const { stop } = await folder.startTeam();
  folder.replaceOnce(fs, "renameSync", failing);
  await stop();
  assert.deepEqual(folder.warned(), [
    report,
    `${SNAPSHOT} was not set aside: EIO`,
    `${SNAPSHOT} was not written, which only slows the next start: EIO`,
  ]);
  folder.write(`${SNAPSHOT}.7-0123456789ab.tmp`, "");
  folder.replaceOnce(fs, "unlinkSync", failing);
  folder.replaceOnce(fs, "readFileSync", failing);
  await folder.start();
  assert.deepEqual(folder.warned(), [
    "Temporary files were not removed: EIO",
    `${SNAPSHOT} is rebuilt from the log: EIO`,
  ]);
}

/** One is due when the log has grown by a quarter, or by `snapshotBytes` if that is more. */
async function spacing(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam({ snapshotBytes: 1000 });
  const emptyLine = linesOf({ type: "message.sent", message_id: 1, from: "ann", body: "" });
  let size = TEAM.length;
  const steps: [logBytes: number, covered: number][] = [
    [999, 0],
    [1200, 1200],
    [2200, 2200],
    [8000, 8000],
    [9999, 8000],
    [10_200, 10_200],
  ];
  for (const [logBytes, covered] of steps) {
    await call("message.send", { from: "ann", body: "x".repeat(logBytes - size - emptyLine.length) });
    const { log_bytes, snapshot_bytes } = await call("health");
    assert.deepEqual([log_bytes, snapshot_bytes], [logBytes, covered]);
    size = logBytes;
  }
}

export const CASES: Case[] = [usedOrRebuilt, setAside, spacing];
