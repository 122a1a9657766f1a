/** TLS and HTTP/2 are not simulated. Their modules load, and keep their constants and pure functions. */
import { EventEmitter } from "node:events";
import type { Kernel } from "../../sim/kernel";
import { unsupportedModule, refusing } from "../unsupported";
import type { Factory, Members } from "../scope";

const REMEDY = "Have the spec use plain HTTP/1.1 or TCP on localhost, with a stand-in server for any other host.";

/** The host among the arguments of a call that connects: a URL, options, or a port and a host. */
function hostIn(args: unknown[]): string {
  for (const arg of args) {
    if (typeof arg === "string") return URL.canParse(arg) ? new URL(arg).hostname : arg;
    const { hostname, host } = Object(arg) as Members;
    if (typeof (hostname ?? host) === "string") return (hostname ?? host) as string;
  }
  return "localhost";
}

export function refuseEncrypted(kernel: Kernel, feature: string, ...args: unknown[]): never {
  return kernel.refuse(`${feature} to "${hostIn(args)}"`, REMEDY);
}

function refusedModule(name: string, pure: string[], clients: string[], servers: string[]): Factory<Members> {
  const unsupported = unsupportedModule(name, pure);
  return (scope) => {
    const { kernel } = scope;
    const module = unsupported(scope);
    for (const key of clients) module[key] = refuseEncrypted.bind(undefined, kernel, `${name}.${key}`);
    for (const key of servers) module[key] = refusing(kernel, `${name}.${key}`, REMEDY);
    return module;
  };
}

export const createTls = refusedModule("tls", ["checkServerIdentity", "getCiphers"], ["connect"], ["createServer"]);

export const createHttp2 = refusedModule(
  "http2",
  ["getDefaultSettings", "getPackedSettings", "getUnpackedSettings"],
  ["connect"],
  ["createServer", "createSecureServer"],
);

const refusedHttps = refusedModule("https", [], ["request", "get"], ["createServer"]);

/** Clients often make an agent as they load, long before any request. */
export const createHttps: Factory<Members> = (scope) => {
  function Agent(this: Members | undefined, options?: object): unknown {
    const agent = this instanceof Agent ? this : (Object.create(Agent.prototype as object) as Members);
    return Object.assign(agent, { options: { ...options }, requests: {}, sockets: {}, freeSockets: {} });
  }
  Object.setPrototypeOf(Agent.prototype, EventEmitter.prototype);
  Object.assign(Agent.prototype, {
    protocol: "https:",
    addRequest: refuseEncrypted.bind(undefined, scope.kernel, "https.Agent"),
    createConnection: refuseEncrypted.bind(undefined, scope.kernel, "https.Agent"),
    destroy(): void {},
  });
  return Object.assign(refusedHttps(scope), { Agent, globalAgent: Agent.call(undefined) });
};
