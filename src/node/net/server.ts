/** `net.Server` is Node's own class too, over a listening channel of the machine in place of libuv's handle. */
import { errorMonitor, type EventEmitter } from "node:events";
import net from "node:net";
import type { Kernel, Subscription } from "../../sim/kernel";
import { type Address, type ChannelEvent, Errno } from "../../types/syscall";
import type { Callback } from "../callback";
import { renumbered } from "../error-numbers";
import type { Scope } from "../scope";
import { notFound } from "./dns";
import { endpoint, IPV4_IN_IPV6, LOOPBACK, networkAddress, noteUnknownHost, ownAddress, socketPath } from "./hosts";
import { normalizeArgs, socketError, statusOf } from "./internals";
import { createListenerSharing } from "./sharing";
import { simulateSockets } from "./socket";
import { StreamHandle, TcpHandle } from "./stream-handle";

/** libuv's flags for `readableAll` and `writableAll`, and the permissions that each adds. */
const ACCESS_FOR_ALL = [
  [1, 0o444],
  [2, 0o222],
] as const;
const PERMISSIONS = 0o7777;
const NO_PORT = -1;
/** libuv's flags for `ipv6Only` and `reusePort`. */
const [IPV6_ONLY, REUSE_PORT] = [1, 2];
const EXCLUSIVE = Symbol("exclusive");

interface HostServer extends net.Server {
  _handle: Listener | null;
  [EXCLUSIVE]?: boolean;
  _listen2(address: string | null, port: number, ...rest: unknown[]): void;
}

type ListenOptions = net.ListenOptions & { reusePort?: boolean; fd?: number; handle?: unknown; _handle?: unknown };

const prototype = net.Server.prototype as HostServer;
const { listen, _listen2 } = prototype;

export class Listener {
  /** Node sets it. */
  declare onconnection: (status: number, client: StreamHandle) => void;
  /** The name under which it shares its address with the other workers of a cluster. */
  pool: string | undefined;
  protected readonly kernel: Kernel;
  protected port = 0;
  /** Undefined if nothing can listen there. */
  readonly #address: Address | undefined;
  readonly #flags: number;
  #channel: number | undefined;
  #adopted: { channel: number; port: number } | undefined;
  #subscription: Subscription | undefined;

  constructor(kernel: Kernel, address: Address | undefined, flags = 0) {
    this.kernel = kernel;
    this.#flags = flags;
    this.#address = address;
  }

  get channel(): number | undefined {
    return this.#channel;
  }

  get boundTo(): Address {
    const address = this.#address as Address;
    return "path" in address ? address : { ...address, port: this.port };
  }

  /** It is to take connections from a channel that another process listens on too. */
  adopt(channel: number): this {
    this.#adopted = { channel, port: this.#address && "port" in this.#address ? this.#address.port : 0 };
    return this;
  }

  listen(): number {
    if (this.#address === undefined) return statusOf("EINVAL");
    if (this.#channel !== undefined) return 0;
    const [ipv6Only, reusePort] = [(this.#flags & IPV6_ONLY) !== 0, (this.#flags & REUSE_PORT) !== 0];
    const result =
      this.#adopted ??
      this.kernel.call({ name: "listen", address: this.#address, ipv6Only, reusePort, pool: this.pool });
    // libuv reports a missing folder as Windows does.
    if (result instanceof Errno) return statusOf(result.code === "ENOENT" ? "EACCES" : result.code);
    ({ channel: this.#channel, port: this.port } = result);
    this.#subscription = this.kernel.subscribe(result.channel, (event) => {
      if (event.type === "connection") this.onconnection(0, this.accept(event));
    });
    return 0;
  }

  protected accept({ channel }: ChannelEvent & { type: "connection" }): StreamHandle {
    return new StreamHandle(this.kernel, channel);
  }

  /** A path that starts with a zero byte is in Linux's abstract namespace, and has no file. */
  get #file(): string | undefined {
    const address = this.#address;
    return address && "path" in address && !address.path.startsWith("\0") ? address.path : undefined;
  }

  fchmod(flags: number): number {
    const path = this.#file;
    if (path === undefined) return statusOf("EINVAL");
    const status = this.kernel.call({ name: "stat", path });
    if (status instanceof Errno) return statusOf(status.code);
    const mode = ACCESS_FOR_ALL.reduce((sum, [flag, bits]) => (flags & flag ? sum | bits : sum), status.mode);
    const result = this.kernel.call({ name: "chmod", path, mode: mode & PERMISSIONS });
    return result instanceof Errno ? statusOf(result.code) : 0;
  }

  close(): void {
    const channel = this.#channel;
    if (channel === undefined) return;
    this.#channel = this.#subscription = undefined;
    // As libuv does, even if the name is another server's by now.
    if (this.#file !== undefined && !this.pool && !this.#adopted)
      this.kernel.call({ name: "unlink", path: this.#file });
    this.kernel.call({ name: "release", channel });
  }

  ref(): void {
    if (this.#subscription !== undefined) this.#subscription.referenced = true;
  }

  unref(): void {
    if (this.#subscription !== undefined) this.#subscription.referenced = false;
  }
}

class TcpListener extends Listener {
  readonly #host: string;

  constructor(kernel: Kernel, host: string, port: number, flags: number | undefined) {
    super(kernel, { host, port }, flags);
    this.#host = host;
  }

  protected override accept({ channel, port, address }: ChannelEvent & { type: "connection" }): StreamHandle {
    const handle = new TcpHandle(this.kernel, channel);
    const host = this.#host;
    const seen = (v4: string): string => (host === "::" ? IPV4_IN_IPV6 + v4 : host === LOOPBACK[6] ? host : v4);
    const own = (address && this.kernel.host.address) || LOOPBACK[4];
    handle.local = endpoint(host === "::" || host === "0.0.0.0" ? seen(own) : host, this.port);
    handle.peer = endpoint(seen(address ?? LOOPBACK[4]), port);
    return handle;
  }

  getsockname(into: object): number {
    Object.assign(into, endpoint(this.#host, this.port));
    return 0;
  }
}

const listenerFor = (kernel: Kernel, address: Address | undefined, flags?: number): Listener =>
  address && "port" in address
    ? new TcpListener(kernel, address.host, address.port, flags)
    : new Listener(kernel, address);

function startListening(server: HostServer, address: Address): void {
  if ("path" in address) _listen2.call(server, address.path, NO_PORT, NO_PORT);
  else _listen2.call(server, address.host, address.port, net.isIP(address.host));
}

/** For a server that another process has sent. */
export function adoptListener(kernel: Kernel, channel: number, address: Address): net.Server {
  const server = new net.Server() as HostServer;
  server._handle = listenerFor(kernel, address).adopt(channel);
  startListening(server, address);
  return server;
}

function failLater(server: HostServer, error: Error): HostServer {
  process.nextTick(() => server.emit("error", error));
  return server;
}

function notOwn(kernel: Kernel, host: string, port: number | undefined): Error {
  const known = networkAddress(kernel, host);
  if (!known) noteUnknownHost(kernel, host);
  if (!known && !net.isIP(host)) return notFound(host);
  const address = known ?? host;
  const message = `listen EADDRNOTAVAIL: address not available ${address}${port ? `:${port}` : ""}`;
  return renumbered(kernel.os, Object.assign(socketError("EADDRNOTAVAIL", "listen"), { message, address, port }));
}

/** Node would ask the host's resolver about a name, and the host's cluster about a port. */
function listenLocally(kernel: Kernel, server: HostServer, args: unknown[]): unknown {
  const [given, listener] = normalizeArgs<ListenOptions>(args);
  const handle = given._handle ?? given.handle ?? given;
  if (handle instanceof Listener) {
    server._handle = handle;
    if (listener) server.once("listening", listener);
    startListening(server, handle.boundTo);
    return server;
  }
  if ((given.handle ?? given._handle) != null) kernel.refuse("listening on a handle", "Listen on a port or a path.");
  if (typeof given.fd === "number" && given.fd >= 0) {
    // No descriptor is a listening socket, since nothing starts a process with one.
    const error = Object.assign(socketError("EINVAL", "listen"), { message: "listen EINVAL: invalid argument" });
    return failLater(server, renumbered(kernel.os, error));
  }
  server[EXCLUSIVE] = Boolean(given.exclusive || given.reusePort);
  // On Node 20 a spread would give each copy a hidden class of its own.
  const options: ListenOptions = Object.assign({}, given, { exclusive: true });
  if (args.length === 0 || typeof args[0] === "function") options.port = 0;
  const { host } = options;
  if (host && typeof host === "string" && "port" in options) {
    options.host = ownAddress(kernel, host);
    if (!options.host) return failLater(server, notOwn(kernel, host, options.port));
  }
  return Reflect.apply(listen, server, [options, listener as Callback]);
}

/** Makes every server of this process a simulated one. */
export function simulateServers(scope: Scope): true {
  const { kernel, realm } = scope;
  scope.get(simulateSockets);
  realm.localize(prototype, "listen", function listen(this: HostServer, ...args: unknown[]) {
    return listenLocally(kernel, this, args);
  });
  realm.localize(
    prototype,
    "_listen2",
    function (this: HostServer, name: string | null, port: number, ...rest: unknown[]) {
      const host = name ?? "::";
      const path = port === NO_PORT ? socketPath(host) : undefined;
      const address = port !== NO_PORT ? { host, port } : path ? { path } : undefined;
      const shares = address && !this[EXCLUSIVE] && !this._handle;
      const shared = shares ? scope.get(createListenerSharing).share?.(this, address, name) : undefined;
      this._handle ??= listenerFor(kernel, shared?.address ?? address, rest[3] as number | undefined);
      this._handle.pool ??= shared?.pool;
      startListening(this, port === NO_PORT ? { path: host } : { host, port });
      // Node has made its error by now, and emits it in the next tick.
      if (!this._handle)
        (this as EventEmitter).prependOnceListener(errorMonitor, (error) => renumbered(kernel.os, error));
    },
  );
  return true;
}
