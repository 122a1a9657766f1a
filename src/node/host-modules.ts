/** Node's real builtin modules. */
import { memoize } from "./lazy";
import type { Factory, Members } from "./scope";

/** Loads on demand: most of Node's modules are never needed, and some are slow to load. */
export function hostModule<T = Members>(name: string): T {
  return process.getBuiltinModule(`node:${name}`) as T;
}

/** A pure module. Each process gets a copy, so that patching it affects no other. */
export function copiedModule(name: string): Factory<Members> {
  const shared = memoize(() => ({ ...hostModule(name) }));
  return () => ({ ...shared() });
}
