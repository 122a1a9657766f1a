// What each method checks, changes and returns. A method runs to its end before the next begins.
import { MessageLogError } from "./errors";
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from "./protocol";
import type { Agent, Group, MessagePage, Method, Params, Result, Session } from "./protocol";
import { body, excerpt, flag, integer, integerUpTo, invalid, name, optional, record, setOf } from "./schema";
import type { Check } from "./schema";
import type { Store } from "./store";

type Definition<Name extends Method> = {
  params: Check<Params<Name>>;
  run: (store: Store, params: Params<Name>) => Result<Name>;
};

const METHODS: { [Name in Method]: Definition<Name> } = {
  health: {
    params: record({}),
    run: ({ projection, logBytes, coveredBytes, replayedLines }) => ({
      status: "ok",
      pid: process.pid,
      agents: projection.agents.size,
      active_sessions: projection.activeSessions.size,
      groups: projection.groups.size,
      messages: projection.mailboxes.messages.length,
      log_bytes: logBytes,
      snapshot_bytes: coveredBytes,
      replayed_lines: replayedLines,
      skipped_lines: projection.skipped,
    }),
  },
  "agent.register": {
    params: record({ agent_id: name, role: name }),
    run: (store, params) => {
      // Also when the role is the same: an earlier MAYBE_STORED must not override this one later.
      store.commit({ type: "agent.registered", ...params });
      return agentOf(store, params.agent_id);
    },
  },
  "agent.list": {
    params: record({ role: optional(name) }),
    run: ({ projection }, { role }) => ({
      agents: [...projection.agents.values()].filter((agent) => role === undefined || agent.role === role),
    }),
  },
  "session.start": {
    params: record({ agent_id: name }),
    run: (store, { agent_id }) => {
      agentOf(store, agent_id);
      const session_id = store.projection.nextSessionId;
      store.commit({ type: "session.started", session_id, agent_id });
      return sessionOf(store, session_id);
    },
  },
  "session.end": {
    params: record({ session_id: integer }),
    run: (store, { session_id }) => {
      if (sessionOf(store, session_id).ended_at === null) store.commit({ type: "session.ended", session_id });
      return sessionOf(store, session_id);
    },
  },
  "session.list": {
    params: record({ agent_id: optional(name), active: optional(flag) }),
    run: ({ projection }, { agent_id, active }) => ({
      sessions: [...projection.sessions.values()]
        .filter((session) => agent_id === undefined || session.agent_id === agent_id)
        .filter((session) => active === undefined || active === (session.ended_at === null)),
    }),
  },
  "group.create": {
    params: record({ name, agents: optional(setOf(name)), roles: optional(setOf(name)) }),
    run: (store, { name, agents = [], roles = [] }) => {
      if (store.projection.groups.has(name))
        throw new MessageLogError("GROUP_EXISTS", `The group ${name} exists already. Choose another name.`);
      for (const agent of agents) agentOf(store, agent);
      store.commit({ type: "group.created", name, agents, roles });
      return groupOf(store, name);
    },
  },
  "group.list": {
    params: record({}),
    run: ({ projection }) => ({ groups: [...projection.groups.values()] }),
  },
  "group.info": {
    params: record({ name }),
    run: (store, { name }) => {
      const group = groupOf(store, name);
      return { ...group, members: store.projection.membersOf(group) };
    },
  },
  "message.send": {
    params: record({ from: name, body, to: optional(name), group: optional(name), reply_to: optional(integer) }),
    run: (store, { from, body, to, group, reply_to }) => {
      const { activeSessions, mailboxes, nextMessageId } = store.projection;
      if (to !== undefined && group !== undefined) throw invalid("Give to or group, or neither for a broadcast");
      agentOf(store, from);
      if (!activeSessions.has(from))
        throw new MessageLogError("NO_ACTIVE_SESSION", `${from} has no active session. Start one before sending.`);
      if (to !== undefined) agentOf(store, to);
      if (group !== undefined) groupOf(store, group);
      if (reply_to !== undefined && !mailboxes.has(reply_to))
        throw new MessageLogError("MESSAGE_NOT_FOUND", `There is no message ${reply_to} to reply to.`);
      store.commit({ type: "message.sent", message_id: nextMessageId, from, to, group, reply_to, body });
      return mailboxes.messages.at(-1)!;
    },
  },
  "message.list": {
    params: record({
      inbox: optional(name),
      unread: optional(flag),
      page: optional(integer),
      page_size: optional(integerUpTo(MAX_PAGE_SIZE)),
    }),
    run: (store, { inbox, unread = false, page = 1, page_size = DEFAULT_PAGE_SIZE }) => {
      if (unread && inbox === undefined) throw invalid("unread needs inbox: the agent whose messages to list");
      const range = { start: (page - 1) * page_size, end: page * page_size };
      const found = inbox === undefined ? listAll(store, range) : listInbox(store, inbox, unread, range);
      return { ...found, page, page_size, total_pages: Math.ceil(found.total / page_size) };
    },
  },
  "message.markRead": {
    params: record({ agent_id: name, message_ids: setOf(integer) }),
    run: (store, { agent_id, message_ids }) => {
      const { mailboxes } = store.projection;
      const reader = store.projection.readerOf(agentOf(store, agent_id));
      const stray = message_ids.find((id) => !mailboxes.isInInbox(reader, id));
      if (stray !== undefined)
        throw new MessageLogError("MESSAGE_NOT_FOUND", `${agent_id}'s inbox has no message ${stray}. None was marked.`);
      const fresh = message_ids.filter((id) => !mailboxes.isRead(agent_id, id));
      if (fresh.length > 0) store.commit({ type: "messages.read", agent_id, message_ids: fresh });
      return { marked: fresh.length };
    },
  },
};

/** The result may share objects with the projection: serialize it before the next call. */
export function callMethod<Name extends Method>(store: Store, method: Name, params: unknown): Result<Name> {
  if (!Object.hasOwn(METHODS, method)) {
    const known = Object.keys(METHODS).join(", ");
    throw new MessageLogError("METHOD_NOT_FOUND", `There is no method ${excerpt(method)}. The methods are: ${known}`);
  }
  const definition: Definition<Name> = METHODS[method];
  return definition.run(store, definition.params(params, "params"));
}

/** Counted from the newest message. */
type Range = { start: number; end: number };
type Found = Pick<MessagePage, "messages" | "total" | "unread">;

function listAll({ projection }: Store, { start, end }: Range): Found {
  const { messages } = projection.mailboxes;
  const total = messages.length;
  return { messages: messages.slice(Math.max(0, total - end), Math.max(0, total - start)).reverse(), total };
}

function listInbox(store: Store, agent: string, onlyUnread: boolean, { start, end }: Range): Found {
  const { mailboxes } = store.projection;
  const reader = store.projection.readerOf(agentOf(store, agent));
  const counts = mailboxes.count(reader);
  const total = onlyUnread ? counts.unread : counts.total;
  const messages: Found["messages"] = [];
  let seen = 0;
  for (const message of mailboxes.inbox(reader)) {
    if (seen >= Math.min(end, total)) break;
    const read = mailboxes.isRead(agent, message.message_id);
    if (onlyUnread && read) continue;
    if (seen++ >= start) messages.push({ ...message, read });
  }
  return { messages, total, unread: counts.unread };
}

function agentOf({ projection }: Store, id: string): Agent {
  const agent = projection.agents.get(id);
  if (!agent) throw new MessageLogError("AGENT_NOT_FOUND", `There is no agent ${id}. Register it first.`);
  return agent;
}

function sessionOf({ projection }: Store, id: number): Session {
  const session = projection.sessions.get(id);
  if (!session) throw new MessageLogError("SESSION_NOT_FOUND", `There is no session ${id}. See session.list.`);
  return session;
}

function groupOf({ projection }: Store, name: string): Group {
  const group = projection.groups.get(name);
  if (!group) throw new MessageLogError("GROUP_NOT_FOUND", `There is no group ${name}. Create it first.`);
  return group;
}
