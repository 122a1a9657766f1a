// The lines of the log. Every change is exactly one event, so a crash cannot leave half of one.
import { body, excerpt, integer, invalid, isRecord, name, optional, record, setOf, text, type Check } from "./schema";

const FIELDS = {
  "agent.registered": { agent_id: name, role: name },
  // Also ends the agent's open session.
  "session.started": { session_id: integer, agent_id: name },
  "session.ended": { session_id: integer },
  "group.created": { name, agents: setOf(name), roles: setOf(name) },
  "message.sent": {
    message_id: integer,
    from: name,
    to: optional(name),
    group: optional(name),
    reply_to: optional(integer),
    body,
  },
  "messages.read": { agent_id: name, message_ids: setOf(integer) },
};

type Fields = typeof FIELDS;
type Values<Checks> = { [Name in keyof Checks]: Checks[Name] extends Check<infer Value> ? Value : never };

export type Change = { [Type in keyof Fields]: { type: Type } & Values<Fields[Type]> }[keyof Fields];
export type LogEvent = Change & { at: string };

const CHECKS = new Map<unknown, Check<unknown>>(
  Object.entries(FIELDS).map(([type, fields]) => [type, record({ type: text, at: text, ...fields })]),
);

export function checkEvent(value: unknown): LogEvent {
  if (!isRecord(value)) throw invalid(`an event must be an object, but got ${excerpt(value)}`);
  const check = CHECKS.get(value.type);
  if (!check) throw invalid(`${excerpt(value.type)} is not a type of event`);
  return check(value, "the event") as LogEvent;
}

export function formatEvent(event: LogEvent): string {
  return `${JSON.stringify(event)}\n`;
}
