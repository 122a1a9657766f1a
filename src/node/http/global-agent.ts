/** The `globalAgent` of `http` and `https`. Node's client reads it from its own module, where each process's is swapped in. */
import type { Agent, AgentOptions } from "node:http";
import type { Members, Scope } from "../scope";

const OPTIONS: AgentOptions = { keepAlive: true, scheduling: "lifo", timeout: 5000 };

interface HostModule {
  Agent: typeof Agent;
  globalAgent: Agent;
}

export function withGlobalAgent({ realm }: Scope, module: Members, host: HostModule): Members {
  realm.localize(host, "globalAgent", new host.Agent(OPTIONS));
  return Object.defineProperty(module, "globalAgent", {
    enumerable: true,
    configurable: true,
    get: () => host.globalAgent,
    set: (agent: Agent) => void (host.globalAgent = agent),
  });
}
