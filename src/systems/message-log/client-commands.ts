// The subcommands that talk to a running daemon.
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError, type Arguments, type Subcommand, type Syntax } from "./arguments";
import { Client } from "./client";
import type { MessagePage } from "./protocol";

const DEFAULT_WAIT_SECONDS = 30;
const POLL_MS = 100;
const EXIT_NOTHING_CAME = 3;

/** What to print with `--json`, and without. */
interface Output {
  data: unknown;
  lines: string[];
  exitCode?: number;
}

export const CLIENT_COMMANDS: Record<string, Subcommand> = {
  join: connected({ values: ["as", "role"] }, async (client, args) => {
    const [agent_id, role] = [args.agent, args.text("role")];
    if (role !== undefined) await client.call("agent.register", { agent_id, role });
    const session = await client.call("session.start", { agent_id });
    return { data: session, lines: [`Started session ${session.session_id} of ${agent_id}`] };
  }),

  send: connected({ values: ["as", "to", "group", "reply-to"], takesWords: true }, async (client, args) => {
    if (args.words.length === 0) throw new UsageError("Give the text to send");
    const message = await client.call("message.send", {
      from: args.agent,
      to: args.text("to"),
      group: args.text("group"),
      reply_to: args.number("reply-to"),
      body: args.words.join(" "),
    });
    return { data: message, lines: [`Sent message ${message.message_id}`] };
  }),

  inbox: connected({ values: ["as", "page", "page-size"], switches: ["unread", "mark-read"] }, async (client, args) => {
    const page = await client.call("message.list", {
      inbox: args.agent,
      unread: args.has("unread"),
      page: args.number("page"),
      page_size: args.number("page-size"),
    });
    return showPage(client, args, page);
  }),

  wait: connected({ values: ["as", "timeout"], switches: ["mark-read"] }, async (client, args) => {
    const seconds = args.number("timeout") ?? DEFAULT_WAIT_SECONDS;
    const deadline = performance.now() + seconds * 1000;
    const look = (): Promise<MessagePage> => client.call("message.list", { inbox: args.agent, unread: true });
    let page = await look();
    while (page.total === 0 && performance.now() < deadline) page = await sleep(POLL_MS).then(look);
    if (page.total > 0) return showPage(client, args, page);
    return { data: page, lines: [`No unread message within ${seconds} s`], exitCode: EXIT_NOTHING_CAME };
  }),

  team: connected({ values: ["role"] }, async (client, args) => {
    const { agents } = await client.call("agent.list", { role: args.text("role") });
    const { sessions } = await client.call("session.list", { active: true });
    const active = new Set(sessions.map(({ agent_id }) => agent_id));
    const team = agents.map((agent) => ({ ...agent, active: active.has(agent.agent_id) }));
    return {
      data: { agents: team },
      lines: team.map(({ agent_id, role, active }) => `${agent_id}\t${role}\t${active ? "active" : "away"}`),
    };
  }),

  status: connected({}, async (client) => {
    const health = await client.call("health");
    const { pid, agents, active_sessions, groups, messages, skipped_lines } = health;
    return {
      data: health,
      lines: [
        `Running as pid ${pid}: ${agents} agents (${active_sessions} active), ${groups} groups, ${messages} messages`,
        ...skipped_lines.map(({ line, reason }) => `Skipped line ${line} of the log: ${reason}`),
      ],
    };
  }),
};

function connected(syntax: Syntax, action: (client: Client, args: Arguments) => Promise<Output>): Subcommand {
  return {
    ...syntax,
    switches: ["json", ...(syntax.switches ?? [])],
    async run(args) {
      const client = await Client.connect(args.dir);
      try {
        const { data, lines, exitCode } = await action(client, args);
        console.log(args.has("json") ? JSON.stringify(data) : lines.map(printable).join("\n"));
        return exitCode;
      } finally {
        client.close();
      }
    },
  };
}

async function showPage(client: Client, args: Arguments, page: MessagePage): Promise<Output> {
  const message_ids = page.messages.map(({ message_id }) => message_id);
  if (args.has("mark-read")) await client.call("message.markRead", { agent_id: args.agent, message_ids });
  const lines = page.messages.flatMap(({ message_id, read, sent_at, from, to, group, reply_to, body }) => {
    const audience = to ?? (group === null ? "everyone" : `group ${group}`);
    const reply = reply_to === null ? "" : `, in reply to ${reply_to}`;
    const heading = `${read ? " " : "*"} ${message_id}  ${sent_at}  ${from} to ${audience}${reply}`;
    return [heading, ...body.split(/\r?\n/).map((line) => `    ${line}`)];
  });
  const summary = `Page ${page.page} of ${Math.max(1, page.total_pages)}: ${page.total} messages, ${page.unread} unread`;
  return { data: page, lines: [...lines, summary] };
}

/** Another agent's text must not steer this terminal. */
function printable(line: string): string {
  return line.replace(/[^\P{Cc}\t]/gu, "\uFFFD");
}
