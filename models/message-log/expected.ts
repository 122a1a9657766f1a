// What the daemon should hold and answer: four plain lists, searched from end to end. No log, index or snapshot.
export interface Sent {
  message_id: number;
  from: string;
  to: string | null;
  group: string | null;
  reply_to: number | null;
  body: string;
}

export interface Team {
  agents: { agent_id: string; role: string }[];
  sessions: { session_id: number; agent_id: string; active: boolean }[];
  groups: { name: string; agents: string[]; roles: string[] }[];
  messages: (Sent & { readBy: string[] })[];
  /** Lines of the log that are no event. Each keeps one id of each kind out of use. */
  badLines: number;
}

export interface Listing {
  inbox?: string;
  unread?: boolean;
  page?: number;
  page_size?: number;
}

export const emptyTeam = (): Team => ({ agents: [], sessions: [], groups: [], messages: [], badLines: 0 });

export function refuse(code: string): never {
  throw Object.assign(new Error(code), { code });
}

export function agentOf(team: Team, id: string): Team["agents"][number] {
  return team.agents.find(({ agent_id }) => agent_id === id) ?? refuse("AGENT_NOT_FOUND");
}

export function groupOf(team: Team, wanted: string): Team["groups"][number] {
  return team.groups.find(({ name }) => name === wanted) ?? refuse("GROUP_NOT_FOUND");
}

export function membersOf(team: Team, name: string): string[] {
  const { agents, roles } = groupOf(team, name);
  return team.agents.flatMap(({ agent_id, role }) =>
    agents.includes(agent_id) || roles.includes(role) ? agent_id : [],
  );
}

export function inboxOf(team: Team, agent: string): Team["messages"] {
  return team.messages.filter(({ from, to, group }) =>
    to !== null ? to === agent : from !== agent && (group === null || membersOf(team, group).includes(agent)),
  );
}

export function expectedPage(team: Team, { inbox, unread, page = 1, page_size = 10 }: Listing): object {
  if (page_size > 100 || (unread && inbox === undefined)) refuse("INVALID_PARAMS");
  const paged = (all: object[]): object => ({
    messages: all.toReversed().slice((page - 1) * page_size, page * page_size),
    total: all.length,
    page,
    page_size,
    total_pages: Math.ceil(all.length / page_size),
  });
  if (inbox === undefined) return paged(team.messages.map(({ readBy, ...message }) => message));
  agentOf(team, inbox);
  const all = inboxOf(team, inbox).map(({ readBy, ...message }) => ({ ...message, read: readBy.includes(inbox) }));
  const fresh = all.filter(({ read }) => !read);
  return { ...paged(unread ? fresh : all), unread: fresh.length };
}

export function expectedView(team: Team): object {
  const { agents, sessions, groups, messages, badLines } = team;
  return {
    health: {
      status: "ok",
      agents: agents.length,
      active_sessions: sessions.filter(({ active }) => active).length,
      groups: groups.length,
      messages: messages.length,
      // Only an operator adds to these: no crash may leave a bad line behind.
      skipped_lines: badLines,
    },
    agents,
    sessions,
    groups,
    messages: expectedPage(team, { page_size: 100 }),
    inboxes: agents.map(({ agent_id }) => expectedPage(team, { inbox: agent_id, page_size: 100 })),
  };
}
