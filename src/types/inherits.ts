import { types } from "node:util";

/** `instanceof` for a value from the code under test. It never asks a proxy, whose traps may throw or have been revoked. */
export function inherits<T>(value: unknown, { prototype }: { prototype: T }): value is T {
  let link = value;
  while (typeof link === "object" && link !== null && !types.isProxy(link)) {
    link = Object.getPrototypeOf(link);
    if (link === prototype) return true;
  }
  return false;
}
