import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { Client, socketPath } from ".";
import { LineSplitter, TOO_LONG } from "./lines";
import { bodies, everything, exchange, folder, logOf, team } from "./testing/folder";

const request = (method: unknown, params?: unknown, more = {}) =>
  JSON.stringify({ jsonrpc: "2.0", id: 1, method, params, ...more });
const send = (params = {}, more = {}) => request("message.send", { from: "ann", body: "Hi", ...params }, more);

test.each<[string, string | Buffer, string, RegExp]>([
  ["broken JSON", send().slice(0, -1), "PARSE_ERROR", /one line of JSON/],
  ["bytes that are not UTF-8", Buffer.from(send({ body: "\xff" }), "latin1"), "PARSE_ERROR", /not UTF-8/],
  ["an oversized line", send({ body: "x".repeat(3_000_000) }), "INVALID_REQUEST", /1048576 bytes at most/],
  ["null", "null", "INVALID_REQUEST", /is an object/],
  ["an empty batch", "[]", "INVALID_REQUEST", /one or more/],
  ["another version", send({}, { jsonrpc: "1.0" }), "INVALID_REQUEST", /jsonrpc must be "2.0"/],
  ["an object as id", send({}, { id: {} }), "INVALID_REQUEST", /id must be/],
  ["no method", request(undefined), "INVALID_REQUEST", /method must be/],
  ["an unknown method", request("constructor"), "METHOD_NOT_FOUND", /no method "constructor".*message\.send/],
  ["params in a list", request("message.send", ["ann"]), "INVALID_PARAMS", /params must be an object/],
  ["a misspelt field", send({ too: "bob" }), "INVALID_PARAMS", /no field "too"/],
  ["a missing field", send({ from: undefined }), "INVALID_PARAMS", /from must be a name.*got nothing/],
  ["a wrong type", send({ body: 5 }), "INVALID_PARAMS", /body must be a text.*got 5/],
  ["an oversized body", send({ body: "é".repeat(32769) }), "INVALID_PARAMS", /65536 bytes/],
  ["two addresses", send({ to: "bob", group: "qa" }), "INVALID_PARAMS", /to or group/],
  ["page 0", request("message.list", { page: 0 }), "INVALID_PARAMS", /page must be a whole number from 1/],
  ["a page of 101", request("message.list", { page_size: 101 }), "INVALID_PARAMS", /from 1 to 100/],
  ["unread of nobody", request("message.list", { unread: true }), "INVALID_PARAMS", /needs inbox/],
  ["a wrong item", request("group.create", { name: "g", roles: ["a", 1] }), "INVALID_PARAMS", /roles\[1\]/],
  ["an unknown recipient", send({ to: "__proto__" }), "AGENT_NOT_FOUND", /no agent __proto__/],
  ["an unknown member", request("group.create", { name: "g", agents: ["eve"] }), "AGENT_NOT_FOUND", /eve/],
  ["an unknown group", send({ group: "ops" }), "GROUP_NOT_FOUND", /no group ops/],
  ["a group twice", request("group.create", { name: "qa" }), "GROUP_EXISTS", /qa exists/],
  ["an unknown session", request("session.end", { session_id: 9 }), "SESSION_NOT_FOUND", /no session 9/],
  ["a reply to nothing", send({ reply_to: 9 }), "MESSAGE_NOT_FOUND", /no message 9/],
  ["a stray mark", request("message.markRead", { agent_id: "bob", message_ids: [1, 9] }), "MESSAGE_NOT_FOUND", /9/],
])("%s is named, changes nothing, and the connection goes on", async (_name, bytes, code, message) => {
  const { dir, call, client } = await team();
  await call("group.create", { name: "qa" });
  await call("message.send", { from: "ann", body: "before" });
  const before = [await everything(client), fs.readFileSync(logOf(dir))];
  expect(
    await exchange(dir, Buffer.concat([Buffer.from(bytes), Buffer.from(`\n${request("health")}\n`)])),
  ).toMatchObject([
    { jsonrpc: "2.0", error: { code: expect.any(Number), data: { code }, message: expect.stringMatching(message) } },
    { id: 1, result: { status: "ok" } },
  ]);
  expect([await everything(client), fs.readFileSync(logOf(dir))]).toEqual(before);
});

test("a half-sent request is never run, and holds nobody up", async () => {
  const { dir, client } = await team();
  const stalled = net.connect(socketPath(dir));
  await new Promise((resolve) => stalled.write(send(), resolve));
  expect(await exchange(dir, send())).toMatchObject([{ id: null, error: { code: -32700 } }]);
  stalled.destroy();
  expect(await bodies(client)).toEqual([]);
});

test("a BOM, CRLF, blank lines, notifications and batches are understood", async () => {
  const { dir, client } = await team();
  const notify = (body: string) => send({ body }, { id: undefined });
  const lines = [notify("a"), "", `[${notify("b")}]`, `[${send({ body: "c" }, { id: "x" })},${notify("d")},7]`];
  expect(await exchange(dir, `\uFEFF${lines.join("\r\n")}\r\n`)).toMatchObject([
    [
      { id: "x", result: { body: "c" } },
      { id: null, error: { code: -32600 } },
    ],
  ]);
  expect(await bodies(client)).toEqual(["a", "b", "c", "d"]);
});

test("a client that does not read its replies is made to wait, and then gets them all", async () => {
  const { dir, call, client } = await team();
  await call("message.send", { from: "ann", body: "x".repeat(60_000) });
  const slow = net.connect(socketPath(dir));
  slow.end(`${request("message.list")}\n`.repeat(100) + `${send({ body: "last" })}\n`);
  await once(slow, "readable");
  expect(await bodies(client)).toHaveLength(1);
  expect(
    Buffer.concat(await slow.toArray())
      .toString()
      .split("\n"),
  ).toHaveLength(102);
  expect(await bodies(client)).toHaveLength(2);
});

test("lines are the same wherever the stream is cut", () => {
  const bytes = Buffer.from("é☕\n\n123456\n12345\nab");
  for (let cut = 0; cut <= bytes.length; cut++) {
    const splitter = new LineSplitter(5);
    const lines = [...splitter.push(bytes.subarray(0, cut)), ...splitter.push(bytes.subarray(cut))];
    expect(lines.map((line) => (line === TOO_LONG ? null : line.toString()))).toEqual(["é☕", "", null, "12345"]);
    expect(splitter.rest.toString()).toBe("ab");
  }
});

test("the client refuses an oversized request, and goes on", async () => {
  const { call } = await team();
  const body = "x".repeat(2_000_000);
  await expect(call("message.send", { from: "ann", body })).rejects.toMatchObject({ code: "INVALID_REQUEST" });
  expect(await call("health")).toMatchObject({ messages: 0 });
});

test.each<[string, string, (socket: net.Socket) => unknown]>([
  ["is silent", "TIMEOUT", () => {}],
  ["hangs up", "CONNECTION_LOST", (socket) => socket.destroy()],
  ["talks nonsense", "CONNECTION_LOST", (socket) => socket.write("null\n")],
])("when the other end %s, this call and the next fail with %s", async (_name, code, react) => {
  const dir = folder();
  await expect(Client.connect(dir)).rejects.toMatchObject({ code: "NOT_RUNNING" });
  const server = net.createServer((socket) => socket.on("data", () => react(socket))).listen(socketPath(dir));
  const client = await Client.connect(dir, code === "TIMEOUT" ? { timeoutMs: 20 } : {});
  await expect(client.call("health")).rejects.toMatchObject({ code });
  await expect(client.call("health")).rejects.toMatchObject({ code });
  await once(server.close(), "close");
});
