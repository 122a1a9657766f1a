/**
 * What lies under a `net.Socket` in place of libuv's stream: one channel of the machine. Node's own code calls the
 * public methods, and expects libuv's statuses of them: 0, or a negative errno.
 */
import type { Kernel, Subscription } from "../../sim/kernel";
import { type ChannelEvent, Errno } from "../../types/syscall";
import type { Callback } from "../callback";
import { endpoint, localAddress, LOOPBACK, refuseHost } from "./hosts";
import { type HostSocket, type Keyed, socketError, socketKeys, statusOf } from "./internals";

/** Linux's default. A writer that has sent this much must wait for a turn, so that it sees `drain` as it would there. */
const SEND_BUFFER_BYTES = 212_992;
const NO_ASYNC_ID = -1;

type Endpoint = ReturnType<typeof endpoint>;

interface Request {
  oncomplete(...args: unknown[]): void;
}

/** A Unix socket or a pipe. */
export class StreamHandle {
  reading = false;
  bytesRead = 0;
  bytesWritten = 0;
  protected readonly kernel: Kernel;
  #channel: number | undefined;
  #subscription: Subscription | undefined;
  #connecting = false;
  #started = false;
  #referenced = true;
  #bytesThisTurn = 0;

  constructor(kernel: Kernel, channel?: number) {
    this.kernel = kernel;
    this.#channel = channel;
  }

  get #socket(): HostSocket & Keyed {
    return (this as unknown as Keyed)[socketKeys().owner] as HostSocket & Keyed;
  }

  connect(request: Request, path: string, _port?: number): number {
    return this.finishConnect(request, this.kernel.call({ name: "connect", address: { path } }));
  }

  protected finishConnect(request: Request, result: { channel: number } | Errno): number {
    const status = result instanceof Errno ? statusOf(result.code) : 0;
    if (!(result instanceof Errno)) this.#channel = result.channel;
    this.#connecting = true;
    this.kernel.setImmediate(() => {
      this.#connecting = false;
      if (this.#started) this.readStart();
      request.oncomplete(status, this, request, status === 0, status === 0);
    });
    return 0;
  }

  readStart(): number {
    this.#started = true;
    if (this.#channel === undefined || this.#connecting) return 0;
    if (this.#subscription !== undefined) this.#subscription.paused = false;
    else {
      this.#subscription = this.kernel.subscribe(this.#channel, (event) => this.#deliver(event));
      if (!this.#referenced) this.unref();
    }
    return 0;
  }

  readStop(): number {
    this.#started = false;
    if (this.#subscription !== undefined) this.#subscription.paused = true;
    return 0;
  }

  #deliver(event: ChannelEvent): void {
    if (this.#channel === undefined) return;
    const socket = this.#socket;
    socket._unrefTimer();
    if (event.type === "error") socket.destroy(socketError(event.code, "read"));
    else if (event.type === "end") {
      socket.push(null);
      socket.read(0);
    } else if (event.type === "data") {
      this.bytesRead += event.data.length;
      const wantsMore = socket[socketKeys().buffer]
        ? fillBuffers(socket, event.data)
        : socket.push(Buffer.from(event.data));
      if (wantsMore) return;
      this.reading = false;
      this.readStop();
    }
  }

  send(data: Uint8Array, done: (error?: Error) => void): void {
    if (this.#channel === undefined) return done(socketError("EBADF", "write"));
    const result = data.length === 0 ? undefined : this.kernel.call({ name: "send", channel: this.#channel, data });
    if (result instanceof Errno) return done(socketError(result.code, "write"));
    this.bytesWritten += data.length;
    this.#bytesThisTurn += data.length;
    if (this.#bytesThisTurn < SEND_BUFFER_BYTES) return done();
    this.#bytesThisTurn = 0;
    this.kernel.setImmediate(() => done());
  }

  shutdown(request: Request): number {
    if (this.#channel === undefined) return statusOf("ENOTCONN");
    this.kernel.call({ name: "shutdown", channel: this.#channel });
    this.kernel.setImmediate(() => request.oncomplete(0));
    return 0;
  }

  close(done?: Callback): void {
    this.release(false, done);
  }

  protected release(reset: boolean, done?: Callback): void {
    const channel = this.#channel;
    this.#channel = this.#subscription = undefined;
    if (channel !== undefined) this.kernel.call({ name: "release", channel, reset });
    if (done !== undefined) this.kernel.setImmediate(() => done());
  }

  ref(): void {
    this.#referenced = true;
    if (this.#subscription !== undefined) this.#subscription.referenced = true;
  }

  unref(): void {
    this.#referenced = false;
    if (this.#subscription !== undefined) this.#subscription.referenced = false;
  }

  hasRef(): boolean {
    return this.#referenced;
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

export class TcpHandle extends StreamHandle {
  local: Endpoint | undefined;
  peer: Endpoint | undefined;
  /** The host's other addresses, tried in turn if the first refuses. */
  fallbacks: readonly string[] = [];

  override connect(request: Request, host: string, port = 0): number {
    let result: { channel: number; port: number } | Errno = new Errno("ECONNREFUSED");
    for (const candidate of [host, ...this.fallbacks]) {
      const local = localAddress(candidate) ?? refuseHost(this.kernel, candidate);
      const address = local === "::" ? LOOPBACK[6] : local === "0.0.0.0" ? LOOPBACK[4] : local;
      result = this.kernel.call({ name: "connect", address: { host: address, port } });
      if (result instanceof Errno) continue;
      this.peer = endpoint(address, port);
      this.local = endpoint(address === LOOPBACK[6] ? address : LOOPBACK[4], result.port);
      break;
    }
    return this.finishConnect(request, result);
  }

  connect6(request: Request, host: string, port: number): number {
    return this.connect(request, host, port);
  }

  bind(host: string, port?: number): number {
    if (localAddress(host) === undefined) refuseHost(this.kernel, host);
    return port ? this.kernel.refuse("the localPort option of net.connect", "Let the machine pick the port.") : 0;
  }

  bind6(host: string, port?: number): number {
    return this.bind(host, port);
  }

  reset(done: Callback): number {
    this.release(true, done);
    return 0;
  }

  getsockname(into: object): number {
    Object.assign(into, this.local);
    return this.local === undefined ? statusOf("EBADF") : 0;
  }

  getpeername(into: object): number {
    Object.assign(into, this.peer);
    return this.peer === undefined ? statusOf("ENOTCONN") : 0;
  }
}

/** The `onread` option: data goes into the program's own buffer, and not through the stream. */
function fillBuffers(socket: HostSocket & Keyed, data: Uint8Array): boolean {
  const keys = socketKeys();
  let wantsMore = true;
  for (let at = 0; at < data.length && !socket.destroyed;) {
    const buffer = socket[keys.buffer] as Uint8Array;
    const part = data.subarray(at, at + buffer.length);
    if (part.length === 0) return !socket.destroy(socketError("ENOBUFS", "read"));
    buffer.set(part);
    at += part.length;
    wantsMore = (socket[keys.onRead] as Callback)(part.length, buffer) !== false;
    socket[keys.buffer] = (socket[keys.nextBuffer] as Callback | null)?.() ?? buffer;
  }
  return wantsMore;
}
