// The engine excuses any error after one that it injected. Here the case makes the disk fail, and so can demand the right one.
import assert from "node:assert/strict";
import fs from "node:fs";
import { failing, linesOf, LOG, refused, SNAPSHOT, TEAM, type Case, type Folder } from "./folder";

const NOT_STORED = "The log could not be written (EIO). Nothing was changed: mend the disk and try again.";
const MAYBE_STORED =
  "The log could be neither written nor repaired (EIO). Mend the disk. " +
  "The change may appear if the daemon restarts before it stores another.";

const EVE = { agent_id: "eve", role: "a-role-that-makes-a-long-line" };

async function takenBack(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  const { fdatasyncSync } = fs;
  let syncedBytes: number | undefined;
  folder.replace(fs, "fdatasyncSync", (descriptor: number) => {
    syncedBytes = fs.fstatSync(descriptor).size;
    fdatasyncSync(descriptor);
  });
  for (const name of ["writeSync", "fdatasyncSync"] as const) {
    folder.replaceOnce(fs, name, failing);
    await refused(call("agent.register", EVE), "NOT_STORED", NOT_STORED);
    assert.deepEqual([folder.read(LOG), syncedBytes], [TEAM, TEAM.length]);
    assert.deepEqual(folder.warned(), [`agent.register: ${NOT_STORED}`]);
  }
}

async function leftInDoubt(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  folder.replaceOnce(fs, "fdatasyncSync", failing);
  folder.replace(fs, "ftruncateSync", failing);
  await refused(call("agent.register", EVE), "MAYBE_STORED", MAYBE_STORED);
  await refused(call("agent.register", EVE), "NOT_STORED", NOT_STORED);
  folder.restore();

  // The next event is shorter than the one in doubt, so it cannot simply cover it.
  const { ended_at } = await call("session.end", { session_id: 1 });
  assert.equal(folder.read(LOG), TEAM + linesOf({ at: ended_at, type: "session.ended", session_id: 1 }));
  // One repair is enough.
  folder.replace(fs, "ftruncateSync", failing);
  await call("agent.register", EVE);
  folder.restore();

  folder.replace(fs, "fdatasyncSync", failing);
  await refused(call("agent.register", EVE), "MAYBE_STORED", MAYBE_STORED);
}

async function shortWrite(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  folder.replaceOnce(fs, "writeSync", (descriptor: number, bytes: Buffer, offset: number, _all: number, at: number) =>
    fs.writeSync(descriptor, bytes, offset, 7, at),
  );
  const { registered_at } = await call("agent.register", EVE);
  assert.equal(folder.read(LOG), TEAM + linesOf({ at: registered_at, type: "agent.registered", ...EVE }));
}

/** An error that the daemon does not expect costs one call. */
async function internalError(folder: Folder): Promise<void> {
  const said: string[] = [];
  const warn = (message: string): void => {
    if (said.push(message) === 1) throw new Error("the logger broke");
  };
  const { call } = await folder.start({ warn, snapshotBytes: 1 });
  folder.replaceOnce(fs, "renameSync", failing);
  await refused(call("agent.register", EVE), "INTERNAL_ERROR", "the logger broke");
  assert.deepEqual(said.slice(1), ["agent.register: the logger broke"]);
  assert.equal((await call("health")).agents, 1);
}

/** It says why, and by then holds neither the folder nor a descriptor. */
async function failedStart(folder: Folder): Promise<void> {
  folder.write(LOG, TEAM);
  const { openSync, closeSync } = fs;
  const open = new Set<number>();
  folder.replace(fs, "openSync", (...args: Parameters<typeof openSync>) => {
    const descriptor = openSync(...args);
    open.add(descriptor);
    return descriptor;
  });
  folder.replace(fs, "closeSync", (descriptor: number) => {
    open.delete(descriptor);
    closeSync(descriptor);
  });

  folder.replaceOnce(fs, "ftruncateSync", failing);
  await assert.rejects(folder.start(), { code: "EIO" });
  assert.deepEqual([folder.names(), [...open]], [[LOG], []]);

  folder.replaceOnce(fs, "unlinkSync", failing);
  await assert.rejects(folder.start(), { code: "EIO" });
  assert.deepEqual([folder.names(), [...open]], [[LOG, SNAPSHOT], []]);

  folder.replaceOnce(fs, "unlinkSync", () => folder.write("daemon.sock", ""));
  await assert.rejects(folder.start(), { code: "EADDRINUSE" });
  assert.deepEqual([...open], []);
}

export const CASES: Case[] = [takenBack, leftInDoubt, shortWrite, internalError, failedStart];
