// One daemon to a folder. "If the socket is dead, remove it and bind" would let two in: the slower removes the socket
// that the faster has just bound. So each contender listens on a socket of its own, and only then looks for others. Of
// any two, the later sees the earlier. The kernel says who is alive, so no pid or timeout is trusted.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { lstatSync, readdirSync, unlinkSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, MessageLogError } from "./errors";
import { socketPath } from "./protocol";

const CLAIM = /^lock-[0-9a-f]{8}$/;
/** Two that start together may both give way, and then try again at different times. */
const MAX_ATTEMPTS = 4;
const MAX_BACKOFF_MS = 100;

/** Resolves with the function that releases the folder, or rejects with ALREADY_RUNNING. */
export async function lockFolder(dir: string): Promise<() => Promise<void>> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    if (attempt > 1) await sleep(Math.random() * MAX_BACKOFF_MS);
    const path = socketPath(dir, `lock-${randomBytes(4).toString("hex")}`);
    const claim = createServer((probe) => probe.destroy());
    await listen(claim, path);
    let won = false;
    try {
      won = await isAlone(dir, path);
    } finally {
      if (!won) await close(claim);
    }
    if (won) return () => close(claim);
  }
  throw new MessageLogError("ALREADY_RUNNING", `Another daemon is using ${dir}. Stop it, or use another folder.`);
}

export async function listen(server: Server, path: string): Promise<void> {
  await once(server.listen(path), "listening");
  // From here on an error is that of one `accept`, and costs that one client its connection.
  server.on("error", () => {});
}

/** Closing a server also removes its socket file. */
export function close(server: Server): Promise<void> {
  return new Promise((resolve) => server.close(() => resolve()));
}

export function removeIfThere(path: string): void {
  try {
    unlinkSync(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
  }
}

async function isAlone(dir: string, own: string): Promise<boolean> {
  for (const name of readdirSync(dir).filter((name) => CLAIM.test(name))) {
    const path = socketPath(dir, name);
    if (path === own) continue;
    if (await isListening(path)) return false;
    removeIfThere(path);
  }
  // Between its `bind` and its `listen` this claim looked dead, and another contender may have removed it.
  return lstatSync(own, { throwIfNoEntry: false }) !== undefined;
}

function isListening(path: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const probe = connect(path, () => {
      probe.destroy();
      resolve(true);
    });
    probe.on("error", (error) => {
      const code = codeOf(error);
      if (code === "ECONNREFUSED" || code === "ENOENT") resolve(false);
      else if (code === "EAGAIN" || code === "ECONNRESET") resolve(true);
      else reject(error);
    });
  });
}
