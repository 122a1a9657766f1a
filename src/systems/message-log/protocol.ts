// What a daemon and its clients agree on.
import { resolve } from "node:path";
import { MessageLogError } from "./errors";

export const MAX_REQUEST_BYTES = 1024 * 1024;
export const DEFAULT_PAGE_SIZE = 10;
export const MAX_PAGE_SIZE = 100;
const MAX_SOCKET_PATH_BYTES = process.platform === "linux" ? 107 : 103;

export interface Agent {
  agent_id: string;
  role: string;
  registered_at: string;
}

export interface Session {
  session_id: number;
  agent_id: string;
  started_at: string;
  /** Null while it is active. */
  ended_at: string | null;
}

export interface Group {
  name: string;
  agents: string[];
  roles: string[];
  created_at: string;
}

/** With neither `to` nor `group`, it is a broadcast. */
export interface Message {
  message_id: number;
  from: string;
  to: string | null;
  group: string | null;
  reply_to: number | null;
  body: string;
  sent_at: string;
}

export interface MessagePage {
  /** Newest first. In an inbox, each says whether its owner has read it. */
  messages: (Message & { read?: boolean })[];
  /** On all pages together. */
  total: number;
  /** Only for an inbox. */
  unread?: number;
  page: number;
  page_size: number;
  total_pages: number;
}

export interface SkippedLine {
  line: number;
  reason: string;
}

export interface Health {
  status: "ok";
  pid: number;
  agents: number;
  active_sessions: number;
  groups: number;
  messages: number;
  log_bytes: number;
  /** How much of the log the snapshot covers. */
  snapshot_bytes: number;
  /** The lines that this daemon read at its start, because no snapshot covered them. */
  replayed_lines: number;
  skipped_lines: SkippedLine[];
}

type None = Record<string, never>;

/** Each method's params and result. */
export interface Methods {
  health: [None, Health];
  "agent.register": [{ agent_id: string; role: string }, Agent];
  "agent.list": [{ role?: string }, { agents: Agent[] }];
  "session.start": [{ agent_id: string }, Session];
  "session.end": [{ session_id: number }, Session];
  "session.list": [{ agent_id?: string; active?: boolean }, { sessions: Session[] }];
  "group.create": [{ name: string; agents?: string[]; roles?: string[] }, Group];
  "group.list": [None, { groups: Group[] }];
  "group.info": [{ name: string }, Group & { members: string[] }];
  "message.send": [{ from: string; body: string; to?: string; group?: string; reply_to?: number }, Message];
  "message.list": [{ inbox?: string; unread?: boolean; page?: number; page_size?: number }, MessagePage];
  "message.markRead": [{ agent_id: string; message_ids: number[] }, { marked: number }];
}

export type Method = keyof Methods;
export type Params<Name extends Method> = Methods[Name][0];
export type Result<Name extends Method> = Methods[Name][1];

/** Refuses a path that is too long, which Node would cut short and so bind in another folder. */
export function socketPath(dir: string, name = "daemon.sock"): string {
  const path = resolve(dir, name);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return path;
  throw new MessageLogError(
    "PATH_TOO_LONG",
    `${path} is longer than the ${MAX_SOCKET_PATH_BYTES} bytes that a socket's path may have. ` +
      "Use a folder with a shorter path, or a symbolic link to this one.",
  );
}
