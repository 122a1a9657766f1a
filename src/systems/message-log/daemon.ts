import { createServer, type Socket } from "node:net";
import { makeDirectoryDurably } from "../atomic-write";
import { serve } from "./connection";
import { close, listen, lockFolder, removeIfThere } from "./folder-lock";
import { socketPath } from "./protocol";
import { Store, type StoreOptions } from "./store";

export interface Daemon {
  /** The path that it listens on. */
  readonly socket: string;
  /** Drops every connection, saves a snapshot and releases the folder. */
  stop(): Promise<void>;
}

/** Creates or recovers the folder, and resolves when clients can connect. */
export async function startDaemon(dir: string, options: StoreOptions = {}): Promise<Daemon> {
  const path = socketPath(dir);
  makeDirectoryDurably(dir);
  const release = await lockFolder(dir);
  const clients = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true });
  let store: Store | undefined;

  async function stop(): Promise<void> {
    try {
      const closed = close(server);
      for (const client of clients) client.destroy();
      await closed;
      store?.close();
    } finally {
      await release();
    }
  }

  try {
    const opened = (store = new Store(dir, options));
    server.on("connection", (client) => {
      clients.add(client.on("close", () => clients.delete(client)));
      serve(client, opened);
    });
    // The folder is ours, so a socket file in it is that of a dead daemon.
    removeIfThere(path);
    await listen(server, path);
  } catch (error) {
    await stop();
    throw error;
  }
  let stopping: Promise<void> | undefined;
  return { socket: path, stop: () => (stopping ??= stop()) };
}
