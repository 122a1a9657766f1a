/** What both sides of a cluster have: the `Worker` class, and the messages between a primary and its workers. */
import { EventEmitter } from "node:events";
import type { Callback } from "../callback";

/** A ChildProcess, or a worker's own `process`. */
export interface Peer extends EventEmitter {
  connected: boolean;
  exitCode?: number | string | null;
  signalCode?: string | null;
  send(...args: unknown[]): boolean;
}

export interface ListeningAddress {
  addressType: number;
  address: string | null;
  port: number;
  fd: undefined;
}

export type Notice =
  { act: "online" | "disconnect" | "exitedAfterDisconnect" } | ({ act: "listening" } & Omit<ListeningAddress, "fd">);

const COMMAND = "NODE_CLUSTER";

/** A peer that has just died is heard of through its exit, so an error is dropped. */
export function notify(peer: Peer, notice: Notice): void {
  if (peer.connected) peer.send({ cmd: COMMAND, ...notice }, () => undefined);
}

export function onNotice(peer: Peer, handle: (notice: Notice) => void): void {
  peer.on("internalMessage", (message: Notice & { cmd: string }) => message.cmd === COMMAND && handle(message));
}

export class ClusterWorker<P extends Peer = Peer> extends EventEmitter {
  exitedAfterDisconnect: boolean | undefined = undefined;
  state: string;
  readonly id: number;
  readonly process: P;

  constructor({ id = 0, state = "none", process }: { id?: number; state?: string; process?: P } = {}) {
    super();
    [this.state, this.id, this.process] = [state, id, process as P];
    for (const name of ["error", "message"]) process?.on(name, (...args: unknown[]) => this.emit(name, ...args));
  }

  kill(...args: unknown[]): void {
    (this as unknown as Record<"destroy", Callback>).destroy(...args);
  }

  send(...args: unknown[]): boolean {
    return this.process.send(...args);
  }

  isDead(): boolean {
    return this.process.exitCode != null || this.process.signalCode != null;
  }

  isConnected(): boolean {
    return this.process.connected;
  }
}
