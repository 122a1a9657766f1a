// The supervisor's core services on real processes, and a stand-in for the model behind its agent.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { CORE_SERVICES, start, until } from "./supervisor";

/** The source of one tool. `run` is the source of its function. */
export const tool = (name: string, run: string, schema: object = {}) =>
  `{ name: "${name}", description: "A tool.", inputSchema: ${JSON.stringify({ type: "object", ...schema })}, run: ${run} }`;

export const TAKES_TEXT = { properties: { text: { type: "string" } }, required: ["text"] };

export async function startPlatform(root: string, flags = {}) {
  const supervisor = await start(root, { ...CORE_SERVICES, ...flags });
  const token = fs.readFileSync(`${root}/core/token`, "utf8").trim();
  const auth = { authorization: `Bearer ${token}` };
  /** Waits until the service answers. */
  const urlOf = (name: string) =>
    until(async () => {
      try {
        const url = `http://127.0.0.1:${(await supervisor.get("/ports")).core[name]}`;
        return (await fetch(`${url}/health`, { headers: { connection: "close" } })).ok ? url : undefined;
      } catch {
        return undefined;
      }
    });
  const ask = (method: string, url: string, body = {}) => supervisor.send(method, url, JSON.stringify(body), auth);
  const put = async (url: string, body: object) =>
    expect(await ask("PUT", url, body)).toEqual({ status: 200, body: { saved: true } });
  return Object.assign(supervisor, { token, auth, urlOf, ask, put });
}

const models: http.Server[] = [];
afterEach(() => models.splice(0).forEach((server) => server.close().closeAllConnections()));

/**
 * Takes the user's message for `TOOL ARGUMENTS`, calls that tool, and answers with its result. For `forever` it never stops
 * calling, for `huge` it sends 20 MB, and it quotes a key that it refuses.
 */
export async function startModel(key: string) {
  const requests: { model: string; tools: { function: { name: string } }[] }[] = [];
  const server = http.createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    requests.push(body);
    const { authorization } = request.headers;
    if (request.url !== "/v1/chat/completions") return void response.writeHead(404).end();
    if (authorization !== `Bearer ${key}`) return void response.writeHead(401).end(`Refused: ${authorization}`);
    const [, name, json] = /^(\S+) ?(.*)/.exec(body.messages[0].content)!;
    if (name === "huge") return void response.end(Buffer.alloc(20_000_000));
    const last = body.messages.at(-1);
    const call = { id: "call_1", type: "function", function: { name, arguments: json } };
    const choice =
      last.tool_call_id === call.id && name !== "forever"
        ? { message: { role: "assistant", content: `It said: ${last.content}` }, finish_reason: "stop" }
        : { message: { role: "assistant", content: null, tool_calls: [call] }, finish_reason: "tool_calls" };
    response.end(JSON.stringify({ choices: [choice], usage: { total_tokens: 5 } }));
  });
  models.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, requests };
}
