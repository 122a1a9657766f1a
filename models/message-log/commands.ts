// What agents ask of the daemon. Names come from short lists, so that commands meet, and are sometimes refused.
import { fc } from "powercut";
import { agentOf, expectedPage, groupOf, inboxOf, membersOf, refuse, type Team } from "./expected";
import type { Commands, Define } from "./system";

const maybe = <Value>(values: fc.Arbitrary<Value>): fc.Arbitrary<Value | undefined> =>
  fc.option(values, { nil: undefined, freq: 2 });

const agent = fc.constantFrom("ann", "bob", "ann", "bob", "__proto__");
const role = fc.constantFrom("planner", "tester");
const group = fc.constantFrom("qa", "qa", "ann");
// Mostly low, since most runs are short and a higher one does not exist yet.
const id = fc.constantFrom<number>(1, 1, 1, 2, 2, 3, 4);
// The longest spans several disk sectors, and often a page.
const body = fc.constantFrom("Hi", "Café ☕\nand a second line", "long ".repeat(300));

interface Draft {
  from: string;
  body: string;
  to?: string;
  group?: string;
  reply_to?: number;
}

function send(team: Team, { from, body, to, group, reply_to }: Draft): object {
  agentOf(team, from);
  if (!team.sessions.some(({ agent_id, active }) => agent_id === from && active)) refuse("NO_ACTIVE_SESSION");
  if (to !== undefined) agentOf(team, to);
  if (group !== undefined) groupOf(team, group);
  if (reply_to !== undefined && !team.messages.some(({ message_id }) => message_id === reply_to))
    refuse("MESSAGE_NOT_FOUND");
  const message_id = team.messages.length + team.badLines + 1;
  const message = { message_id, from, to: to ?? null, group: group ?? null, reply_to: reply_to ?? null, body };
  team.messages.push({ ...message, readBy: [] });
  return message;
}

export function clientCommands(command: Define): Commands {
  return {
    broadcast: command({
      args: { from: agent, body },
      run: (system, draft) => system.call("message.send", draft),
      model: send,
    }),
    sendTo: command({
      args: { from: agent, to: agent, body, reply_to: maybe(id) },
      run: (system, draft) => system.call("message.send", draft),
      model: send,
    }),
    sendToGroup: command({
      args: { from: agent, group, body },
      run: (system, draft) => system.call("message.send", draft),
      model: send,
    }),
    markRead: command({
      args: { agent_id: agent, message_ids: fc.array(id, { minLength: 1, maxLength: 2 }) },
      run: (system, params) => system.call("message.markRead", params),
      model: (team, { agent_id, message_ids }) => {
        agentOf(team, agent_id);
        const found = inboxOf(team, agent_id).filter(({ message_id }) => message_ids.includes(message_id));
        if (found.length < new Set(message_ids).size) refuse("MESSAGE_NOT_FOUND");
        const fresh = found.filter(({ readBy }) => !readBy.includes(agent_id));
        for (const message of fresh) message.readBy = [...message.readBy, agent_id].sort();
        return { marked: fresh.length };
      },
    }),
    listMessages: command({
      args: {
        inbox: fc.option(agent, { nil: undefined }),
        unread: maybe(fc.boolean()),
        page: maybe(fc.constantFrom(1, 2)),
        page_size: maybe(fc.constantFrom(1, 2, 100, 101)),
      },
      run: (system, listing) => system.call("message.list", listing),
      model: expectedPage,
    }),
    register: command({
      args: { agent_id: agent, role },
      run: (system, params) => system.call("agent.register", params),
      model: (team, { agent_id, role }) => {
        const known = team.agents.find((agent) => agent.agent_id === agent_id);
        if (known) known.role = role;
        else team.agents.push({ agent_id, role });
        return { agent_id, role };
      },
    }),
    listAgents: command({
      args: { role },
      run: (system, params) => system.call("agent.list", params),
      model: (team, { role }) => ({ agents: team.agents.filter((agent) => agent.role === role) }),
    }),
    startSession: command({
      args: { agent_id: agent },
      run: (system, params) => system.call("session.start", params),
      model: (team, { agent_id }) => {
        agentOf(team, agent_id);
        for (const session of team.sessions) if (session.agent_id === agent_id) session.active = false;
        const session = { session_id: team.sessions.length + team.badLines + 1, agent_id, active: true };
        team.sessions.push(session);
        return session;
      },
    }),
    endSession: command({
      args: { session_id: id },
      run: (system, params) => system.call("session.end", params),
      model: (team, { session_id }) => {
        const session = team.sessions.find((each) => each.session_id === session_id) ?? refuse("SESSION_NOT_FOUND");
        return Object.assign(session, { active: false });
      },
    }),
    listSessions: command({
      args: { agent_id: maybe(agent), active: maybe(fc.boolean()) },
      run: (system, params) => system.call("session.list", params),
      model: (team, wanted) => ({
        sessions: team.sessions.filter(
          ({ agent_id, active }) => (wanted.agent_id ?? agent_id) === agent_id && (wanted.active ?? active) === active,
        ),
      }),
    }),
    createGroup: command({
      args: {
        name: group,
        agents: maybe(fc.array(agent, { maxLength: 2 })),
        roles: maybe(fc.array(role, { maxLength: 2 })),
      },
      run: (system, params) => system.call("group.create", params),
      model: (team, { name, agents = [], roles = [] }) => {
        if (team.groups.some((group) => group.name === name)) refuse("GROUP_EXISTS");
        for (const member of agents) agentOf(team, member);
        const created = { name, agents: [...new Set(agents)], roles: [...new Set(roles)] };
        team.groups.push(created);
        return created;
      },
    }),
    groupInfo: command({
      args: { name: group },
      run: (system, params) => system.call("group.info", params),
      model: (team, { name }) => ({ ...groupOf(team, name), members: membersOf(team, name) }),
    }),
  };
}
