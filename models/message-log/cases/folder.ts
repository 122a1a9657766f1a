// A case's folder, with daemons that run in the spec's own process and stand-ins that end with the case.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type ServerOpts, type Socket } from "node:net";
import { join } from "node:path";
import { Client, startDaemon, type DaemonOptions } from "../../../src/systems/message-log";

export type Case = (folder: Folder) => Promise<void>;

export interface Running {
  call: Client["call"];
  stop(): Promise<void>;
}

export const LOG = "events.jsonl";
export const SNAPSHOT = "snapshot.jsonl";
export const AT = "2025-01-01T00:00:00.000Z";

export const linesOf = (...events: object[]): string =>
  events.map((event) => `${JSON.stringify({ at: AT, ...event })}\n`).join("");

/** Five lines. Ann is at work and has greeted everyone; Bob, who is in `qa` by his role, is away. */
export const TEAM = linesOf(
  { type: "agent.registered", agent_id: "ann", role: "planner" },
  { type: "agent.registered", agent_id: "bob", role: "tester" },
  { type: "session.started", session_id: 1, agent_id: "ann" },
  { type: "group.created", name: "qa", agents: [], roles: ["tester"] },
  { type: "message.sent", message_id: 1, from: "ann", body: "Hello" },
);

export const systemError = (code: string): Error => Object.assign(new Error(code), { code });

export function failing(): never {
  throw systemError("EIO");
}

export const refused = (attempt: Promise<unknown>, code: string, message: string): Promise<void> =>
  assert.rejects(attempt, { name: "MessageLogError", code, message });

export class Folder {
  private readonly warnings: string[] = [];
  private readonly daemons: Running[] = [];
  private readonly undo: (() => void)[] = [];

  constructor(readonly dir: string) {}

  path(name: string): string {
    return join(this.dir, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), "utf8");
  }

  write(name: string, data: string | Buffer): void {
    writeFileSync(this.path(name), data);
  }

  names(): string[] {
    return readdirSync(this.dir).sort();
  }

  /** What the daemons have reported since this was last asked. */
  warned(): string[] {
    return this.warnings.splice(0);
  }

  async start(options: DaemonOptions = {}): Promise<Running> {
    const daemon = await startDaemon(this.dir, { warn: (message) => this.warnings.push(message), ...options });
    let client: Promise<Client> | undefined;
    const running: Running = {
      call: async (method, params) => (await (client ??= Client.connect(this.dir))).call(method, params),
      stop: daemon.stop,
    };
    this.daemons.push(running);
    return running;
  }

  startTeam(options?: DaemonOptions): Promise<Running> {
    this.write(LOG, TEAM);
    return this.start(options);
  }

  /** Listens in place of a daemon. */
  async impersonate(name: string, serve: (socket: Socket) => void, options: ServerOpts = {}): Promise<void> {
    const server = createServer(options, (socket) => serve(socket.on("error", () => {})));
    this.undo.push(() => server.close());
    await once(server.listen(this.path(name)), "listening");
  }

  /** Until `restore`, or the end of the case. */
  replace<Target extends object>(object: Target, name: keyof Target, standIn: unknown): void {
    const own = object[name];
    this.undo.push(() => (object[name] = own));
    object[name] = standIn as typeof own;
  }

  /** For the next call only. */
  replaceOnce<Target extends object>(object: Target, name: keyof Target, standIn: (...args: never[]) => unknown): void {
    const own = object[name];
    this.replace(object, name, (...args: never[]) => {
      object[name] = own;
      return standIn(...args);
    });
  }

  restore(): void {
    for (const undo of this.undo.splice(0).reverse()) undo();
  }

  async stopDaemons(): Promise<void> {
    for (const daemon of this.daemons) await daemon.stop();
  }
}
