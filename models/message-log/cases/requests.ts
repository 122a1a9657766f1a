// Each refusal in full, since an agent has nothing else to go by. None may touch the log, or trouble the operator.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { AT, LOG, TEAM, type Case, type Folder } from "./folder";
import { exchange, failure, request, success } from "./wire";

const METHODS =
  "health, agent.register, agent.list, session.start, session.end, session.list, " +
  "group.create, group.list, group.info, message.send, message.list, message.markRead";
const NAME = "a name of 1 to 64 characters without spaces";

const send = (more: object): string => request("message.send", { from: "ann", body: "Hi", ...more });
const invalid = (message: string): object => failure("INVALID_PARAMS", message);
const notification = request("health", {}, { id: undefined });

/** Each line, and its reply if it gets one. */
const LINES: [line: string, reply?: object][] = [
  ["\xff", failure("PARSE_ERROR", "A request is one line of JSON: the bytes are not UTF-8", null)],
  [""],
  ["42", failure("INVALID_REQUEST", "A request is an object, or a list of one or more", null)],
  [request("health", {}, { id: true }), failure("INVALID_REQUEST", "id must be a text, a number or null", null)],
  [request("health", {}, { jsonrpc: 2 }), failure("INVALID_REQUEST", 'jsonrpc must be "2.0"')],
  [request(5), failure("INVALID_REQUEST", "method must be a text")],
  [request("ping"), failure("METHOD_NOT_FOUND", `There is no method "ping". The methods are: ${METHODS}`)],
  [notification],
  [`[${notification}]`],
  [request("agent.list", { role: "spy" }), success({ agents: [] })],

  [request("health", [1, 2]), invalid("params must be an object, but got a list of 2")],
  [request("health", { all: true }), invalid('params has no field "all"; its fields are: none')],
  [request("session.list", { on: 1 }), invalid('params has no field "on"; its fields are: agent_id, active')],
  [request("session.list", { active: {} }), invalid("active must be true or false, but got an object")],
  [request("session.end", { session_id: null }), invalid("session_id must be a whole number from 1, but got null")],
  [request("session.end", { session_id: 0 }), invalid("session_id must be a whole number from 1, but got 0")],
  [request("session.start"), invalid(`agent_id must be ${NAME}, but got nothing`)],
  [send({ to: " ".repeat(58) }), invalid(`to must be ${NAME}, but got "${" ".repeat(58)}"`)],
  [send({ to: "x".repeat(65) }), invalid(`to must be ${NAME}, but got "${"x".repeat(59)}...`)],
  [send({ body: 5 }), invalid("body must be a text of 1 to 65536 bytes, but got 5")],
  [send({ body: "" }), invalid('body must be a text of 1 to 65536 bytes, but got ""')],
  [send({ to: "bob", group: "qa" }), invalid("Give to or group, or neither for a broadcast")],
  [request("group.create", { name: "x", roles: ["a", 1] }), invalid(`roles[1] must be ${NAME}, but got 1`)],
  [
    request("group.create", { name: "x", roles: "a" }),
    invalid('roles must be a list of at most 1000 items, but got "a"'),
  ],
  [request("message.list", { page_size: 101 }), invalid("page_size must be a whole number from 1 to 100, but got 101")],
  [request("message.list", { unread: true }), invalid("unread needs inbox: the agent whose messages to list")],

  [send({ to: "eve" }), failure("AGENT_NOT_FOUND", "There is no agent eve. Register it first.")],
  [send({ group: "ops" }), failure("GROUP_NOT_FOUND", "There is no group ops. Create it first.")],
  [send({ reply_to: 9 }), failure("MESSAGE_NOT_FOUND", "There is no message 9 to reply to.")],
  [send({ from: "bob" }), failure("NO_ACTIVE_SESSION", "bob has no active session. Start one before sending.")],
  [request("session.end", { session_id: 9 }), failure("SESSION_NOT_FOUND", "There is no session 9. See session.list.")],
  [
    request("group.create", { name: "qa" }),
    failure("GROUP_EXISTS", "The group qa exists already. Choose another name."),
  ],
  [
    request("message.markRead", { agent_id: "bob", message_ids: [1, 9] }),
    failure("MESSAGE_NOT_FOUND", "bob's inbox has no message 9. None was marked."),
  ],
];

async function refusals(folder: Folder): Promise<void> {
  await folder.startTeam();
  const bytes = Buffer.from(`${LINES.map(([line]) => line).join("\n")}\n `, "latin1");
  assert.deepEqual(
    await exchange(folder, bytes),
    LINES.flatMap(([, reply]) => reply ?? []),
  );
  assert.deepEqual(await exchange(folder, send({})), [
    failure("PARSE_ERROR", "The last request has no newline, so it was not run", null),
  ]);
  assert.deepEqual([folder.read(LOG), folder.warned()], [TEAM, []]);
}

async function repeats(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  const bob = { agent_id: "bob", role: "planner" };
  assert.deepEqual(await call("agent.register", bob), { ...bob, registered_at: AT });

  const mark = { agent_id: "bob", message_ids: [1] };
  assert.deepEqual(await call("message.markRead", mark), { marked: 1 });
  const ended = await call("session.end", { session_id: 1 });
  const log = folder.read(LOG);
  assert.deepEqual(await call("message.markRead", mark), { marked: 0 });
  assert.deepEqual(await call("session.end", { session_id: 1 }), ended);
  assert.equal(folder.read(LOG), log);
}

/** Random runs seldom fill more than one page. */
async function pages(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  for (const to of ["bob", "ann", "bob", undefined]) await call("message.send", { from: "ann", to, body: "Hi" });
  await call("message.markRead", { agent_id: "bob", message_ids: [4] });
  const listings: [params: object, ids: number[]][] = [
    [{ page: 2 }, [3, 2]],
    [{ page: 3 }, [1]],
    [{ inbox: "bob" }, [5, 4]],
    [{ inbox: "bob", page: 2 }, [2, 1]],
    [{ inbox: "bob", unread: true }, [5, 2]],
  ];
  for (const [params, ids] of listings) {
    const { messages } = await call("message.list", { page_size: 2, ...params });
    assert.deepEqual(
      messages.map(({ message_id }) => message_id),
      ids,
    );
  }
}

/** The reply cannot be delivered, which must cost nobody else anything. */
async function impatientClient(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  const socket = connect(folder.path("daemon.sock"));
  socket.write(`${send({})}\n`, () => socket.destroy());
  await once(socket, "close");
  await sleep(10);
  assert.equal((await call("health")).messages, 2);
}

export const CASES: Case[] = [refusals, repeats, pages, impatientClient];
