// A busy team's log, the same byte for byte for the same options. Each event is one that a daemon would have accepted.
import { statSync } from "node:fs";
import { join } from "node:path";
import { makeDirectoryDurably, writeFileDurably } from "../atomic-write";
import { MessageLogError } from "./errors";
import { LOG_FILE } from "./event-log";
import { formatEvent, type Change } from "./events";
import { lockFolder } from "./folder-lock";
import { integerUpTo } from "./schema";

const AGENTS = 50;
const SESSIONS = 100;
const ACTIVE_SESSIONS = 10;
const GROUPS = 20;
const MAX_MESSAGES = 1_000_000;
const ROLES = ["implementer", "reviewer", "planner", "tester"];
const START_MS = Date.UTC(2025, 0, 1);
const MAX_GAP_MS = 60_000;
const VERBS = ["Reviewed", "Merged", "Blocked on", "Testing", "Planning", "Reverted", "Please look at"];
const TOPICS = ["the parser", "the cache", "the café menu", "the release notes", "a flaky test", "the migration"];

export interface FixtureOptions {
  /** Default: 42. */
  seed?: number;
  /** Default: 10,000. */
  messages?: number;
}

/** Writes the fixture as the log of `dir`. Rejects with LOG_EXISTS rather than replace any events. */
export async function writeFixture(dir: string, options: FixtureOptions = {}): Promise<void> {
  const text = generateFixture(options);
  makeDirectoryDurably(dir);
  const release = await lockFolder(dir);
  try {
    const path = join(dir, LOG_FILE);
    if (statSync(path, { throwIfNoEntry: false })?.size)
      throw new MessageLogError("LOG_EXISTS", `${path} has events already. Use a new folder.`);
    writeFileDurably(path, text);
  } finally {
    await release();
  }
}

/** The text of the fixture's log. */
export function generateFixture({ seed = 42, messages = 10_000 }: FixtureOptions = {}): string {
  const below = seeded(integerUpTo(2 ** 32 - 1)(seed, "seed"));
  let now = START_MS;
  return Array.from(history(integerUpTo(MAX_MESSAGES)(messages, "messages"), below), (change) =>
    formatEvent({ at: new Date((now += below(MAX_GAP_MS))).toISOString(), ...change }),
  ).join("");
}

function* history(messages: number, below: (bound: number) => number): Generator<Change> {
  const oneOf = <Item>(items: readonly Item[]): Item => items[below(items.length)]!;
  const roleOf = (index: number): string => (index === 0 ? "coordinator" : ROLES[(index - 1) % ROLES.length]!);
  const agents = Array.from({ length: AGENTS }, (_, index) => `${roleOf(index)}_${String(index).padStart(4, "0")}`);
  const groups = Array.from({ length: GROUPS }, (_, index) => `team_${String(index).padStart(2, "0")}`);
  const [regulars, visitors] = [agents.slice(0, ACTIVE_SESSIONS), agents.slice(ACTIVE_SESSIONS)];

  for (const [index, agent_id] of agents.entries()) yield { type: "agent.registered", agent_id, role: roleOf(index) };
  for (const [index, name] of groups.entries()) {
    const members = new Set(Array.from({ length: 2 + below(6) }, () => oneOf(agents)));
    yield { type: "group.created", name, agents: [...members], roles: index % 2 === 0 ? [oneOf(ROLES)] : [] };
  }
  for (const [index, agent_id] of regulars.entries())
    yield { type: "session.started", session_id: index + 1, agent_id };

  // The regulars stay. Each of the other sessions is a visit, during which an equal share of the messages is sent.
  const visits = SESSIONS - ACTIVE_SESSIONS;
  for (let visit = 0, sent = 0; visit < visits; visit++) {
    const [session_id, visitor] = [ACTIVE_SESSIONS + visit + 1, visitors[visit % visitors.length]!];
    yield { type: "session.started", session_id, agent_id: visitor };
    while (sent < Math.floor((messages * (visit + 1)) / visits)) {
      const from = below(2) === 0 ? visitor : oneOf(regulars);
      const kind = oneOf(["directed", "directed", "directed", "group", "broadcast"]);
      const to = kind === "directed" ? oneOf(agents) : undefined;
      const group = kind === "group" ? oneOf(groups) : undefined;
      const reply_to = sent > 0 && below(5) === 0 ? 1 + below(sent) : undefined;
      const body = Array.from({ length: 1 + below(4) }, () => `${oneOf(VERBS)} ${oneOf(TOPICS)}.`).join(" ");
      yield { type: "message.sent", message_id: ++sent, from, to, group, reply_to, body };
      if (to !== undefined && below(2) === 0) yield { type: "messages.read", agent_id: to, message_ids: [sent] };
    }
    yield { type: "session.ended", session_id };
  }
}

/** A linear congruential generator, of which only the high bits are used. */
function seeded(seed: number): (bound: number) => number {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
