/** `node:dns`. It can look up the simulated hosts. No question ever goes to a resolver. */
import { ADDRCONFIG, ALL, V4MAPPED } from "node:dns";
import { isIP } from "node:net";
import { promisify } from "node:util";
import { restorable } from "../../heap/recording";
import { setMember } from "../../types/members";
import { invalidType, invalidValue, requireFunction } from "../errors";
import { unsupportedModule } from "../unsupported";
import type { Callback } from "../callback";
import type { Members, Scope } from "../scope";
import { IPV4_IN_IPV6, isLocalName, isNoHost, LOOPBACK, networkAddress, noteUnknownHost } from "./hosts";
import { createResolvers } from "./resolver";

export interface Answer {
  address: string;
  family: number;
}

type Options = number | null | undefined | { family?: number | string; all?: boolean; hints?: number };

/** libuv's `UV_EAI_NONAME`. */
const NO_NAME_ERRNO = -3008;

const unsupported = unsupportedModule("dns");

export function notFound(hostname: string): Error {
  const details = { errno: NO_NAME_ERRNO, code: "ENOTFOUND", syscall: "getaddrinfo", hostname };
  return Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), details);
}

function answer({ kernel }: Scope, host: unknown, options: Options): Answer | Answer[] | Error {
  if (typeof host !== "string") throw invalidType("hostname", "of type string", host);
  const { family, all = false, hints = 0 } = typeof options === "number" ? { family: options } : (options ?? {});
  if (hints & ~(ADDRCONFIG | ALL | V4MAPPED)) throw invalidValue("hints", hints);
  const wanted = family === 6 || family === "IPv6" ? 6 : 4;
  let found: Answer;
  if (isIP(host) !== 0) found = { address: host, family: isIP(host) };
  else if (isNoHost(host)) return notFound(host);
  else if (isLocalName(kernel, host)) found = { address: LOOPBACK[wanted], family: wanted };
  else {
    const address = networkAddress(kernel, host);
    if (!address) noteUnknownHost(kernel, host);
    if (!address || (wanted === 6 && !(hints & V4MAPPED))) return notFound(host);
    found = { address: wanted === 6 ? IPV4_IN_IPV6 + address : address, family: wanted };
  }
  return all ? [found] : found;
}

export function createLookup(scope: Scope): Callback {
  return function lookup(host, ...rest) {
    const [options, callback] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
    requireFunction(callback);
    const found = answer(scope, host, options as Options);
    scope.kernel.setImmediate(() => {
      if (found instanceof Error) callback(found);
      else if (Array.isArray(found)) callback(null, found);
      else callback(null, found.address, found.family);
    });
  };
}

export function createDns(scope: Scope): Members {
  const defaults = restorable({ order: "verbatim" });
  const ordering = {
    getDefaultResultOrder: (): string => defaults.order,
    setDefaultResultOrder: (value: string): void => void (defaults.order = value),
  };
  function lookup(host: unknown, options?: Options): Promise<unknown> {
    const found = answer(scope, host, options);
    return new Promise((resolve, reject) =>
      scope.kernel.setImmediate(() => (found instanceof Error ? reject : resolve)(found)),
    );
  }
  const dns = unsupported(scope);
  Object.assign(dns.promises as Members, ordering, createResolvers(scope.kernel, true), { lookup });
  return Object.assign(dns, ordering, createResolvers(scope.kernel, false), {
    lookup: setMember(scope.get(createLookup), promisify.custom, lookup),
  });
}
