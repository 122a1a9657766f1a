// The number, the name and the id of each refusal on the wire, and each limit from both sides.
import { once } from "node:events";
import net from "node:net";
import { socketPath } from ".";
import { exchange, running } from "./testing/folder";
import { folderWith, LOG, TEAM } from "./testing/prepared";

const MAX_LINE_BYTES = 1024 * 1024;

const request = (method: unknown, params?: unknown, more = {}) =>
  JSON.stringify({ jsonrpc: "2.0", id: 7, method, params, ...more });
const send = (params: object) => request("message.send", { from: "ann", body: "Hi", ...params });
const failure = (number: number, code: string, mentions: string, id: number | null = 7) => ({
  jsonrpc: "2.0",
  id,
  error: { code: number, message: expect.stringContaining(mentions), data: { code } },
});
const badRequest = (mentions: string, id?: null) => failure(-32600, "INVALID_REQUEST", mentions, id);
const badParams = (mentions: string) => failure(-32602, "INVALID_PARAMS", mentions);

const REFUSALS: [line: string, reply: object][] = [
  ["\xff", failure(-32700, "PARSE_ERROR", "UTF-8", null)],
  ["42", badRequest("object", null)],
  [request("health", {}, { id: true }), badRequest("id ", null)],
  [request("health", {}, { jsonrpc: 2 }), badRequest("jsonrpc")],
  [request(5), badRequest("method")],
  [request("ping"), failure(-32601, "METHOD_NOT_FOUND", '"ping"')],
  [request("health", { all: true }), badParams('"all"')],
  [request("session.list", { on: 1 }), badParams("agent_id, active")],
  [request("session.list", { active: {} }), badParams("active")],
  [request("session.end", { session_id: null }), badParams("session_id")],
  [request("session.end", { session_id: 0 }), badParams("session_id")],
  [request("session.start"), badParams("agent_id")],
  ...[5, "", "e ve"].map((agent_id): [string, object] => [
    request("agent.register", { agent_id, role: "spy" }),
    badParams("agent_id"),
  ]),
  // A long value is quoted only in part.
  [send({ to: " ".repeat(58) }), badParams(`"${" ".repeat(58)}"`)],
  [send({ to: "x".repeat(65) }), badParams(`"${"x".repeat(59)}...`)],
  [send({ body: "" }), badParams("body")],
  [send({ reply_to: 0 }), badParams("reply_to")],
  [request("group.create", { name: "x", roles: "a" }), badParams("roles")],
  [send({ to: "eve" }), failure(1, "AGENT_NOT_FOUND", "eve")],
  [request("session.end", { session_id: 9 }), failure(2, "SESSION_NOT_FOUND", "9")],
  [send({ group: "ops" }), failure(3, "GROUP_NOT_FOUND", "ops")],
  [send({ reply_to: 9 }), failure(4, "MESSAGE_NOT_FOUND", "9")],
  [request("group.create", { name: "qa" }), failure(5, "GROUP_EXISTS", "qa")],
  [send({ from: "bob" }), failure(6, "NO_ACTIVE_SESSION", "bob")],
];

test("no refusal touches the log or troubles the operator, and space after the last line is no request", async () => {
  const { dir, read } = folderWith();
  const { warnings } = await running(dir);
  const bytes = Buffer.from(`${REFUSALS.map(([line]) => line).join("\n")}\n `, "latin1");
  expect(await exchange(dir, bytes)).toEqual(REFUSALS.map(([, reply]) => reply));
  expect([read(LOG), warnings]).toEqual([TEAM, []]);
});

test("the longest line is served, and one that is longer is refused once, with none of it run", async () => {
  const { dir } = await running();
  const short = request("group.list");
  const longest = short.padEnd(MAX_LINE_BYTES);
  const [served, tooLong] = [{ jsonrpc: "2.0", id: 7, result: { groups: [] } }, badRequest(`${MAX_LINE_BYTES}`, null)];
  const lines = [longest, `${longest} `, `${longest}  ${short}`, short];
  expect(await exchange(dir, `${lines.join("\n")}\n`)).toEqual([served, tooLong, tooLong, served]);
});

test("a name, a list and a body may be as long as their limits", async () => {
  const { call } = await running(folderWith().dir);
  const mark = (count: number) => call("message.markRead", { agent_id: "bob", message_ids: Array(count).fill(1) });
  const send = (body: string) => call("message.send", { from: "ann", body });
  await call("agent.register", { agent_id: "x".repeat(64), role: "tester" });
  expect(await mark(1000)).toEqual({ marked: 1 });
  await expect(mark(1001)).rejects.toMatchObject({ code: "INVALID_PARAMS" });
  expect(await send("é".repeat(32_768))).toMatchObject({ message_id: 2 });
  await expect(send(`${"é".repeat(32_768)}!`)).rejects.toMatchObject({ code: "INVALID_PARAMS" });
});

test("an inbox's pages count only its own messages", async () => {
  const { call } = await running(folderWith().dir);
  for (const to of ["bob", "ann", "bob", undefined]) await call("message.send", { from: "ann", to, body: "Hi" });
  await call("message.markRead", { agent_id: "bob", message_ids: [4] });
  const ids = async (params: object) =>
    (await call("message.list", { inbox: "bob", page_size: 2, ...params })).messages.map((each) => each.message_id);
  expect(await ids({})).toEqual([5, 4]);
  expect(await ids({ page: 2 })).toEqual([2, 1]);
  expect(await ids({ unread: true })).toEqual([5, 2]);
});

test("a client that leaves before its reply costs nobody else anything", async () => {
  const { dir, call } = await running(folderWith().dir);
  const socket = net.connect(socketPath(dir));
  socket.write(`${send({})}\n`, () => socket.destroy());
  await once(socket, "close");
  // The daemon takes connections in order, so it has read the first by the time that it ends this one.
  await exchange(dir, `${request("health")}\n`);
  expect(await call("health")).toMatchObject({ messages: 2 });
});
