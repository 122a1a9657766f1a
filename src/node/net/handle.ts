/**
 * What lies under a `net.Socket` in place of libuv's stream. Node's own code calls the public methods, and expects
 * libuv's statuses of them: 0, or a negative errno.
 */
import type { ChannelEvent } from "../../types/syscall";
import type { Callback } from "../callback";
import { type HostSocket, type Keyed, socketError, socketKeys } from "./internals";

const NO_ASYNC_ID = -1;

export interface Request {
  oncomplete(...args: unknown[]): void;
}

export type Written = (error?: Error) => void;

export abstract class Handle {
  reading = false;
  bytesRead = 0;
  bytesWritten = 0;
  /** Set by a layer above, such as TLS, which then gets the events in place of the socket. */
  intercept: ((event: ChannelEvent) => void) | undefined;

  abstract readStart(): number;
  abstract readStop(): number;
  abstract send(data: Uint8Array, done: Written): void;
  abstract shutdown(request: Request): number;
  abstract close(done?: Callback): void;
  abstract ref(): void;
  abstract unref(): void;

  protected get socket(): HostSocket & Keyed {
    return (this as unknown as Keyed)[socketKeys().owner] as HostSocket & Keyed;
  }

  protected deliver(event: ChannelEvent): void {
    if (event.type === "data") this.bytesRead += event.data.length;
    if (this.intercept !== undefined) return this.intercept(event);
    const { socket } = this;
    socket._unrefTimer();
    if (event.type === "error") socket.destroy(socketError(event.code, "read"));
    else if (event.type === "end") {
      socket.push(null);
      socket.read(0);
    } else if (event.type === "data") {
      const wantsMore = socket[socketKeys().buffer]
        ? this.fillBuffers(event.data)
        : socket.push(Buffer.from(event.data));
      if (wantsMore) return;
      this.reading = false;
      this.readStop();
    }
  }

  /** The `onread` option: data goes into the program's own buffer, and not through the stream. */
  protected fillBuffers(data: Uint8Array): boolean {
    const { socket } = this;
    const keys = socketKeys();
    let wantsMore = true;
    for (let at = 0; at < data.length && !socket.destroyed;) {
      if (!wantsMore && this.holdBack(data.subarray(at))) break;
      const buffer = socket[keys.buffer] as Uint8Array;
      const part = data.subarray(at, at + buffer.length);
      if (part.length === 0) return !socket.destroy(socketError("ENOBUFS", "read"));
      buffer.set(part);
      at += part.length;
      wantsMore = (socket[keys.onRead] as Callback).call(socket, part.length, buffer) !== false && this.reading;
      socket[keys.buffer] = (socket[keys.nextBuffer] as Callback | null)?.() ?? buffer;
    }
    return wantsMore;
  }

  /** Whether it has kept these bytes until reading starts again. */
  protected holdBack(_data: Uint8Array): boolean {
    return false;
  }

  getAsyncId(): number {
    return NO_ASYNC_ID;
  }

  /** `fillBuffers` asks the socket for it. */
  useUserBuffer(): void {}

  setBlocking(): number {
    return 0;
  }
}
