// One request to a model that speaks OpenAI's chat completions. There is no default address, so nothing leaves the
// machine until somebody has named one.
import { Refusal, codeOf, messageOf } from "../errors";
import { isTable, parseTable } from "../files";
import type { Table } from "../files";
import { redact } from "../keys/redact";

const MAX_QUOTED_CHARACTERS = 500;
const MAX_REPLY_BYTES = 16 * 1024 * 1024;

export interface ToolCall {
  id: string;
  function: { name: string; arguments?: string };
}

export interface Turn {
  content: string | null;
  calls: ToolCall[];
  finishReason: string | undefined;
  usage: Table<number> | undefined;
}

export async function askModel(env: Table<string | undefined>, request: object, signal: AbortSignal): Promise<Turn> {
  const { AGENT_BASE_URL: base, AGENT_MODEL: model, AGENT_API_KEY: key = "" } = env;
  if (!base || !model) throw new Refusal("it has no model. Set the keys AGENT_BASE_URL and AGENT_MODEL", 503);
  if (!/^[!-~]*$/.test(key)) throw new Refusal("AGENT_API_KEY holds a space, a line break or non-ASCII text", 503);
  const url = endpointOf(base);
  let status: number, text: string;
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ model, ...request }),
      redirect: "manual",
      signal,
    });
    [status, text] = [response.status, await textOf(response)];
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const { cause = error } = error as Error;
    throw new Refusal(`the model at ${url.host} did not answer (${codeOf(cause) ?? messageOf(cause)})`, 502);
  }
  const turn = status === 200 ? turnIn(parseTable(text)) : undefined;
  if (turn) return turn;
  // A service may quote the key that it refuses.
  const quoted = redact(text, { AGENT_API_KEY: key }).slice(0, MAX_QUOTED_CHARACTERS);
  throw new Refusal(`the model gave ${status === 200 ? "no chat completion" : `the status ${status}`}: ${quoted}`, 502);
}

async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES)
      throw new Refusal(`the model's reply is larger than ${MAX_REPLY_BYTES} bytes`, 502);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function endpointOf(base: string): URL {
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new Refusal("AGENT_BASE_URL must be an http or https URL with no user name or password", 503);
  url.pathname = url.pathname.replace(/\/*$/, "/chat/completions");
  return url;
}

function turnIn(reply: Table | string): Turn | undefined {
  if (!isTable(reply) || !Array.isArray(reply.choices)) return undefined;
  const { message, finish_reason: reason } = Object(reply.choices[0]) as Table;
  if (!isTable(message)) return undefined;
  const [content, calls] = [message.content ?? message.refusal ?? null, message.tool_calls ?? []];
  if ((content !== null && typeof content !== "string") || !Array.isArray(calls) || !calls.every(isToolCall))
    return undefined;
  const counts = Object.entries(Object(reply.usage)).filter((entry): entry is [string, number] =>
    Number.isFinite(entry[1]),
  );
  const usage = counts.length > 0 ? Object.fromEntries(counts) : undefined;
  return { content, calls, finishReason: typeof reason === "string" ? reason : undefined, usage };
}

function isToolCall(call: unknown): call is ToolCall {
  if (!isTable(call) || typeof call.id !== "string" || !isTable(call.function)) return false;
  return typeof call.function.name === "string" && typeof (call.function.arguments ?? "") === "string";
}
