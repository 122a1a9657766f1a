/**
 * Stand-ins for what would reach outside the simulated machine. They can be imported, destructured, subclassed and
 * promisified, and their constants can be read. Calling or constructing one stops the run with its name.
 */
import { EventEmitter } from "node:events";
import type { Kernel } from "../sim/kernel";
import { hostModule } from "./host-modules";
import { defineLazy, memoize } from "./lazy";
import type { Factory, Members } from "./scope";

const FUNCTION_KEYS = new Set(["length", "name", "prototype", "arguments", "caller", "constructor"]);

export function refusing(kernel: Kernel, feature: string, remedy?: string): () => never {
  return function refused(): never {
    return kernel.refuse(feature, remedy);
  };
}

/** An object whose `methods` are all refused. */
export function refusingAll(kernel: Kernel, owner: string, methods: readonly string[]): Members {
  const members: Members = {};
  for (const name of methods) members[name] = refusing(kernel, `${owner}.${name}`);
  return members;
}

function memberNames(host: object): string[] {
  const names = Object.getOwnPropertyNames(host);
  const prototype = Object.getPrototypeOf(host) as object | null;
  const isInstance = typeof host === "object" && prototype !== null && prototype !== Object.prototype;
  if (isInstance && prototype !== EventEmitter.prototype) names.push(...Object.getOwnPropertyNames(prototype));
  return names.filter((name) => !FUNCTION_KEYS.has(name) && !name.startsWith("_"));
}

/** Mirrors `host` with every function in it refused, but for those named in `pure`. */
export function refusingCopy(kernel: Kernel, feature: string, host: unknown, pure: readonly string[] = []): unknown {
  if (host === null || (typeof host !== "object" && typeof host !== "function")) return host;
  if (Array.isArray(host)) return host.map((item: unknown) => refusingCopy(kernel, feature, item));

  let mirror: object;
  if (typeof host === "function")
    mirror = Object.defineProperty(refusing(kernel, feature), "name", { value: host.name });
  else mirror = host instanceof EventEmitter ? new EventEmitter() : {};

  for (const name of memberNames(host)) {
    defineLazy(mirror, name, () => {
      const member = (host as Members)[name];
      return pure.includes(name) ? member : refusingCopy(kernel, `${feature}.${name}`, member);
    });
  }
  return mirror;
}

export function unsupportedModule(name: string, pure?: readonly string[]): Factory<Members> {
  return ({ kernel }) => refusingCopy(kernel, name, hostModule(name), pure) as Members;
}

/**
 * A module with the `pure` members of the host's and those that `simulate` makes. Any other member is refused, so what
 * a newer Node adds is never let through unseen. A simulated member that this Node lacks is left out.
 */
export function partlySimulated(name: string, pure: readonly string[], simulate: Factory<Members>): Factory<Members> {
  const shape = memoize(() => {
    const host = hostModule(name);
    const keys = Object.getOwnPropertyNames(host);
    const shared = Object.fromEntries(keys.map((key) => [key, pure.includes(key) ? host[key] : undefined]));
    return { host, shared, others: keys.filter((key) => !pure.includes(key)) };
  });
  return (scope) => {
    const { host, shared, others } = shape();
    const simulated = simulate(scope);
    const module = { ...shared };
    for (const key of others) {
      if (key in simulated) module[key] = simulated[key];
      else if (typeof host[key] === "function") module[key] = refusing(scope.kernel, `${name}.${key}`);
      else module[key] = refusingCopy(scope.kernel, `${name}.${key}`, host[key]);
    }
    return module;
  };
}
