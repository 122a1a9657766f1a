// A folder whose log is written by hand, and a disk that fails on request.
import fs from "node:fs";
import path from "node:path";
import { folder } from "./folder";

export const LOG = "events.jsonl";
export const SNAPSHOT = "snapshot.jsonl";
export const AT = "2025-01-01T00:00:00.000Z";

export const linesOf = (...events: object[]) =>
  events.map((event) => `${JSON.stringify({ at: AT, ...event })}\n`).join("");

/** Five lines. Ann is at work and has greeted everyone; Bob, who is in `qa` by his role, is away. */
export const TEAM = linesOf(
  { type: "agent.registered", agent_id: "ann", role: "planner" },
  { type: "agent.registered", agent_id: "bob", role: "tester" },
  { type: "session.started", session_id: 1, agent_id: "ann" },
  { type: "group.created", name: "qa", agents: [], roles: ["tester"] },
  { type: "message.sent", message_id: 1, from: "ann", body: "Hello" },
);

export function folderWith(files: Record<string, string | Buffer> = { [LOG]: TEAM }) {
  const dir = folder();
  const at = (name: string) => path.join(dir, name);
  const write = (name: string, data: string | Buffer) => fs.writeFileSync(at(name), data);
  for (const [name, data] of Object.entries(files)) write(name, data);
  return {
    dir,
    at,
    write,
    read: (name: string) => fs.readFileSync(at(name), "utf8"),
    list: () => fs.readdirSync(dir).sort(),
  };
}

export const systemError = (code: string) => Object.assign(new Error(code), { code });

export function failing(): never {
  throw systemError("EIO");
}

export const failOnce = (name: `${string}Sync` & keyof typeof fs) =>
  jest.spyOn(fs, name).mockImplementationOnce(failing);
