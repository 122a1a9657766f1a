/** Who listens where. There is loopback and there are Unix paths; nothing leaves the simulated machine. */
import { Errno } from "../../types/syscall";
import type { Address } from "../../types/syscall";
import type { FileTable } from "../disk";
import { Endpoint } from "./endpoint";

const FIRST_EPHEMERAL_PORT = 32_768;
const EPHEMERAL_PORTS = 28_232;
const FIRST_UNPRIVILEGED_PORT = 1024;

type Opened = { endpoint: Endpoint; port: number } | Errno;

const covers = (bound: string, host: string): boolean =>
  bound === host || bound === "::" || (bound === "0.0.0.0" && !host.includes(":"));

export class Network {
  private ports: { host: string; port: number; endpoint: Endpoint }[] = [];
  /** By the inode of the socket file, or by its name in Linux's abstract namespace, which has no file. */
  private readonly paths = new Map<object | string, Endpoint>();
  portsGiven = 0;

  listen(address: Address, files: FileTable): Opened {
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
    if (this.ports.some((bound) => bound.port === port && (covers(bound.host, host) || covers(host, bound.host)))) {
      return new Errno("EADDRINUSE");
    }
    this.ports.push({ host, port, endpoint });
    endpoint.onClose = () => void (this.ports = this.ports.filter((bound) => bound.endpoint !== endpoint));
    return { endpoint, port };
  }

  connect(address: Address, files: FileTable): Opened {
    const listener = this.listenerAt(address, files) ?? new Errno("ECONNREFUSED");
    if (listener instanceof Errno) return listener;
    const [client, server] = Endpoint.pair("path" in address ? "unix" : "tcp");
    const port = "path" in address ? 0 : this.freePort();
    client.listener = listener;
    listener.push({ type: "connection", endpoint: server, port });
    return { endpoint: client, port };
  }

  private listenerAt(address: Address, files: FileTable): Endpoint | Errno | undefined {
    if (!("path" in address)) {
      return this.ports.find((bound) => bound.port === address.port && covers(bound.host, address.host))?.endpoint;
    }
    const key = address.path.startsWith("\0") ? address.path : files.inodeAt(address.path);
    return key instanceof Errno ? key : this.paths.get(key);
  }

  private freePort(): number {
    for (let tries = 0; ; tries++) {
      const port = FIRST_EPHEMERAL_PORT + (this.portsGiven++ % EPHEMERAL_PORTS);
      if (tries === EPHEMERAL_PORTS || !this.ports.some((bound) => bound.port === port)) return port;
    }
  }
}
