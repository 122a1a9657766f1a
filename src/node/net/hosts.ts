/** The hosts of the simulated machine: its loopback interface, and no other. */
import { isIPv4, isIPv6, SocketAddress } from "node:net";
import type { Kernel } from "../../sim/kernel";
import { NODE_MAJOR } from "../version";

export const LOOPBACK = { 4: "127.0.0.1", 6: "::1" } as const;
export const IPV4_IN_IPV6 = "::ffff:";

/** "simulated" is `os.hostname()`. */
const LOCAL_NAME = /^(localhost\.?|simulated)$/i;

/** No resolver has an answer for a name that breaks the rules of names, or that ends in the reserved `.invalid`. */
const NO_SUCH_NAME = /[ !-,/;-@[-^`{-~]|[^.]{64}|\.\.|(?:^|\.)invalid\.?$/i;
const MAX_SOCKET_PATH_BYTES = 108;

export const isNoHost = (host: string): boolean => NO_SUCH_NAME.test(host);

/** A socket's address holds only so much. Node 24 refuses a longer path, and earlier versions cut it. */
export function socketPath(path: string): string | undefined {
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return path;
  return NODE_MAJOR >= 24 ? undefined : Buffer.from(path).toString("utf8", 0, MAX_SOCKET_PATH_BYTES);
}

export const isLocalName = (host: string): boolean => LOCAL_NAME.test(host);

/** The usual spelling of a loopback or wildcard address. Undefined for anything else. */
export function localAddress(host: string): string | undefined {
  if (host === LOOPBACK[4] || host === LOOPBACK[6] || host === "::" || host === "0.0.0.0") return host;
  if (isIPv4(host)) return host.startsWith("127.") ? host : undefined;
  if (!isIPv6(host)) return undefined;
  const { address } = new SocketAddress({ address: host, family: "ipv6" });
  if (address.startsWith(IPV4_IN_IPV6) && address.includes("."))
    return localAddress(address.slice(IPV4_IN_IPV6.length));
  return address === LOOPBACK[6] || address === "::" ? address : undefined;
}

export function endpoint(address: string, port: number): { address: string; family: string; port: number } {
  return { address, family: address.includes(":") ? "IPv6" : "IPv4", port };
}

export function refuseHost(kernel: Kernel, host: string): never {
  return kernel.refuse(
    `the host "${host}"`,
    "Only localhost, 127.x.x.x, ::1 and Unix sockets exist on the simulated machine. Start a stand-in server on localhost in the spec, " +
      "and give the code its address.",
  );
}
