// Each documented limit, from both sides.
import assert from "node:assert/strict";
import { refused, type Case, type Folder } from "./folder";
import { exchange, failure, request, success } from "./wire";

const MAX_LINE_BYTES = 1024 * 1024;
const TOO_LONG = `A request may have ${MAX_LINE_BYTES} bytes at most`;

async function lines(folder: Folder): Promise<void> {
  const { call } = await folder.start();
  const short = request("group.list");
  const longest = Buffer.alloc(MAX_LINE_BYTES, " ");
  longest.write(short);
  const [served, tooLong] = [success({ groups: [] }), failure("INVALID_REQUEST", TOO_LONG, null)];
  // However many pieces a long line comes in, it is refused once, and none of it is run.
  assert.deepEqual(
    await exchange(folder, `${short}\n `, longest.subarray(0, -1), "\n", longest, " ", ` ${short}\n${short}\n`),
    [served, served, tooLong, served],
  );

  // The client refuses it too, and stays of use.
  await refused(call("agent.list", { role: longest.toString("latin1") }), "INVALID_REQUEST", TOO_LONG);
  await call("health");
}

async function fields(folder: Folder): Promise<void> {
  const { call } = await folder.startTeam();
  await call("agent.register", { agent_id: "x".repeat(64), role: "tester" });

  const ids = (count: number) => ({ agent_id: "bob", message_ids: new Array<number>(count).fill(1) });
  assert.deepEqual(await call("message.markRead", ids(1000)), { marked: 1 });
  await assert.rejects(call("message.markRead", ids(1001)), { code: "INVALID_PARAMS" });

  const body = "é".repeat(32 * 1024);
  await assert.rejects(call("message.send", { from: "ann", body: `${body}!` }), { code: "INVALID_PARAMS" });
  await call("message.send", { from: "ann", body });

  // These replies fill the socket's buffer. What is behind them must still come, though the client has stopped sending.
  const listings = `${request("message.list")}\n`.repeat(9);
  const replies = await exchange(folder, `${listings}${request("agent.list", { role: "spy" })}\n`);
  assert.deepEqual(replies.slice(9), [success({ agents: [] })]);
}

export const CASES: Case[] = [lines, fields];
