/** The resolvers of `node:dns`. They answer for the machine's own name, as a local stub resolver does, and for no other. */
import { restorable } from "../../heap/recording";
import type { Kernel } from "../../sim/kernel";
import type { Callback } from "../callback";
import { invalidType, requireFunction } from "../errors";
import { hostModule } from "../host-modules";
import type { Members } from "../scope";
import { isLocalName, localAddress, LOOPBACK, refuseHost } from "./hosts";

const STUB_RESOLVER = "127.0.0.53";
const ADDRESSES: Record<string, string> = { A: LOOPBACK[4], AAAA: LOOPBACK[6] };
const TYPES: Record<string, string> = { resolve: "A", resolve4: "A", resolve6: "AAAA" };

/** The records, or the error that takes their place. */
function answer(kernel: Kernel, method: string, name: unknown, option: unknown): unknown[] | Error {
  if (typeof name !== "string") throw invalidType("name", "of type string", name);
  if (method === "reverse") return localAddress(name) ? ["localhost"] : refuseHost(kernel, name);
  if (!isLocalName(name)) refuseHost(kernel, name);
  const type =
    (method === "resolve" && typeof option === "string" ? option : TYPES[method]) ?? method.slice("resolve".length);
  const address = ADDRESSES[type];
  if (address) return [(option as { ttl?: boolean } | undefined)?.ttl ? { address, ttl: 0 } : address];
  const syscall = `query${type}`;
  return Object.assign(new Error(`${syscall} ENODATA ${name}`), { code: "ENODATA", syscall, hostname: name });
}

/** `Resolver`, and the functions of the default one. With `promises`, those of `dns.promises`. */
export function createResolvers(kernel: Kernel, promises: boolean): Members {
  const later = (outcome: unknown, callback: Callback): void =>
    void kernel.setImmediate(() => (outcome instanceof Error ? callback(outcome) : callback(null, outcome)));
  const query = (method: string): Callback =>
    function (name, ...rest) {
      const outcome = answer(kernel, method, name, rest[0]);
      if (promises)
        return new Promise((resolve, reject) =>
          later(outcome, (error, found) => (error ? reject(error) : resolve(found))),
        );
      const callback = rest.at(-1);
      requireFunction(callback);
      return later(outcome, callback);
    };
  const methods = Object.keys(hostModule("dns")).filter((name) => /^(resolve|reverse)/.test(name));
  const queries = Object.fromEntries(methods.map((method) => [method, query(method)]));

  class Resolver {
    private servers = [STUB_RESOLVER];

    getServers(): string[] {
      return [...this.servers];
    }

    setServers(servers: readonly string[]): void {
      this.servers = [...servers];
    }

    cancel(): void {}

    setLocalAddress(): void {}
  }
  Object.assign(Resolver.prototype, queries);
  const shared = restorable(new Resolver());
  return {
    ...queries,
    Resolver,
    getServers: () => shared.getServers(),
    setServers: (servers: string[]) => shared.setServers(servers),
  };
}
