// Bytes that no client would send. Each has a known fault, so the model needs no parser; and it changes nothing.
import { connect } from "node:net";
import { fc } from "powercut";
import { socketPath } from "../../src/systems/message-log/protocol";
import type { Commands, Define } from "./system";

const request = (method: unknown, params?: unknown, more?: object): string =>
  JSON.stringify({ jsonrpc: "2.0", id: 7, method, params, ...more });
const register = (agent_id: unknown, more?: object): string =>
  request("agent.register", { agent_id, role: "spy" }, more);
const send = (more: object): string => request("message.send", { from: "ann", body: "Hi", ...more });

/** The bytes, in Latin-1, and each reply as its id and its error's number. */
const CASES: Record<string, [bytes: string, replies: unknown[]]> = {
  brokenJson: [`${register("eve").slice(0, -1)}\n`, ["null -32700"]],
  notUtf8: [`${register("ev\xff")}\n`, ["null -32700"]],
  halfSent: [register("eve"), ["null -32700"]],
  tooLong: [`${" ".repeat(1024 * 1024)}${register("eve")}\n${request("health")}\n`, ["null -32600", "7 ok"]],
  notAnObject: ["null\n42\n[]\n", ["null -32600", "null -32600", "null -32600"]],
  wrongVersion: [`${register("eve", { jsonrpc: "1.0" })}\n`, ["7 -32600"]],
  wrongId: [`${register("eve", { id: {} })}\n`, ["null -32600"]],
  wrongMethod: [`${request(5)}\n${request("toString")}\n`, ["7 -32600", "7 -32601"]],
  wrongName: [`${register(5)}\n${register("")}\n${register("e ve")}\n`, ["7 -32602", "7 -32602", "7 -32602"]],
  wrongMessage: [
    [{ too: "bob" }, { to: "bob", group: "qa" }, { body: "" }, { reply_to: 0 }]
      .map((more) => `${send(more)}\n`)
      .join(""),
    ["7 -32602", "7 -32602", "7 -32602", "7 -32602"],
  ],
  batch: [
    `[1,${request("health", undefined, { id: undefined })},${request("health", undefined, { id: "x" })}]\n`,
    [["null -32600", "x ok"]],
  ],
  untidy: [`\xef\xbb\xbf${request("health")}\r\n\r\n \n`, ["7 ok"]],
};

type Reply = { id: unknown; error?: { code: number } } | Reply[];

const summary = (reply: Reply): unknown =>
  Array.isArray(reply) ? reply.map(summary) : `${reply.id} ${reply.error?.code ?? "ok"}`;

async function exchange(dir: string, bytes: string, count: number): Promise<unknown[]> {
  const text = await new Promise<string>((resolve, reject) => {
    const chunks: Buffer[] = [];
    connect(socketPath(dir))
      .end(bytes, "latin1")
      .on("data", (chunk: Buffer) => chunks.push(chunk))
      .on("error", reject)
      .on("close", () => resolve(Buffer.concat(chunks).toString()));
  });
  const lines = text.split("\n").slice(0, -1);
  // A daemon that dies also closes the connection. That is no answer, so it must not be returned as one.
  if (lines.length < count) throw new Error(`the connection closed after ${lines.length} of ${count} replies`);
  return lines.map((line) => summary(JSON.parse(line)));
}

export function badInputCommands(command: Define): Commands {
  return {
    badInput: command({
      args: { name: fc.constantFrom(...Object.keys(CASES)) },
      run: ({ dir }, { name }) => exchange(dir, CASES[name]![0], CASES[name]![1].length),
      model: (_team, { name }) => CASES[name]![1],
    }),
  };
}
