// Requests and replies as they cross the socket.
import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Folder } from "./folder";

export const request = (method: unknown, params?: unknown, more?: object): string =>
  JSON.stringify({ jsonrpc: "2.0", id: 7, method, params, ...more });

export const success = (result: object): object => ({ jsonrpc: "2.0", id: 7, result });

const NUMBERS = {
  PARSE_ERROR: -32700,
  INVALID_REQUEST: -32600,
  METHOD_NOT_FOUND: -32601,
  INVALID_PARAMS: -32602,
  AGENT_NOT_FOUND: 1,
  SESSION_NOT_FOUND: 2,
  GROUP_NOT_FOUND: 3,
  MESSAGE_NOT_FOUND: 4,
  GROUP_EXISTS: 5,
  NO_ACTIVE_SESSION: 6,
};

export const failure = (code: keyof typeof NUMBERS, message: string, id: number | null = 7): object => ({
  jsonrpc: "2.0",
  id,
  error: { code: NUMBERS[code], message, data: { code } },
});

/** Sends the pieces a moment apart, stops sending, and returns every reply. */
export async function exchange(folder: Folder, ...pieces: (string | Buffer)[]): Promise<unknown[]> {
  const socket = connect(folder.path("daemon.sock"));
  const chunks: Buffer[] = [];
  const send = async (): Promise<void> => {
    for (const [index, piece] of pieces.entries()) {
      if (index > 0) await sleep(10);
      socket.write(piece);
    }
    socket.end();
  };
  socket.on("data", (chunk: Buffer) => chunks.push(chunk)).on("error", () => {});
  await Promise.all([once(socket, "close"), send()]);
  const lines = Buffer.concat(chunks).toString().split("\n");
  return lines.slice(0, -1).map((line) => JSON.parse(line));
}
