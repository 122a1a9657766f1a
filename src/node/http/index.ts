/** `node:http`: Node's own server, client, agent and parser, over simulated sockets and on the simulated clock. */
import http from "node:http";
import { memoize } from "../lazy";
import { refusing } from "../unsupported";
import { simulateServers } from "../net/server";
import type { Members, Scope } from "../scope";
import { lendParsers } from "./parsers";
import { createServerClass } from "./server";

/** Those that connect do so through the methods of `net.Socket` that are swapped. */
const HOSTS_OWN = `Agent ClientRequest IncomingMessage METHODS OutgoingMessage STATUS_CODES ServerResponse
  _connectionListener get maxHeaderSize request validateHeaderName validateHeaderValue`.split(/\s+/);

const GLOBAL_AGENT_OPTIONS = { keepAlive: true, scheduling: "lifo", timeout: 5000 } as const;

/** Node's client reads it from its own module, where each process's is swapped in. */
const GLOBAL_AGENT: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get: () => http.globalAgent,
  set: (agent: http.Agent) => void (http.globalAgent = agent),
};

/** The others are not read, because some of them load undici. */
const shape = memoize(() => ({
  shared: Object.fromEntries(HOSTS_OWN.map((name) => [name, (http as unknown as Members)[name]])),
  others: Object.keys(http).filter((name) => !HOSTS_OWN.includes(name) && name !== "globalAgent"),
}));

export function createHttp(scope: Scope): Members {
  scope.get(simulateServers);
  lendParsers(scope);
  scope.realm.localize(http, "globalAgent", new http.Agent(GLOBAL_AGENT_OPTIONS));
  const Server = createServerClass(scope);
  const simulated: Members = {
    Server,
    createServer: (options?: unknown, listener?: unknown) => Server(options, listener),
    setMaxIdleHTTPParsers(): void {},
  };

  const { shared, others } = shape();
  const module = { ...shared };
  for (const name of others) module[name] = simulated[name] ?? refusing(scope.kernel, `http.${name}`);
  return Object.defineProperty(module, "globalAgent", GLOBAL_AGENT);
}
