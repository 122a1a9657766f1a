/** Who listens where on one host: its TCP and UDP ports, and its Unix paths. */
import { setMember } from "../../types/members";
import { Errno } from "../../types/syscall";
import type { Address, IpAddress, Syscall } from "../../types/syscall";
import type { FileTable } from "../disk";
import { W_OK } from "../disk/linux";
import { Endpoint } from "./endpoint";
import { ListenerPool } from "./listener-pool";

const FIRST_EPHEMERAL_PORT = 32_768;
const EPHEMERAL_PORTS = 28_232;
const FIRST_UNPRIVILEGED_PORT = 1024;

export type Opened = { endpoint: Endpoint; port: number } | Errno;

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

export class Ports {
  private tcp: Binding[] = [];
  private udp: Binding[] = [];
  /** By the inode of the socket file, or by its name in Linux's abstract namespace, which has no file. */
  private readonly paths = new Map<object | string, Endpoint>();
  /** By the endpoint that holds their address. */
  private readonly pools = new Map<Endpoint, { owner: PoolOwner; name: string; pool: ListenerPool }>();
  /** How many free ports it has handed out. */
  given = 0;

  /** `address` is the host's own on the network. Only a `privileged` host may use the low ports. */
  constructor(
    private readonly address: string | undefined,
    private readonly privileged: boolean,
  ) {}

  listen({ address, ipv6Only, reusePort }: Omit<Syscall<"listen">, "name">, files: FileTable): Opened {
    const endpoint = new Endpoint("other");
    if ("path" in address) {
      const key = address.path.startsWith("\0") ? address.path : files.makeSocket(address.path);
      if (key instanceof Errno) return key;
      if (this.paths.has(key)) return new Errno("EADDRINUSE");
      this.paths.set(key, endpoint);
      setMember(endpoint, "onClose", () => void this.paths.delete(key));
      return { endpoint, port: 0 };
    }
    const { host } = address;
    const port = address.port || this.freePort();
    if (this.isReserved(port)) return new Errno("EACCES");
    const binding = { host, port, endpoint, ipv6Only, reusePort };
    if (this.tcp.some((bound) => clash(bound, binding))) return new Errno("EADDRINUSE");
    this.tcp.push(binding);
    setMember(endpoint, "onClose", () => void (this.tcp = this.tcp.filter((bound) => bound.endpoint !== endpoint)));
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

  /** Within this host. */
  connect({ address, localPort }: Omit<Syscall<"connect">, "name">, files: FileTable): Opened {
    const taken = this.checkLocalPort(localPort);
    if (taken) return taken;
    const listener = "path" in address ? this.listenerAtPath(address.path, files) : this.listenerAt(address);
    if (!listener || listener instanceof Errno) return listener ?? new Errno("ECONNREFUSED");
    const [client, server] = Endpoint.pair("path" in address ? "unix" : "tcp");
    const port = "path" in address ? 0 : localPort || this.freePort();
    client.listener = listener;
    listener.push({ type: "connection", endpoint: server, port, address: this.sourceFor(address) });
    return { endpoint: client, port };
  }

  /** The port from which a connection to another host is made. */
  localPort(wanted: number | undefined): number | Errno {
    return this.checkLocalPort(wanted) ?? (wanted || this.freePort());
  }

  listenerAt({ host, port }: IpAddress): Endpoint | undefined {
    // Linux picks among those that share a port by the client's port.
    const sharing = this.tcp.filter((bound) => bound.port === port && covers(bound, host));
    return this.inTurn(sharing[this.given % sharing.length]?.endpoint);
  }

  bind({ address: { host, port: wanted }, reuse }: Omit<Syscall<"bind">, "name">): Opened {
    const [endpoint, port] = [new Endpoint("other"), wanted || this.freePort(this.udp)];
    if (this.isReserved(port)) return new Errno("EACCES");
    const binding = { host, port, endpoint, ipv6Only: false, reusePort: reuse };
    if (this.udp.some((bound) => clash(bound, binding))) return new Errno("EADDRINUSE");
    this.udp.push(binding);
    setMember(endpoint, "onClose", () => void (this.udp = this.udp.filter((bound) => bound !== binding)));
    return { endpoint, port };
  }

  datagramSocketAt(host: string, port: number): Endpoint | undefined {
    return this.udp.findLast((bound) => bound.port === port && covers(bound, host))?.endpoint;
  }

  portOf(socket: Endpoint): number | undefined {
    return this.udp.find(({ endpoint }) => endpoint === socket)?.port;
  }

  /** The address that a packet to this host itself comes from, unless that is loopback. */
  sourceFor(target: Address): string | undefined {
    return "host" in target && target.host === this.address ? this.address : undefined;
  }

  private isReserved(port: number): boolean {
    return port < FIRST_UNPRIVILEGED_PORT && !this.privileged;
  }

  private checkLocalPort(wanted: number | undefined): Errno | undefined {
    if (wanted && this.isReserved(wanted)) return new Errno("EACCES");
    return wanted && this.tcp.some(({ port }) => port === wanted) ? new Errno("EADDRINUSE") : undefined;
  }

  private inTurn(bound: Endpoint | undefined): Endpoint | undefined {
    return bound && (this.pools.get(bound)?.pool.next() ?? bound);
  }

  private listenerAtPath(path: string, files: FileTable): Endpoint | Errno | undefined {
    if (path.startsWith("\0")) return this.inTurn(this.paths.get(path));
    const denial = files.execute({ name: "access", path, mode: W_OK });
    const key = denial instanceof Errno ? denial : files.inodeAt(path);
    return key instanceof Errno ? key : this.inTurn(this.paths.get(key));
  }

  private freePort(taken = this.tcp): number {
    for (let tries = 0; ; tries++) {
      const port = FIRST_EPHEMERAL_PORT + (this.given++ % EPHEMERAL_PORTS);
      if (tries === EPHEMERAL_PORTS || !taken.some((bound) => bound.port === port)) return port;
    }
  }
}
