/** A constructor that a process sees in place of one of Node's. The two share their prototype. */
import type { Callback } from "../callback";
import type { Scope } from "../scope";

/** Runs one of Node's constructors for its stand-in, whether that was called, constructed or inherited from. */
export function construct<T>(Host: new () => T, StandIn: object, self: unknown, target: unknown, args: unknown[]): T {
  if (target !== undefined) return Reflect.construct(Host, args, target === StandIn ? Host : (target as Callback)) as T;
  if (!(self instanceof Host)) return Reflect.construct(Host, args) as T;
  Reflect.apply(Host, self, args);
  return self;
}

/** Makes `StandIn` the constructor of `Host`'s instances, for this process. */
export function standIn({ realm }: Scope, StandIn: { prototype: unknown }, Host: { prototype: object }): unknown {
  StandIn.prototype = Host.prototype;
  realm.localize(Host.prototype, "constructor", StandIn);
  return Object.setPrototypeOf(StandIn, Host);
}
