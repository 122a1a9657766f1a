/** `http.Server` is Node's own class, but for the list of its connections and the `Date` of its responses. */
import http from "node:http";
import type { Kernel } from "../../sim/kernel";
import { memoize } from "../lazy";
import { hiddenKey, type Keyed } from "../net/internals";
import { construct, standIn } from "../net/stand-in";
import type { Callback } from "../callback";
import type { Scope } from "../scope";
import { Connections } from "./connections";

const CONNECTIONS = Symbol("connections");

type Server = http.Server & { [CONNECTIONS]?: Connections };
type Message = http.OutgoingMessage & Keyed & { _storeHeader(firstLine: string, headers: unknown): void };
type Header = readonly [name: string, value: unknown];

const { _connectionListener: parseRequests } = http as unknown as Record<"_connectionListener", Callback>;
const { _storeHeader } = http.OutgoingMessage.prototype as Message;
const { close } = http.Server.prototype;
const setHeadersKey = memoize(() => hiddenKey(new http.OutgoingMessage(), "kOutHeaders"));

const METHODS = {
  close(this: Server, ...args: []): unknown {
    this[CONNECTIONS]?.stopChecking();
    return close.apply(this, args);
  },
  closeAllConnections(this: Server): void {
    this[CONNECTIONS]?.closeAll();
  },
  closeIdleConnections(this: Server): void {
    this[CONNECTIONS]?.closeIdle();
  },
};

function onConnection(this: Server, socket: Parameters<Connections["add"]>[0]): void {
  parseRequests.call(this, socket);
  this[CONNECTIONS]?.add(socket);
}

function onListening(this: Server): void {
  this[CONNECTIONS]?.startChecking();
}

/** Node takes headers in four forms. Undefined for a list that it will reject. */
function toPairs(message: Message, headers: unknown): Header[] | undefined {
  if (!headers) return [];
  if (headers === message[setHeadersKey()]) return Object.values(headers as Record<string, Header>);
  if (!Array.isArray(headers)) return Object.entries(headers);
  if (Array.isArray(headers[0])) return [...(headers as Header[])];
  if (headers.length % 2 !== 0) return undefined;
  return headers.flatMap((name: string, at): Header[] => (at % 2 === 0 ? [[name, headers[at + 1]]] : []));
}

/** Node adds a date only where there is none, and then reads the real clock and sets a real timer. */
function storeDatedHeader(kernel: Kernel, message: Message, firstLine: string, headers: unknown): void {
  const pairs = message.sendDate ? toPairs(message, headers) : undefined;
  if (pairs !== undefined && !pairs.some(([name]) => String(name).toLowerCase() === "date")) {
    pairs.push(["Date", new Date(kernel.wallClock()).toUTCString()]);
  }
  _storeHeader.call(message, firstLine, pairs ?? headers);
}

export function createServerClass(scope: Scope): Callback {
  const { kernel, realm } = scope;
  for (const [name, method] of Object.entries(METHODS)) realm.localize(http.Server.prototype, name, method);
  realm.localize(
    http.OutgoingMessage.prototype,
    "_storeHeader",
    function (this: Message, line: string, headers: unknown) {
      storeDatedHeader(kernel, this, line, headers);
    },
  );

  function Server(this: unknown, ...args: unknown[]): Server {
    const server = construct<Server>(http.Server, Server, this, new.target, args);
    server[CONNECTIONS] = new Connections(kernel, server);
    server.off("listening", server.listeners("listening").at(-1) as Callback).on("listening", onListening);
    return server.off("connection", parseRequests).on("connection", onConnection);
  }
  return standIn(scope, Server, http.Server) as Callback;
}
