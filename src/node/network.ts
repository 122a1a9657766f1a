/** Sockets are not simulated: these modules keep only their constants and pure functions. */
import { EventEmitter } from "node:events";
import { fencedModule, refusingAll } from "./fence";
import type { Factory, Members } from "./scope";

export const createNet = fencedModule("net", ["isIP", "isIPv4", "isIPv6", "BlockList", "SocketAddress"]);

/** Clients often make an agent as they load, long before any request. */
function withIdleAgent(name: string, pure: readonly string[]): Factory<Members> {
  const fenced = fencedModule(name, pure);
  return (scope) => {
    function Agent(this: Members | undefined, options?: object): unknown {
      const agent = this instanceof Agent ? this : (Object.create(Agent.prototype as object) as Members);
      return Object.assign(agent, { options: { ...options }, requests: {}, sockets: {}, freeSockets: {} });
    }
    Object.setPrototypeOf(Agent.prototype, EventEmitter.prototype);
    Object.assign(Agent.prototype, refusingAll(scope.kernel, `${name}.Agent`, ["addRequest", "createConnection"]), {
      destroy(): void {},
    });
    return Object.assign(fenced(scope), { Agent, globalAgent: Agent.call(undefined) });
  };
}

export const createHttp = withIdleAgent("http", ["validateHeaderName", "validateHeaderValue"]);
export const createHttps = withIdleAgent("https", []);
export const createHttp2 = fencedModule("http2", ["getDefaultSettings", "getPackedSettings", "getUnpackedSettings"]);
export const createTls = fencedModule("tls", ["checkServerIdentity", "getCiphers"]);
