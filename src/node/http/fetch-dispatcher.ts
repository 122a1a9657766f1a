/** A request of `fetch` through a dispatcher that the program has given it: an agent, a proxy or a mock of the undici package. */
import type { IncomingMessage } from "node:http";
import { Readable } from "node:stream";
import type { Scope } from "../scope";
import { DEFAULT_HEADERS } from "./fetch-exchange";
import type { Outgoing } from "./fetch-request";

/** Where Node's `fetch` looks for the one that serves every request. The newer comes first. */
const GLOBAL_KEYS = [2, 1].map((version) => Symbol.for(`undici.globalDispatcher.${version}`));

interface Reply {
  statusCode: number;
  statusText?: string;
  headers: Record<string, string | string[]>;
  body: Readable;
}

export interface Dispatcher {
  request(options: object): Promise<Reply>;
}

export function dispatcherFor({ global, kernel }: Scope, init: RequestInit | undefined): Dispatcher | undefined {
  const dispatcher: unknown =
    init?.dispatcher ?? GLOBAL_KEYS.map((key) => Reflect.get(global, key) as unknown).find(Boolean);
  if (dispatcher && typeof (dispatcher as Dispatcher).request !== "function")
    kernel.refuse("a dispatcher of fetch that has no request method", "Derive it from undici's Dispatcher.");
  return dispatcher as Dispatcher | undefined;
}

/** Rejects as `exchange` does. */
export async function dispatch(
  dispatcher: Dispatcher,
  { url, method, headers: given, body, signal }: Outgoing,
  failure: (cause: unknown) => Error,
): Promise<IncomingMessage> {
  const defaults = DEFAULT_HEADERS.filter(([name]) => !given.some(([other]) => other.toLowerCase() === name));
  let reply: Reply;
  try {
    reply = await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method,
      headers: Object.fromEntries([...given, ...defaults]),
      body: body instanceof ReadableStream ? Readable.from(body) : body,
      signal,
    });
  } catch (cause) {
    throw signal?.aborted ? signal.reason : failure(cause);
  }
  const { statusCode, statusText: statusMessage = "", headers } = reply;
  const rawHeaders = Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => [name, value]),
  );
  return Object.assign(reply.body, { statusCode, statusMessage, headers, rawHeaders }) as unknown as IncomingMessage;
}
