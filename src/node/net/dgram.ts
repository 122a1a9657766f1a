/**
 * `node:dgram`, for code that only sends, as clients of statsd and syslog do. Receiving is refused. So no port of the
 * machine is open, and a datagram to one is dropped, as it would be on Linux.
 */
import { EventEmitter } from "node:events";
import type { Callback } from "../callback";
import { withCode } from "../errors";
import type { Members } from "../scope";
import { partlySimulated, refusingAll } from "../unsupported";
import { isLocalName, localAddress, refuseHost } from "./hosts";

/** Those that set options work only on a socket that is bound. */
const REFUSED =
  `bind connect address remoteAddress addMembership addSourceSpecificMembership setBroadcast setTTL setMulticastTTL
  setMulticastLoopback setRecvBufferSize setSendBufferSize`.split(/\s+/);

const sizeOf = (data: unknown): number =>
  Array.isArray(data) ? data.reduce((sum: number, part) => sum + sizeOf(part), 0) : Buffer.byteLength(data as string);

export const createDgram = partlySimulated("dgram", [], ({ kernel }): Members => {
  class Socket extends EventEmitter {
    readonly type: string;
    private closed = false;

    constructor(options: string | { type: string }, listener?: Callback) {
      super();
      this.type = typeof options === "string" ? options : options?.type;
      if (this.type !== "udp4" && this.type !== "udp6")
        throw withCode(new TypeError("Bad socket type specified. Valid types are: udp4, udp6"), "ERR_SOCKET_BAD_TYPE");
      if (listener) this.on("message", listener);
    }

    /** The arguments are `[offset, length,] port, [address,] [callback]`. */
    send(data: unknown, ...rest: unknown[]): void {
      this.checkOpen();
      const isPart = typeof rest[1] === "number";
      const address = rest[isPart ? 3 : 1];
      if (address && typeof address === "string" && !isLocalName(address) && !localAddress(address))
        refuseHost(kernel, address);
      const [callback, bytes] = [rest.find((arg) => typeof arg === "function"), isPart ? rest[1] : sizeOf(data)];
      if (callback) kernel.setImmediate(() => callback(null, bytes));
    }

    close(callback?: Callback): this {
      this.checkOpen();
      this.closed = true;
      if (callback) this.once("close", callback);
      kernel.setImmediate(() => this.emit("close"));
      return this;
    }

    ref(): this {
      return this;
    }

    unref(): this {
      return this;
    }

    private checkOpen(): void {
      if (this.closed) throw withCode(new Error("Not running"), "ERR_SOCKET_DGRAM_NOT_RUNNING");
    }
  }
  Object.assign(Socket.prototype, refusingAll(kernel, "dgram.Socket", REFUSED));
  return { Socket, createSocket: (options: string, listener?: Callback) => new Socket(options, listener) };
});
