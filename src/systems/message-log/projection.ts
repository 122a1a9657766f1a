// All that the log says, arranged for reading. It is a function of the log's lines and of nothing else.
import { messageOf } from "./errors";
import { checkEvent, type LogEvent } from "./events";
import { parseLine } from "./lines";
import { Mailboxes, type Reader } from "./mailboxes";
import type { Agent, Group, Message, Session, SkippedLine } from "./protocol";

/** The whole of a projection, as plain data. */
export interface ProjectionData {
  lines: number;
  skipped: SkippedLine[];
  agents: Agent[];
  sessions: Session[];
  groups: Group[];
  messages: Message[];
  read_marks: [agent: string, ids: number[]][];
}

export class Projection {
  /** How many lines of the log it has taken in. */
  lines = 0;
  skipped: SkippedLine[] = [];
  readonly agents = new Map<string, Agent>();
  readonly sessions = new Map<number, Session>();
  /** By agent. */
  readonly activeSessions = new Map<string, Session>();
  readonly groups = new Map<string, Group>();
  readonly mailboxes = new Mailboxes();
  private highestSessionId = 0;
  private highestMessageId = 0;

  static from(data: ProjectionData): Projection {
    const projection = new Projection();
    projection.lines = data.lines;
    projection.skipped = data.skipped;
    for (const agent of data.agents) projection.agents.set(agent.agent_id, agent);
    for (const session of data.sessions) projection.addSession(session);
    for (const group of data.groups) projection.groups.set(group.name, group);
    for (const message of data.messages) projection.addMessage(message);
    for (const [agent, ids] of data.read_marks) for (const id of ids) projection.mailboxes.markRead(agent, id);
    return projection;
  }

  toJSON(): ProjectionData {
    return {
      lines: this.lines,
      skipped: this.skipped,
      agents: [...this.agents.values()],
      sessions: [...this.sessions.values()],
      groups: [...this.groups.values()],
      messages: this.mailboxes.messages,
      read_marks: [...this.mailboxes.readMarks].map(([agent, ids]) => [agent, [...ids]]),
    };
  }

  // Any skipped line may have held an id, which someone may still use.
  get nextSessionId(): number {
    return Math.max(this.highestSessionId, this.sessions.size + this.skipped.length) + 1;
  }

  get nextMessageId(): number {
    return Math.max(this.highestMessageId, this.mailboxes.messages.length + this.skipped.length) + 1;
  }

  membersOf(group: Group): string[] {
    return [...this.agents.values()].filter((agent) => belongs(agent, group)).map(({ agent_id }) => agent_id);
  }

  readerOf(agent: Agent): Reader {
    const groups = [...this.groups.values()].filter((group) => belongs(agent, group));
    return { agent: agent.agent_id, groups: groups.map(({ name }) => name) };
  }

  /** Takes in a line as it was found in the log. A bad one is skipped, and listed. */
  replay(line: Buffer): void {
    try {
      const value = parseLine(line);
      if (value === undefined) this.lines++;
      else this.apply(checkEvent(value));
    } catch (error) {
      this.skipped.push({ line: ++this.lines, reason: messageOf(error) });
    }
  }

  /** An event may name what a skipped line would have made. It still counts, so one bad line costs no other. */
  apply(event: LogEvent): void {
    const { at } = event;
    switch (event.type) {
      case "agent.registered": {
        const { agent_id, role } = event;
        this.agents.set(agent_id, { agent_id, role, registered_at: this.agents.get(agent_id)?.registered_at ?? at });
        break;
      }
      case "session.started": {
        const { session_id, agent_id } = event;
        if (this.sessions.has(session_id)) throw new Error(`session ${session_id} was started before`);
        this.endSession(this.activeSessions.get(agent_id), at);
        this.addSession({ session_id, agent_id, started_at: at, ended_at: null });
        break;
      }
      case "session.ended":
        this.endSession(this.sessions.get(event.session_id), at);
        break;
      case "group.created": {
        const { name, agents, roles } = event;
        if (this.groups.has(name)) throw new Error(`the group ${name} was created before`);
        this.groups.set(name, { name, agents, roles, created_at: at });
        break;
      }
      case "message.sent": {
        const { message_id, from, to = null, group = null, reply_to = null, body } = event;
        if (this.mailboxes.has(message_id)) throw new Error(`message ${message_id} was sent before`);
        this.addMessage({ message_id, from, to, group, reply_to, body, sent_at: at });
        break;
      }
      case "messages.read":
        for (const id of event.message_ids) this.mailboxes.markRead(event.agent_id, id);
    }
    this.lines++;
  }

  private addSession(session: Session): void {
    this.sessions.set(session.session_id, session);
    if (session.ended_at === null) this.activeSessions.set(session.agent_id, session);
    this.highestSessionId = Math.max(this.highestSessionId, session.session_id);
  }

  private endSession(session: Session | undefined, at: string): void {
    if (session?.ended_at !== null) return;
    session.ended_at = at;
    this.activeSessions.delete(session.agent_id);
  }

  private addMessage(message: Message): void {
    this.mailboxes.add(message);
    this.highestMessageId = Math.max(this.highestMessageId, message.message_id);
  }
}

function belongs(agent: Agent, group: Group): boolean {
  return group.agents.includes(agent.agent_id) || group.roles.includes(agent.role);
}
