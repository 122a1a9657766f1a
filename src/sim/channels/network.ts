/** Who listens where. There is loopback and there are Unix paths; nothing leaves the simulated machine. */
import { Errno } from "../../types/syscall";
import type { Address, Syscall } from "../../types/syscall";
import type { FileTable } from "../disk";
import { W_OK } from "../disk/linux";
import { Endpoint } from "./endpoint";
import { ListenerPool } from "./listener-pool";

const FIRST_EPHEMERAL_PORT = 32_768;
const EPHEMERAL_PORTS = 28_232;
const FIRST_UNPRIVILEGED_PORT = 1024;

type Opened = { endpoint: Endpoint; port: number } | Errno;

/** The process on whose behalf its children listen. */
export interface PoolOwner {
  readonly alive: boolean;
  readonly files: FileTable;
}

interface Binding {
  host: string;
  port: number;
  endpoint: Endpoint;
  ipv6Only: boolean | undefined;
  reusePort: boolean | undefined;
}

function covers({ host: bound, ipv6Only }: Binding, host: string): boolean {
  return bound === host || (host.includes(":") ? bound === "::" : bound === "0.0.0.0" || (bound === "::" && !ipv6Only));
}

const clash = (a: Binding, b: Binding): boolean =>
  a.port === b.port && !(a.reusePort && b.reusePort) && (covers(a, b.host) || covers(b, a.host));

export class Network {
  private ports: Binding[] = [];
  /** By the inode of the socket file, or by its name in Linux's abstract namespace, which has no file. */
  private readonly paths = new Map<object | string, Endpoint>();
  /** By the endpoint that holds their address. */
  private readonly pools = new Map<Endpoint, { owner: PoolOwner; name: string; pool: ListenerPool }>();
  portsGiven = 0;

  listen({ address, ipv6Only, reusePort }: Omit<Syscall<"listen">, "name">, files: FileTable): Opened {
    const endpoint = new Endpoint("other");
    if ("path" in address) {
      const key = address.path.startsWith("\0") ? address.path : files.makeSocket(address.path);
      if (key instanceof Errno) return key;
      if (this.paths.has(key)) return new Errno("EADDRINUSE");
      this.paths.set(key, endpoint);
      endpoint.onClose = () => void this.paths.delete(key);
      return { endpoint, port: 0 };
    }
    const { host } = address;
    const port = address.port || this.freePort();
    if (port < FIRST_UNPRIVILEGED_PORT) return new Errno("EACCES");
    const binding = { host, port, endpoint, ipv6Only, reusePort };
    if (this.ports.some((bound) => clash(bound, binding))) return new Errno("EADDRINUSE");
    this.ports.push(binding);
    endpoint.onClose = () => void (this.ports = this.ports.filter((bound) => bound.endpoint !== endpoint));
    return { endpoint, port };
  }

  /** Listens together with all others that give this owner and `pool`. */
  joinPool(call: Syscall<"listen">, owner: PoolOwner): Opened {
    const { address, pool: name = "" } = call;
    let pool = [...this.pools.values()].find((known) => known.owner === owner && known.name === name)?.pool;
    if (!pool) {
      const opened = this.listen(call, owner.files);
      if (opened instanceof Errno) return opened;
      pool = new ListenerPool(opened.port, () => {
        this.pools.delete(opened.endpoint);
        opened.endpoint.release();
        // An owner that has died leaves the socket's file behind.
        if ("path" in address && owner.alive) owner.files.execute({ name: "unlink", path: address.path });
      });
      this.pools.set(opened.endpoint, { owner, name, pool });
    }
    return { endpoint: pool.join(), port: pool.port };
  }

  connect({ address, localPort }: Omit<Syscall<"connect">, "name">, files: FileTable): Opened {
    if (localPort && localPort < FIRST_UNPRIVILEGED_PORT) return new Errno("EACCES");
    if (localPort && this.ports.some(({ port }) => port === localPort)) return new Errno("EADDRINUSE");
    const bound = this.listenerAt(address, files) ?? new Errno("ECONNREFUSED");
    if (bound instanceof Errno) return bound;
    const listener = this.pools.get(bound)?.pool.next() ?? bound;
    const [client, server] = Endpoint.pair("path" in address ? "unix" : "tcp");
    const port = "path" in address ? 0 : localPort || this.freePort();
    client.listener = listener;
    listener.push({ type: "connection", endpoint: server, port });
    return { endpoint: client, port };
  }

  private listenerAt(address: Address, files: FileTable): Endpoint | Errno | undefined {
    if (!("path" in address)) {
      // Linux picks among those that share a port by the client's port.
      const sharing = this.ports.filter((bound) => bound.port === address.port && covers(bound, address.host));
      return sharing[this.portsGiven % sharing.length]?.endpoint;
    }
    const { path } = address;
    if (path.startsWith("\0")) return this.paths.get(path);
    const denial = files.execute({ name: "access", path, mode: W_OK });
    const key = denial instanceof Errno ? denial : files.inodeAt(path);
    return key instanceof Errno ? key : this.paths.get(key);
  }

  private freePort(): number {
    for (let tries = 0; ; tries++) {
      const port = FIRST_EPHEMERAL_PORT + (this.portsGiven++ % EPHEMERAL_PORTS);
      if (tries === EPHEMERAL_PORTS || !this.ports.some((bound) => bound.port === port)) return port;
    }
  }
}
