/** `node:cluster` in a worker. It shares the addresses on which it listens, and ends when its primary does. */
import { EventEmitter } from "node:events";
import net from "node:net";
import { posix } from "node:path";
import { restorable } from "../../heap/recording";
import type { Address } from "../../types/syscall";
import { createListenerSharing } from "../net/sharing";
import type { Scope } from "../scope";
import { ClusterWorker, notify, onNotice, type Peer } from "./worker";

const UNIX_ADDRESS_TYPE = -1;

type OwnProcess = Peer & Pick<NodeJS.Process, "exit"> & { disconnect(): void };

export function createMember(scope: Scope, id: number): EventEmitter {
  const process = scope.builtin("process") as OwnProcess;
  /** The name of the address that each shares. */
  const servers = restorable(new Map<net.Server, string>());

  /** Its servers finish their connections first. */
  function leave(asked: boolean): void {
    worker.exitedAfterDisconnect = true;
    const open = [...servers.keys()].filter(({ listening }) => listening);
    let waiting = open.length + 1;
    const closed = (): void => {
      if (--waiting > 0 || !process.connected) return;
      if (!asked) notify(process, { act: "exitedAfterDisconnect" });
      process.disconnect();
    };
    for (const server of open) server.close(closed);
    closed();
  }

  class Worker extends ClusterWorker {
    disconnect(): this {
      if (this.state === "disconnecting" || this.state === "destroying") return this;
      this.state = "disconnecting";
      leave(false);
      return this;
    }

    destroy(): void {
      if (this.state === "destroying") return;
      this.exitedAfterDisconnect = true;
      if (!this.isConnected()) process.exit(0);
      this.state = "destroying";
      notify(process, { act: "exitedAfterDisconnect" });
      process.once("disconnect", () => process.exit(0)).disconnect();
    }
  }

  /** Two servers of one worker never share a name. So the first that listens on port 0 in each worker gets one port, and the second another. */
  function share(server: net.Server, asked: Address, host: string | null): { address: Address; pool: string } {
    const isFile = "path" in asked && !asked.path.startsWith("\0");
    const address = isFile && scope.kernel.os.isPosix ? { path: posix.resolve(scope.kernel.cwd(), asked.path) } : asked;
    const given = "path" in address ? address.path : host;
    const taken = [...servers].flatMap(([other, name]) => (other !== server && other.listening ? name : []));
    let index = 0;
    const nameAt = (at: number): string => `${JSON.stringify(address)} ${at}`;
    while (taken.includes(nameAt(index))) index++;
    servers.set(server, nameAt(index));
    server.once("listening", () => {
      worker.state = "listening";
      const port =
        "path" in address ? UNIX_ADDRESS_TYPE : ((server.address() as net.AddressInfo | null)?.port ?? address.port);
      const addressType = "path" in address ? UNIX_ADDRESS_TYPE : net.isIP(given ?? "") || 4;
      notify(process, { act: "listening", addressType, address: given, port });
    });
    return { address, pool: nameAt(index) };
  }

  const worker = new Worker({ id, process, state: "online" });
  process.once("disconnect", () => {
    worker.emit("disconnect");
    if (!worker.exitedAfterDisconnect) process.exit(0);
  });
  onNotice(process, ({ act }) => act === "disconnect" && leave(true));
  scope.get(createListenerSharing).share = share;
  return restorable(
    Object.assign(new EventEmitter(), { isWorker: true, isMaster: false, isPrimary: false, worker, Worker }),
  );
}
