/** TLS over a stream that is no socket. Node wraps such a stream in a socket whose own handle sets real timers. */
import type { Duplex } from "node:stream";
import type { Kernel } from "../../sim/kernel";
import type { Callback } from "../callback";
import { Handle, type Request, type Written } from "../net/handle";
import type { HostSocket } from "../net/internals";

class DuplexHandle extends Handle {
  constructor(
    private readonly kernel: Kernel,
    private readonly stream: Duplex,
  ) {
    super();
  }

  /** The wrapping socket calls these two. */
  readBuffer(data: Uint8Array): void {
    this.deliver({ type: "data", data });
  }

  emitEOF(): void {
    this.deliver({ type: "end" });
  }

  readStart(): number {
    this.stream.resume();
    return 0;
  }

  readStop(): number {
    this.stream.pause();
    return 0;
  }

  send(data: Uint8Array, done: Written): void {
    this.stream.write(data, (error) => done(error ?? undefined));
  }

  shutdown(request: Request): number {
    this.stream.end(() => request.oncomplete(0));
    return 0;
  }

  close(done?: Callback): void {
    this.stream.destroy();
    if (done !== undefined) this.kernel.setImmediate(() => done());
  }

  ref(): void {}
  unref(): void {}
}

/** The handle through which TLS reads and writes `wrap`. */
export function transportOf(kernel: Kernel, wrap: HostSocket & { stream?: Duplex }): Handle {
  if (!(wrap._handle instanceof Handle)) wrap._handle = new DuplexHandle(kernel, wrap.stream as Duplex);
  return wrap._handle as Handle;
}
