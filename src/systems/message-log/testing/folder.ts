import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { Client, socketPath, startDaemon, type DaemonOptions } from "..";

const cleanups: (() => unknown)[] = [];
afterEach(async () => {
  jest.restoreAllMocks();
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** A real, empty folder, with a space in its name. */
export function folder() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "message log-"));
  cleanups.push(() => fs.rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export const logOf = (dir: string) => path.join(dir, "events.jsonl");
export const snapshotOf = (dir: string) => path.join(dir, "snapshot.jsonl");

export async function connected(dir: string) {
  const client = await Client.connect(dir);
  cleanups.push(() => client.close());
  return client;
}

/** A daemon in this process, and a client of it. */
export async function running(dir = folder(), options: DaemonOptions = {}) {
  const warnings: string[] = [];
  const { stop } = await startDaemon(dir, { warn: (message) => warnings.push(message), ...options });
  cleanups.push(stop);
  const client = await connected(dir);
  return { dir, stop, warnings, client, call: client.call.bind(client) as Client["call"] };
}

/** The same, with the planner ann and the testers bob and cat, each in a session. */
export async function team(options: DaemonOptions = {}) {
  const system = await running(folder(), options);
  for (const [agent_id, role] of Object.entries({ ann: "planner", bob: "tester", cat: "tester" })) {
    await system.call("agent.register", { agent_id, role });
    await system.call("session.start", { agent_id });
  }
  return system;
}

/** All that clients can see, times and read marks included. */
export async function everything(client: Client) {
  const { agents } = await client.call("agent.list");
  const inboxes = [undefined, ...agents.map(({ agent_id }) => agent_id)];
  return {
    agents,
    ...(await client.call("session.list")),
    ...(await client.call("group.list")),
    pages: await Promise.all(inboxes.map((inbox) => client.call("message.list", { inbox, page_size: 100 }))),
  };
}

export async function bodies(client: Client, inbox?: string) {
  const { messages } = await client.call("message.list", { inbox, page_size: 100 });
  return messages.map(({ body }) => body).reverse();
}

/** Sends raw bytes, stops sending, and returns every reply. */
export async function exchange(dir: string, bytes: string | Buffer): Promise<any[]> {
  const socket = net.connect(socketPath(dir)).end(bytes);
  const text = Buffer.concat(await socket.toArray()).toString();
  return text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
}
