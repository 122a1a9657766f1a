/** What a child reads from a pipe that it was started with. `process.stdin` and `fs` share it, as they share the pipe. */
import type { FuelCounter, Kernel, Subscription } from "../../sim/kernel";
import type { ChannelEvent } from "../../types/syscall";

const NOTHING = new Uint8Array(0);
/** By the fuel counter of each process, since a kernel may serve many. */
const inputs = new WeakMap<FuelCounter, Map<number, Input>>();

/** An empty result is the end of the input. Results are shared with the machine's log, and must not be changed. */
export class Input {
  private unread: Uint8Array = NOTHING;
  private ended = false;
  private readonly readers: (() => void)[] = [];
  private subscription: Subscription | undefined;
  private referenced = true;

  constructor(
    private readonly kernel: Kernel,
    private readonly channel: number,
  ) {}

  readSync(length: number): Uint8Array {
    if (length > 0 && !this.isReady) this.accept(this.kernel.receive(this.channel));
    return this.take(length);
  }

  read(length: number, done: (bytes: Uint8Array) => void): void {
    this.readers.push(() => done(this.take(length)));
    if (this.isReady) this.kernel.setImmediate(() => this.serve());
    else this.setPaused(false);
  }

  /** While it is paused, a read that waits does not keep the process alive. */
  setPaused(paused: boolean): void {
    if (this.ended) return;
    this.subscription ??= this.kernel.subscribe(this.channel, (event) => {
      this.accept(event);
      this.serve();
    });
    this.subscription.referenced = this.referenced;
    this.subscription.paused = paused || this.readers.length === 0;
  }

  setReferenced(referenced: boolean): void {
    this.referenced = referenced;
    if (this.subscription) this.subscription.referenced = referenced;
  }

  private get isReady(): boolean {
    return this.ended || this.unread.length > 0;
  }

  private accept(event: ChannelEvent | undefined): void {
    if (event?.type !== "data") this.ended = true;
    else this.unread = this.unread.length === 0 ? event.data : Buffer.concat([this.unread, event.data]);
  }

  private serve(): void {
    const reader = this.isReady ? this.readers.shift() : undefined;
    this.setPaused(false);
    reader?.();
    if (this.isReady && this.readers.length > 0) this.kernel.setImmediate(() => this.serve());
  }

  private take(length: number): Uint8Array {
    const bytes = this.unread.subarray(0, length);
    this.unread = this.unread.subarray(bytes.length);
    return bytes;
  }
}

/** Undefined unless that descriptor is a pipe. */
export function inputOf(kernel: Kernel, fd: number): Input | undefined {
  const channel = kernel.inherited?.channels[fd];
  if (channel === undefined) return undefined;
  let known = inputs.get(kernel.fuelCounter);
  if (known === undefined) inputs.set(kernel.fuelCounter, (known = new Map<number, Input>()));
  if (!known.has(channel)) known.set(channel, new Input(kernel, channel));
  return known.get(channel);
}
