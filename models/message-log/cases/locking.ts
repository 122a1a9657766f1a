// One daemon uses a folder at a time. A claim counts as dead only when the kernel says so.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { socketPath } from "../../../src/systems/message-log";
import { LOG, refused, systemError, type Case, type Folder } from "./folder";

const CLAIM = "lock-0123abcd";

const claimsIn = (folder: Folder): string[] => folder.names().filter((name) => name.startsWith("lock-"));

const givesWay = (folder: Folder): Promise<void> =>
  refused(folder.start(), "ALREADY_RUNNING", `Another daemon is using ${folder.dir}. Stop it, or use another folder.`);

/** Four attempts, with a random pause of up to 100 ms before each but the first. */
async function secondDaemon(folder: Folder): Promise<void> {
  await folder.start();
  const claims = claimsIn(folder);
  let pauses = 0;
  folder.replace(Math, "random", () => (pauses++, 0.5));
  const began = performance.now();
  await givesWay(folder);
  assert.equal(pauses, 3);
  assert.ok(performance.now() - began > 140, "it did not pause between its attempts");
  assert.deepEqual(claimsIn(folder), claims);
  // The holder hangs up, so nobody can keep it from stopping.
  await once(net.connect(folder.path(claims[0]!)).resume(), "close");
}

async function deadClaim(folder: Folder): Promise<void> {
  const [before, after] = [`${CLAIM}.txt`, `my-${CLAIM}`];
  for (const name of [CLAIM, before, after, "daemon.sock"]) folder.write(name, "");
  await (await folder.start()).stop();
  assert.deepEqual(folder.names(), [LOG, before, after]);
}

async function failedProbes(folder: Folder): Promise<void> {
  let code: string;
  folder.write(CLAIM, "");
  folder.replace(net, "connect", () => new net.Socket().destroy(systemError(code)));
  for (code of ["EAGAIN", "ECONNRESET"]) await givesWay(folder);
  code = "EACCES";
  await assert.rejects(folder.start(), { code });
  assert.deepEqual(folder.names(), [CLAIM]);
  code = "ENOENT";
  await folder.start();
}

/** As another contender does that looks between this one's `bind` and its `listen`. */
async function claimRemoved(folder: Folder): Promise<void> {
  folder.replaceOnce(fs, "readdirSync", () => {
    for (const name of claimsIn(folder)) fs.unlinkSync(folder.path(name));
    return [];
  });
  await folder.start();
  assert.equal(claimsIn(folder).length, 1);
}

async function readOnlyFolder(folder: Folder): Promise<void> {
  fs.chmodSync(folder.dir, 0o555);
  await assert.rejects(folder.start(), { code: "EACCES" });
}

/** Linux has room for 107 bytes. */
async function longPath(folder: Folder): Promise<void> {
  const longest = folder.path("x".repeat(107 - folder.path("x/daemon.sock").length + 1));
  assert.equal(socketPath(longest), `${longest}/daemon.sock`);
  assert.throws(() => socketPath(`${longest}x`), {
    code: "PATH_TOO_LONG",
    message:
      `${longest}x/daemon.sock is longer than the 107 bytes that a socket's path may have. ` +
      "Use a folder with a shorter path, or a symbolic link to this one.",
  });
}

export const CASES: Case[] = [secondDaemon, deadClaim, failedProbes, claimRemoved, readOnlyFolder, longPath];
