/** The parent's end of one of a child's descriptors. A write never waits for the reader. */
import { Duplex } from "node:stream";
import type { Kernel, Subscription } from "../../sim/kernel";
import { Errno, type ChannelEvent } from "../../types/syscall";
import { callError, CHANNEL } from "./launch";

type Done = (error?: Error | null) => void;

export class Pipe extends Duplex {
  readonly #kernel: Kernel;
  readonly #subscription: Subscription | undefined;
  /** Undefined once it is closed, or if the child could not be started. */
  [CHANNEL]: number | undefined;

  constructor(kernel: Kernel, channel: number | undefined, readable: boolean) {
    super({ allowHalfOpen: false, readable } as object);
    this.#kernel = kernel;
    this[CHANNEL] = channel;
    if (!readable) return;
    if (channel === undefined) kernel.setImmediate(() => this.#receive({ type: "end" }));
    else this.#subscription = kernel.subscribe(channel, (event) => this.#receive(event));
  }

  #receive(event: ChannelEvent): void {
    if (event.type === "error") this.destroy(callError(event.code, "read"));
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

  override _write(data: Buffer, _encoding: string, done: Done): void {
    const channel = this[CHANNEL];
    const result = channel === undefined ? new Errno("EPIPE") : this.#kernel.call({ name: "send", channel, data });
    done(result instanceof Errno ? callError(result.code, "write") : null);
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
    done(error);
  }

  ref(): this {
    if (this.#subscription) this.#subscription.referenced = true;
    return this;
  }

  unref(): this {
    if (this.#subscription) this.#subscription.referenced = false;
    return this;
  }
}
