/** `http.Server` and `https.Server` are Node's own, but for the list of connections and the `Date` of responses. */
import http from "node:http";
import type { Kernel } from "../../sim/kernel";
import { memoize } from "../lazy";
import { hiddenKey, type Keyed } from "../net/internals";
import { construct, standIn } from "../net/stand-in";
import type { Callback } from "../callback";
import type { Factory, Scope } from "../scope";
import { Connections } from "./connections";

const CONNECTIONS = Symbol("connections");

type Server = http.Server & { [CONNECTIONS]?: Connections };
type Message = http.OutgoingMessage & Keyed & { _storeHeader(firstLine: string, headers: unknown): void };
type Header = readonly [name: string, value: unknown];

const { _connectionListener: parseRequests } = http as unknown as Record<"_connectionListener", Callback>;
const { _storeHeader } = http.OutgoingMessage.prototype as Message;
const setHeadersKey = memoize(() => hiddenKey(new http.OutgoingMessage(), "kOutHeaders"));

function methodsOver({ close }: http.Server): Record<string, unknown> {
  return {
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
}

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

export function dateResponses({ kernel, realm }: Scope): void {
  realm.localize(
    http.OutgoingMessage.prototype,
    "_storeHeader",
    function (this: Message, line: string, headers: unknown) {
      storeDatedHeader(kernel, this, line, headers);
    },
  );
}

/** `event` is the one with which `Host` gets a socket to parse. */
export function serverClassFactory(Host: typeof http.Server, event: string): Factory<Callback> {
  const methods = Object.entries(methodsOver(Host.prototype));
  return (scope) => {
    for (const [name, method] of methods) scope.realm.localize(Host.prototype, name, method);
    function Server(this: unknown, ...args: unknown[]): Server {
      const server = construct<Server>(Host, Server, this, new.target, args);
      server[CONNECTIONS] = new Connections(scope.kernel, server);
      server.off("listening", server.listeners("listening").at(-1) as Callback).on("listening", onListening);
      return server.off(event, parseRequests).on(event, onConnection);
    }
    return standIn(scope, Server, Host) as Callback;
  };
}
