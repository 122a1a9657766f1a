/** The parent's end of one of a child's descriptors. It is a `net.Socket`, as in Node, but has no handle. */
import { Socket } from "node:net";
import type { Kernel, Subscription } from "../../sim/kernel";
import { Errno, type ChannelEvent } from "../../types/syscall";
import { guardClass } from "../shared-classes";
import { callError, CHANNEL } from "./launch";

type Done = (error?: Error | null) => void;

export class Pipe extends Socket {
  readonly #kernel: Kernel;
  readonly #subscription: Subscription | undefined;
  /** Set while a write waits for the reader. */
  #stopWaiting: Done | undefined;
  /** Undefined once it is closed, or if the child could not be started. */
  [CHANNEL]: number | undefined;

  constructor(kernel: Kernel, channel: number | undefined, readable: boolean) {
    super({ allowHalfOpen: false, readable } as object);
    this.#kernel = kernel;
    this._writev = undefined;
    this[CHANNEL] = channel;
    if (!readable) return;
    if (channel === undefined) kernel.setImmediate(() => this.#receive({ type: "end" }));
    else this.#subscription = kernel.subscribe(channel, (event) => this.#receive(event));
  }

  #receive(event: ChannelEvent): void {
    if (event.type === "error") this.destroy(callError(this.#kernel, event.code, "read"));
    else if (event.type !== "data") {
      this.push(null);
      this.read(0);
    } else if (!this.push(Buffer.from(event.data))) this.stopReading();
  }

  /** Leaves what arrives to whoever else has the channel, until this stream is read again. */
  stopReading(): void {
    if (this.#subscription) this.#subscription.paused = true;
  }

  override _read(): void {
    if (this.#subscription) this.#subscription.paused = false;
  }

  override _write(chunk: Buffer | string, encoding: BufferEncoding, done: Done): void {
    const channel = this[CHANNEL];
    const data = typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk;
    const result =
      channel === undefined ? new Errno("EPIPE") : this.#kernel.call({ name: "send", channel, data, waits: true });
    if (result instanceof Errno) return done(callError(this.#kernel, result.code, "write"));
    if (result === undefined) return done();
    // Named first, for the reason that `setMember` gives.
    const stopWaiting: Done = (error) => {
      this.#stopWaiting = undefined;
      this.#kernel.call({ name: "release", channel: result.room });
      done(error);
    };
    this.#stopWaiting = stopWaiting;
    this.#kernel.subscribe(result.room, (event) =>
      this.#stopWaiting?.(event.type === "error" ? callError(this.#kernel, event.code, "write") : null),
    );
  }

  override _final(done: Done): void {
    const channel = this[CHANNEL];
    // With nothing more to read it is about to be closed, which tells the peer as much.
    if (channel !== undefined && this.readable) this.#kernel.call({ name: "shutdown", channel });
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    const channel = this[CHANNEL];
    this[CHANNEL] = undefined;
    if (channel !== undefined) this.#kernel.call({ name: "release", channel });
    this.#stopWaiting?.(error ?? callError(this.#kernel, "ECANCELED", "write"));
    done(error);
    process.nextTick(() => this.emit("close", Boolean(error)));
  }

  override ref(): this {
    if (this.#subscription) this.#subscription.referenced = true;
    return this;
  }

  override unref(): this {
    if (this.#subscription) this.#subscription.referenced = false;
    return this;
  }
}
guardClass(Pipe);
