/** `node:http`: Node's own server, client, agent and parser, over simulated sockets and on the simulated clock. */
import http from "node:http";
import { memoize } from "../lazy";
import { refusing } from "../unsupported";
import { simulateServers } from "../net/server";
import type { Members, Scope } from "../scope";
import { withGlobalAgent } from "./global-agent";
import { lendParsers } from "./parsers";
import { dateResponses, serverClassFactory } from "./server";

/** Those that connect do so through the methods of `net.Socket` that are swapped. */
const HOSTS_OWN = `Agent ClientRequest IncomingMessage METHODS OutgoingMessage STATUS_CODES ServerResponse
  _connectionListener get maxHeaderSize request validateHeaderName validateHeaderValue`.split(/\s+/);

const createServerClass = serverClassFactory(http.Server, "connection");

/** The others are not read, because some of them load undici. */
const shape = memoize(() => ({
  shared: Object.fromEntries(HOSTS_OWN.map((name) => [name, (http as unknown as Members)[name]])),
  others: Object.keys(http).filter((name) => !HOSTS_OWN.includes(name) && name !== "globalAgent"),
}));

export function createHttp(scope: Scope): Members {
  scope.get(simulateServers);
  lendParsers(scope);
  dateResponses(scope);
  const Server = createServerClass(scope);
  const simulated: Members = {
    Server,
    createServer: (options?: unknown, listener?: unknown) => Server(options, listener),
    get WebSocket(): unknown {
      return scope.global.WebSocket;
    },
    setMaxIdleHTTPParsers(): void {},
  };

  const { shared, others } = shape();
  const module = { ...shared };
  for (const name of others) module[name] = simulated[name] ?? refusing(scope.kernel, `http.${name}`);
  return withGlobalAgent(scope, module, http);
}
