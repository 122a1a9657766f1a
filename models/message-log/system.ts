// The real daemon, in a child process, and the connections to it.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import type { ModelSpec } from "powercut";
import { Client } from "../../src/systems/message-log/client";
import type { Method, Params } from "../../src/systems/message-log/protocol";
import type { Team } from "./expected";

export type Define = Parameters<ModelSpec<Team, System, object>["commands"]>[0];
export type Commands = ReturnType<ModelSpec<Team, System, object>["commands"]>;

const MAIN = join(__dirname, "../../src/systems/message-log/main.ts");
/** A snapshot after every few events, so that faults land in them too. */
const SNAPSHOT_BYTES = 700;

export const folderIn = (dir: string): string => join(dir, "messages");

/** Resolves when the daemon listens. If it ends first, rejects with what it said. */
export function spawnDaemon(dir: string): Promise<ChildProcess> {
  const args = [MAIN, "daemon", "--dir", dir, "--snapshot-bytes", String(SNAPSHOT_BYTES)];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "pipe"] });
  let said = "";
  child.stderr.on("data", (chunk) => (said += chunk));
  return new Promise((resolve, reject) => {
    child.stdout.once("data", () => resolve(child));
    child.on("error", reject);
    child.on("close", (code, signal) => reject(new Error(`the daemon ended (${signal ?? code}): ${said}`)));
  });
}

export async function endDaemon(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await once(child, "exit");
  }
  if (child.exitCode !== 0) throw new Error(`the daemon did not stop cleanly (${child.signalCode ?? child.exitCode})`);
}

export class System {
  private daemon: ChildProcess | undefined;
  private readonly idle: Client[] = [];

  constructor(readonly dir: string) {}

  /** Throws if the daemon of a killed parent still holds the folder. The engine then ends that one, and tries again. */
  async start(): Promise<this> {
    this.daemon = await spawnDaemon(this.dir);
    return this;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    for (const client of this.idle.splice(0)) client.close();
    if (this.daemon) await endDaemon(this.daemon, signal);
  }

  /** Commands that overlap get a connection each. */
  async using<Value>(action: (client: Client) => Promise<Value>): Promise<Value> {
    const client = this.idle.pop() ?? (await Client.connect(this.dir));
    try {
      return await action(client);
    } finally {
      this.idle.push(client);
    }
  }

  call<Name extends Method>(method: Name, params?: Params<Name>): Promise<object> {
    return this.using((client) => client.call(method, params)).then(timeless);
  }
}

/** Everything, asked for in overlapping calls on one connection. */
export function view(system: System): Promise<object> {
  return system.using(async (client) => {
    const [{ pid, log_bytes, snapshot_bytes, replayed_lines, ...health }, { agents }, sessions, groups, messages] =
      await Promise.all([
        client.call("health"),
        client.call("agent.list"),
        client.call("session.list"),
        client.call("group.list"),
        client.call("message.list", { page_size: 100 }),
      ]);
    const inboxes = await Promise.all(
      agents.map(({ agent_id }) => client.call("message.list", { inbox: agent_id, page_size: 100 })),
    );
    const counts = { ...health, skipped_lines: health.skipped_lines.length };
    return timeless({ health: counts, agents, ...sessions, ...groups, messages, inboxes });
  });
}

/** Drops each valid time, which the model cannot predict. A garbled one stays, and so fails the comparison. */
function timeless(result: object): object {
  const strip = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(strip);
    if (typeof value !== "object" || value === null) return value;
    const kept: Record<string, unknown> = {};
    for (const [key, field] of Object.entries(value)) {
      if (key === "ended_at") kept.active = field === null;
      else if (!key.endsWith("_at") || Number.isNaN(Date.parse(field))) kept[key] = strip(field);
    }
    return kept;
  };
  return strip(result) as object;
}
