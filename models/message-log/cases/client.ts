// The client, against daemons that are absent, silent or senseless.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import type { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import { Client } from "../../../src/systems/message-log";
import { refused, type Case, type Folder } from "./folder";

const IN_DOUBT = "A change that was under way may have been stored or not: look before repeating it.";

async function noDaemon(folder: Folder): Promise<void> {
  const message = `No daemon is running in ${folder.dir}. Start one with the daemon command.`;
  await refused(Client.connect(folder.dir), "NOT_RUNNING", message);
  folder.write("daemon.sock", "");
  await refused(Client.connect(folder.dir), "NOT_RUNNING", message);
  await assert.rejects(Client.connect(folder.path("daemon.sock")), { code: "ENOTDIR" });
  rmSync(folder.path("daemon.sock"));
}

const replying = (line: string) => (socket: Socket) => socket.once("data", () => socket.write(`${line}\n`)).resume();

const MISCONDUCT: [serve: (socket: Socket) => unknown, code: string, cause: string][] = [
  [(socket) => socket.resume(), "TIMEOUT", "health got no reply within 5000 ms."],
  [
    (socket) => socket.once("data", () => socket.end()).resume(),
    "CONNECTION_LOST",
    "The daemon closed the connection.",
  ],
  // Closing with the request unread resets the connection.
  [(socket) => setTimeout(() => socket.destroy(), 1000), "CONNECTION_LOST", "The connection failed (read ECONNRESET)."],
  [replying('{"id":99,"result":{}}'), "CONNECTION_LOST", "The daemon's reply makes no sense (no call has the id 99)."],
  [replying('{"id":null,"error":{"message":"Eh?"}}'), "CONNECTION_LOST", "The daemon's reply makes no sense (Eh?)."],
];

async function badDaemon(folder: Folder): Promise<void> {
  let current: (socket: Socket) => unknown;
  await folder.impersonate("daemon.sock", (socket) => current(socket), { pauseOnConnect: true });
  for (const [serve, code, cause] of MISCONDUCT) {
    current = serve;
    const client = await Client.connect(folder.dir, { timeoutMs: 5000 });
    await refused(client.call("health"), code, `${cause} ${IN_DOUBT}`);
    // It is of no more use, and says so at once, with the first cause.
    client.close();
    await refused(Promise.race([client.call("group.list"), setImmediate()]), code, `${cause} ${IN_DOUBT}`);
  }
}

async function closedMeanwhile(folder: Folder): Promise<void> {
  await folder.impersonate("daemon.sock", (socket) => socket.resume());
  const client = await Client.connect(folder.dir);
  const waiting = client.call("health");
  client.close();
  await refused(waiting, "CONNECTION_LOST", `The client was closed. ${IN_DOUBT}`);
}

export const CASES: Case[] = [noDaemon, badDaemon, closedMeanwhile];
