/** A simulated process has one thread. Message ports work within it; workers are refused. */
import { EventEmitter } from "node:events";
import { restorable } from "../heap/recording";
import type { Kernel } from "../sim/kernel";
import { partlySimulated } from "./unsupported";
import type { Callback } from "./callback";
import type { Members, Scope } from "./scope";

/** Delivers one message in each task. Unlike Node's, an open port does not keep its process alive. */
export class MessagePort extends EventEmitter {
  readonly #kernel: Kernel;
  readonly #inbox: unknown[] = [];
  readonly #webListeners = new Map<Callback, Callback>();
  #peer: MessagePort | undefined;
  #onmessage: Callback | null = null;

  constructor(kernel: Kernel, peer?: MessagePort) {
    super();
    this.#kernel = kernel;
    this.#peer = peer;
    if (peer !== undefined) peer.#peer = this;
    this.on("newListener", (event) => event === "message" && this.start());
  }

  static receive(port: MessagePort): { message: unknown } | undefined {
    return port.#inbox.length === 0 ? undefined : { message: port.#inbox.shift() };
  }

  #deliverLater(): void {
    this.#kernel.setImmediate(() => {
      if (this.#inbox.length > 0 && this.listenerCount("message") > 0) this.emit("message", this.#inbox.shift());
    });
  }

  postMessage(value: unknown, options?: ArrayBuffer[] | { transfer?: ArrayBuffer[] }): void {
    const transfer = (Array.isArray(options) ? options : options?.transfer) ?? [];
    if (transfer.some((item) => item instanceof MessagePort)) this.#kernel.refuse("transferring a MessagePort");
    const message = structuredClone(value, { transfer });
    if (this.#peer === undefined) return;
    this.#peer.#inbox.push(message);
    this.#peer.#deliverLater();
  }

  start(): void {
    this.#inbox.forEach(() => this.#deliverLater());
  }

  close(): void {
    if (this.#peer === undefined) return;
    for (const port of [this, this.#peer]) {
      port.#peer = undefined;
      this.#kernel.setImmediate(() => port.emit("close"));
    }
  }

  ref(): void {}

  unref(): void {}

  addEventListener(type: string, listener: Callback, options?: { once?: boolean }): void {
    const wrapped = (data: unknown): unknown => listener.call(this, { type, data, target: this, ports: [] });
    this.#webListeners.set(listener, wrapped);
    if (options?.once) this.once(type, wrapped);
    else this.on(type, wrapped);
  }

  removeEventListener(type: string, listener: Callback): void {
    this.off(type, this.#webListeners.get(listener) ?? listener);
  }

  get onmessage(): Callback | null {
    return this.#onmessage;
  }

  set onmessage(listener: Callback | null) {
    if (this.#onmessage !== null) this.removeEventListener("message", this.#onmessage);
    this.#onmessage = typeof listener === "function" ? listener : null;
    if (this.#onmessage !== null) this.addEventListener("message", this.#onmessage);
  }
}

export function createMessageChannel({ kernel }: Scope): unknown {
  return class MessageChannel {
    readonly port1 = new MessagePort(kernel);
    readonly port2 = new MessagePort(kernel, this.port1);
  };
}

const PURE = ["SHARE_ENV", "isMarkedAsUntransferable", "markAsUncloneable", "markAsUntransferable"];

export const createWorkerThreads = partlySimulated("worker_threads", PURE, (scope): Members => {
  const environment = restorable(new Map<unknown, unknown>());
  return {
    isMainThread: true,
    isInternalThread: false,
    threadId: 0,
    threadName: "",
    parentPort: null,
    workerData: null,
    resourceLimits: {},
    MessagePort,
    MessageChannel: scope.get(createMessageChannel),
    receiveMessageOnPort: MessagePort.receive,
    getEnvironmentData: (key: unknown) => environment.get(key),
    setEnvironmentData: (key: unknown, value: unknown) => void environment.set(key, value),
  };
});

export function createAtomics({ kernel }: Scope): object {
  function wait(array: Int32Array, index: number, value: number, timeoutMs?: number): string {
    const outcome = Atomics.wait(array, index, value, 0);
    if (outcome === "not-equal") return outcome;
    // No other thread exists to notify it, so it always times out.
    const ms = Number(timeoutMs);
    kernel.sleep(Number.isNaN(ms) ? Infinity : Math.max(ms, 0));
    return outcome;
  }
  return Object.assign(Object.create(Atomics) as object, { wait, waitAsync: () => kernel.refuse("Atomics.waitAsync") });
}
