/** `node:https`: Node's own, over the simulated `http` and `tls`. */
import type http from "node:http";
import { hostModule } from "../host-modules";
import { memoize } from "../lazy";
import type { Members, Scope } from "../scope";
import { simulateTls } from "../tls";
import { partlySimulated } from "../unsupported";
import { createHttp } from ".";
import { withGlobalAgent } from "./global-agent";
import { serverClassFactory } from "./server";

const host = memoize(() => hostModule<typeof import("node:https")>("https"));
const serverClass = memoize(() => serverClassFactory(host().Server as typeof http.Server, "secureConnection"));

const simulated = partlySimulated("https", ["Agent", "get", "request"], (scope) => {
  const Server = serverClass()(scope);
  const createServer = (options?: unknown, listener?: unknown): unknown => Server(options, listener);
  return { Server, createServer, globalAgent: undefined };
});

export function createHttps(scope: Scope): Members {
  scope.get(createHttp);
  scope.get(simulateTls);
  return withGlobalAgent(scope, simulated(scope), host());
}
