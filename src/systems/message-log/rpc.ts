// JSON-RPC 2.0: a line in, its reply out.
import { MessageLogError, messageOf, RPC_CODES, type RpcCode } from "./errors";
import { parseLine, TOO_LONG, type Line } from "./lines";
import { callMethod } from "./methods";
import { MAX_REQUEST_BYTES, type Method } from "./protocol";
import { isRecord } from "./schema";
import type { Store } from "./store";

type Id = string | number | null;

/** The reply comes in pieces, and each request of a batch runs only when its piece is asked for. */
export function* answerLine(store: Store, line: Line): Generator<string, void> {
  if (line === TOO_LONG)
    return yield refusal("INVALID_REQUEST", `A request may have ${MAX_REQUEST_BYTES} bytes at most`);
  let value: unknown;
  try {
    value = parseLine(line);
  } catch (error) {
    return yield refusal("PARSE_ERROR", `A request is one line of JSON: ${messageOf(error)}`);
  }
  if (value === undefined) return;
  if (!Array.isArray(value) || value.length === 0) {
    const reply = answer(store, value);
    if (reply) yield `${reply}\n`;
    return;
  }
  let replies = 0;
  for (const request of value) {
    const reply = answer(store, request);
    if (reply) yield (replies++ === 0 ? "[" : ",") + reply;
  }
  if (replies > 0) yield "]\n";
}

/** The reply to a line in which no request can be made out. */
export function refusal(code: RpcCode, message: string): string {
  return `${failure(null, code, message)}\n`;
}

/** A notification, which is a request without an id, gets no reply. */
function answer(store: Store, request: unknown): string | undefined {
  if (!isRecord(request)) return failure(null, "INVALID_REQUEST", "A request is an object, or a list of one or more");
  const { jsonrpc, id = null, method, params } = request;
  if (id !== null && typeof id !== "string" && typeof id !== "number")
    return failure(null, "INVALID_REQUEST", "id must be a text, a number or null");
  if (jsonrpc !== "2.0") return failure(id, "INVALID_REQUEST", 'jsonrpc must be "2.0"');
  if (typeof method !== "string") return failure(id, "INVALID_REQUEST", "method must be a text");
  const reply = perform(store, id, method, params ?? {});
  return "id" in request ? reply : undefined;
}

function perform(store: Store, id: Id, method: string, params: unknown): string {
  try {
    return JSON.stringify({ jsonrpc: "2.0", id, result: callMethod(store, method as Method, params) });
  } catch (error) {
    const code = error instanceof MessageLogError ? (error.code as RpcCode) : "INTERNAL_ERROR";
    if (code === "INTERNAL_ERROR" || code.endsWith("_STORED")) store.warn(`${method}: ${messageOf(error)}`);
    return failure(id, code, messageOf(error));
  }
}

function failure(id: Id, code: RpcCode, message: string): string {
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code: RPC_CODES[code], message, data: { code } } });
}
