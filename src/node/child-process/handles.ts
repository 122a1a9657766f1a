/** Sockets and servers that are sent to another process along with a message. */
import net from "node:net";
import type { Address } from "../../types/syscall";
import { codedError } from "../fs/errors";
import type { HostSocket } from "../net/internals";
import { adoptListener, Listener } from "../net/server";
import { StreamHandle, TcpHandle } from "../net/stream-handle";
import type { Scope } from "../scope";

/** All that the receiver needs besides the channel. */
export type HandleFacts = { listensOn: Address } | { tcp: Pick<TcpHandle, "local" | "peer"> | undefined };

export interface Parcel {
  channel: number;
  facts: HandleFacts;
  /** Makes the sender let go of it, if it is a socket. */
  giveUp(): void;
}

type ServedSocket = HostSocket & { server?: { _connections: number }; _server?: unknown };

function giveUp(socket: ServedSocket, handle: StreamHandle): void {
  if (socket.server) socket.server._connections--;
  socket._handle = socket._server = null;
  socket.setTimeout(0);
  handle.close();
}

/** Nothing, if it is closed. The message then goes alone. */
export function toParcel(given: unknown): Parcel | undefined {
  const handle = given instanceof net.Socket || given instanceof net.Server ? (given as HostSocket)._handle : given;
  if (!handle) return undefined;
  if (!(handle instanceof Listener || handle instanceof StreamHandle))
    throw codedError("ERR_INVALID_HANDLE_TYPE", "This handle type cannot be sent", TypeError);
  const { channel } = handle;
  if (channel === undefined) return undefined;
  if (handle instanceof Listener) return { channel, facts: { listensOn: handle.boundTo }, giveUp: () => undefined };
  const tcp = handle instanceof TcpHandle ? { local: handle.local, peer: handle.peer } : undefined;
  return { channel, facts: { tcp }, giveUp: () => given !== handle && giveUp(given as ServedSocket, handle) };
}

export function openParcel(scope: Scope, channel: number, facts: HandleFacts): net.Socket | net.Server {
  const { kernel } = scope;
  scope.builtin("net");
  if ("listensOn" in facts) return adoptListener(kernel, channel, facts.listensOn);
  const handle = facts.tcp
    ? Object.assign(new TcpHandle(kernel, channel), facts.tcp)
    : new StreamHandle(kernel, channel);
  return new net.Socket({ handle, readable: true, writable: true } as net.SocketConstructorOpts);
}
