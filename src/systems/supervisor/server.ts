// JSON over HTTP. A handler runs only once the whole body has arrived and is a JSON object.
import { isUtf8 } from "node:buffer";
import { createServer } from "node:http";
import type { IncomingMessage, Server } from "node:http";
import { Refusal, log, messageOf } from "./errors";
import { parseTable } from "./files";
import type { Table } from "./files";

export const MAX_BODY_BYTES = 64 * 1024;

export interface Route {
  method: "GET" | "POST" | "DELETE";
  /** A segment `{name}` matches any, and is handed over decoded. */
  path: string;
  handle(request: { body: Table; name: string }): object | Promise<object>;
}

/** `headers` go with every reply. */
export function serve(routes: readonly Route[], headers: Table<string>, timeoutMs: number): Server {
  return createServer(async (request, response) => {
    let status = 200;
    let reply: object;
    try {
      const body = await readBody(request, timeoutMs);
      // Any web page can make a browser post to this port, and the queue installs code.
      if (request.headers.origin !== undefined) throw new Refusal("requests from web pages are not served", 403);
      const { route, name } = find(routes, request);
      reply = await route.handle({ body: parseBody(body), name });
    } catch (error) {
      [status, reply] = [error instanceof Refusal ? error.status : 500, { error: messageOf(error) }];
      if (status === 500) log(`${request.method} ${request.url}: ${messageOf(error)}`);
    }
    const text = JSON.stringify(reply);
    response.writeHead(status, {
      ...headers,
      ...(!request.complete && { connection: "close" }),
      "content-type": "application/json",
      "content-length": Buffer.byteLength(text),
    });
    response.end(text);
  });
}

function find(routes: readonly Route[], { method, url = "" }: IncomingMessage): { route: Route; name: string } {
  const [path = ""] = url.split("?");
  const segments = path.split("/");
  const fitting = routes.filter((route) => {
    const parts = route.path.split("/");
    return parts.length === segments.length && parts.every((part, at) => part === "{name}" || part === segments[at]);
  });
  if (fitting.length === 0) throw new Refusal(`there is nothing at ${path}`, 404);
  const route = fitting.find((each) => each.method === method);
  if (!route) throw new Refusal(`${path} takes ${fitting.map((each) => each.method).join(" or ")}`, 405);
  try {
    return { route, name: decodeURIComponent(segments[route.path.split("/").indexOf("{name}")] ?? "") };
  } catch {
    throw new Refusal(`the name in ${path} is not percent-encoded UTF-8`);
  }
}

/** An oversized body is read to its end and dropped: closing on a client that is still sending could cost it the reply. */
function readBody(request: IncomingMessage, timeoutMs: number): Promise<Buffer> {
  let timer: NodeJS.Timeout;
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const refuse = (message: string, status: number): void =>
      reject(
        bytes > MAX_BODY_BYTES
          ? new Refusal(`the body is too large: the limit is ${MAX_BODY_BYTES} bytes`, 413)
          : new Refusal(message, status),
      );
    timer = setTimeout(refuse, timeoutMs, `the body did not arrive whole within ${timeoutMs} ms`, 408);
    request.on("data", (chunk: Buffer) => (bytes += chunk.length) <= MAX_BODY_BYTES && chunks.push(chunk));
    request.on("error", () => refuse("the body was cut off", 400));
    request.on("end", () => (bytes > MAX_BODY_BYTES ? refuse("", 413) : resolve(Buffer.concat(chunks))));
  }).finally(() => clearTimeout(timer));
}

function parseBody(bytes: Buffer): Table {
  if (bytes.length === 0) return {};
  const body = isUtf8(bytes) ? parseTable(bytes.toString()) : "it is not UTF-8";
  if (typeof body === "string") throw new Refusal(`the body is refused: ${body}`);
  return body;
}
