// JSON over HTTP. A handler runs only once the whole body has arrived and, unless it is raw, is a JSON object.
import { isUtf8 } from "node:buffer";
import { createServer } from "node:http";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { Refusal, log, messageOf } from "./errors";
import { isTable } from "./files";
import type { Table } from "./files";

export const MAX_BODY_BYTES = 64 * 1024;

/** The names under which a client on this machine reaches 127.0.0.1. */
const LOCAL_HOST = /^(127\.0\.0\.1|\[::1\]|0\.0\.0\.0|([\w-]+\.)*localhost\.?)(:\d+)?$/i;

export interface Incoming {
  body: Table;
  bytes: Buffer;
  name: string;
  request: IncomingMessage;
  response: ServerResponse;
}

export interface Route {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** A segment `{name}` matches any, and is handed over decoded. */
  path: string;
  /** It parses `bytes` itself, and its `body` is empty. */
  raw?: true;
  /** Gives the reply, or nothing if it has taken over the response. */
  handle(incoming: Incoming): object | void | Promise<object | void>;
}

export interface ServerSettings {
  timeoutMs: number;
  /** They go with each reply that a handler does not write itself. */
  headers?: Table<string>;
  maxBodyBytes?: number;
  /** Throws to refuse a request, before its route is looked for. */
  admit?(request: IncomingMessage, response: ServerResponse): void;
  /** The body of an error. */
  describeError?(message: string, status: number): object;
}

export function serve(routes: readonly Route[], settings: ServerSettings): Server {
  const { timeoutMs, headers, maxBodyBytes = MAX_BODY_BYTES, admit, describeError = (error) => ({ error }) } = settings;
  return createServer(async (request, response) => {
    let status = 200;
    let text: string;
    try {
      const bytes = await readBody(request, timeoutMs, maxBodyBytes);
      refuseWebPages(request);
      admit?.(request, response);
      const { route, name } = find(routes, request);
      const reply = await route.handle({ body: route.raw ? {} : parseBody(bytes), bytes, name, request, response });
      if (!reply) return;
      text = JSON.stringify(reply);
    } catch (error) {
      status = error instanceof Refusal ? error.status : 500;
      text = JSON.stringify(describeError(messageOf(error), status));
      if (status === 500) log(`${request.method} ${request.url?.split("?")[0]}: ${messageOf(error)}`);
    }
    if (response.headersSent) return void response.end();
    response.writeHead(status, {
      ...headers,
      ...(!request.complete && { connection: "close" }),
      "content-type": "application/json",
      "content-length": Buffer.byteLength(text),
    });
    response.end(text);
  });
}

/**
 * Any page can make a browser post to this port, and that request has an Origin. A page that points its own name at
 * 127.0.0.1 can also read the reply to a GET, which has none, but has that name as its Host.
 */
function refuseWebPages({ headers: { origin, host = "localhost" } }: IncomingMessage): void {
  if (origin !== undefined) throw new Refusal("requests from web pages are not served", 403);
  if (!LOCAL_HOST.test(host)) throw new Refusal("the Host header must be localhost or 127.0.0.1", 403);
}

function find(routes: readonly Route[], { method, url = "" }: IncomingMessage): { route: Route; name: string } {
  const [path = ""] = url.split("?");
  const segments = path.split("/");
  const fitting = routes.filter((route) => {
    if (!route.path.includes("{name}")) return route.path === path;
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
function readBody(request: IncomingMessage, timeoutMs: number, maxBytes: number): Promise<Buffer> {
  let timer: NodeJS.Timeout;
  return new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const refuse = (message: string, status: number): void =>
      reject(
        bytes > maxBytes
          ? new Refusal(`the body is too large: the limit is ${maxBytes} bytes`, 413)
          : new Refusal(message, status),
      );
    timer = setTimeout(refuse, timeoutMs, `the body did not arrive whole within ${timeoutMs} ms`, 408);
    request.on("data", (chunk: Buffer) => (bytes += chunk.length) <= maxBytes && chunks.push(chunk));
    request.on("error", () => refuse("the body was cut off", 400));
    request.on("end", () => (bytes > maxBytes ? refuse("", 413) : resolve(Buffer.concat(chunks))));
  }).finally(() => clearTimeout(timer));
}

function parseBody(bytes: Buffer): Table {
  const body = bytes.length === 0 ? {} : parseJson(bytes);
  if (!isTable(body)) throw new Refusal("the body is refused: it is not a JSON object");
  return body;
}

export function parseJson(bytes: Buffer): unknown {
  if (!isUtf8(bytes)) throw new Refusal("the body is refused: it is not UTF-8");
  try {
    return JSON.parse(bytes.toString().replace(/^\uFEFF/, ""));
  } catch (error) {
    // The parser's own message may quote the body, and so a secret.
    const place = / at position \d+/.exec(messageOf(error))?.[0] ?? "";
    throw new Refusal(`the body is refused: it is not valid JSON${place}`);
  }
}
