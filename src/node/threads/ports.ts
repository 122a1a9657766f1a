/** `MessagePort`, `MessageChannel` and `BroadcastChannel`, over channels of the machine. Messages arrive whole and in order, each in a task. */
import { types } from "node:util";
import type { Subscription } from "../../sim/kernel";
import type { ChannelEvent, Letter } from "../../types/syscall";
import type { Callback } from "../callback";
import { withCode } from "../errors";
import { codedError } from "../fs/errors";
import type { Scope } from "../scope";
import { type Body, cloneError, meetPort, pack, unpack } from "./clone";
import { DISPATCH, LISTENERS_CHANGED, PortEvents } from "./port-events";

type Message = ChannelEvent & { type: "message" };

const OWN_USE = Symbol("own use");
/** Node transfers these through real ports and descriptors. */
const NOT_TRANSFERRED = /^(?:ReadableStream|WritableStream|TransformStream|AbortSignal|FileHandle)$/;

function transferListOf(given: unknown): unknown[] {
  const isIterable = (value: unknown): value is Iterable<unknown> =>
    typeof value === "object" && Symbol.iterator in Object(value);
  if (given == null) return [];
  const list =
    typeof given !== "object" || isIterable(given) ? given : ((given as { transfer?: unknown }).transfer ?? []);
  if (isIterable(list)) return [...list];
  throw codedError("ERR_INVALID_ARG_TYPE", "Optional transferList argument must be an iterable", TypeError);
}

export class MessagePort extends PortEvents {
  readonly #scope: Scope;
  /** Undefined once it has been closed or transferred. */
  #channel: number | undefined;
  #subscription: Subscription | undefined;
  #started = false;
  #referenced = false;

  constructor(key: symbol, scope: Scope, channel: number) {
    if (key !== OWN_USE) throw withCode(new TypeError("Illegal constructor"), "ERR_CONSTRUCT_CALL_INVALID");
    super();
    this.#scope = scope;
    this.#channel = channel;
    const get = (): boolean => (meetPort(this), this.#channel !== undefined);
    Object.defineProperty(this, "active", { enumerable: true, get });
  }

  /** Copies `value`, and takes what is `transferred` away from its sender. */
  static toLetter(scope: Scope, value: unknown, transferred?: unknown, source?: MessagePort): Letter {
    const list = transferListOf(transferred);
    const ports = list.filter((item) => item instanceof MessagePort);
    const others = list.filter((item) => !(item instanceof MessagePort));
    if (source && ports.includes(source)) throw cloneError("Transfer list contains source port");
    if (new Set(ports).size < ports.length) throw cloneError("Transfer list contains duplicate MessagePort");
    if (ports.some((port) => port.#channel === undefined))
      throw cloneError("MessagePort in transfer list is already detached");
    for (const item of others) {
      const name = types.isAnyArrayBuffer(item) ? "" : String((item as object | undefined)?.constructor?.name);
      if (NOT_TRANSFERRED.test(name)) scope.kernel.refuse(`transferring a ${name}`, "Send its data, or its path.");
    }
    return { body: pack(scope, value, ports, others as ArrayBuffer[]), ports: ports.map((port) => port.#detach()) };
  }

  static receive(port: MessagePort): { message: unknown } | undefined {
    if (port.#channel === undefined) return undefined;
    const event = port.#scope.kernel.call({ name: "poll", channel: port.#channel }) as Message | undefined;
    return event && { message: openMessage(port.#scope, event).value };
  }

  static setStarted(port: MessagePort, started: boolean): void {
    port.#started = started;
    port.#listen();
  }

  postMessage(...args: [value?: unknown, transferred?: unknown]): void {
    if (args.length === 0)
      throw codedError("ERR_MISSING_ARGS", "Not enough arguments to MessagePort.postMessage", TypeError);
    const { kernel } = this.#scope;
    const letter = MessagePort.toLetter(this.#scope, args[0], args[1], this);
    if (this.#channel !== undefined) kernel.call({ name: "post", channel: this.#channel, letter });
    else for (const port of letter.ports) kernel.threads.close(port);
  }

  start(): void {
    this.#started = true;
    this.#listen();
  }

  close(done?: Callback): void {
    if (typeof done === "function") this.once("close", done);
    if (this.#channel !== undefined) this.#scope.kernel.threads.close(this.#detach());
  }

  ref(): void {
    this.#referenced = true;
    this.#listen();
  }

  unref(): void {
    this.#referenced = false;
    if (this.#subscription) this.#listen();
  }

  hasRef(): boolean {
    return this.#referenced && this.#channel !== undefined;
  }

  override [LISTENERS_CHANGED](type: string, any: boolean): void {
    if (type === "message") this.#started = this.#referenced = any;
    if (type === "message" || type === "close") this.#listen();
  }

  #listen(): void {
    if (this.#channel === undefined) return;
    this.#subscription ??= this.#scope.kernel.subscribe(this.#channel, (event) => {
      if (event.type !== "message") return this.close();
      const { value, ports } = openMessage(this.#scope, event);
      this[DISPATCH]("message", value, ports);
    });
    this.#subscription.referenced = this.#referenced;
    this.#subscription.holdsMessages = !this.#started;
  }

  #detach(): number {
    const channel = this.#channel as number;
    this.#channel = this.#subscription = undefined;
    this.#scope.kernel.setImmediate(() => this[DISPATCH]("close"));
    return channel;
  }
}

export function openMessage(scope: Scope, message: Message): { value: unknown; ports: MessagePort[] } {
  const ports = message.ports.map((channel) => new MessagePort(OWN_USE, scope, channel));
  return { value: unpack(scope, message.body as Body, ports), ports };
}

export function openPorts(scope: Scope): [MessagePort, MessagePort] {
  const ports = scope.kernel.threads.openPorts().map((channel) => new MessagePort(OWN_USE, scope, channel));
  return ports as [MessagePort, MessagePort];
}

export function createMessageChannel(scope: Scope): unknown {
  return class MessageChannel {
    readonly port1: MessagePort;
    readonly port2: MessagePort;

    constructor() {
      [this.port1, this.port2] = openPorts(scope);
    }
  };
}

class Broadcast extends PortEvents {
  readonly #name: string;
  #port: MessagePort | undefined;

  constructor(scope: Scope, args: unknown[]) {
    if (args.length === 0) throw codedError("ERR_MISSING_ARGS", 'The "name" argument must be specified', TypeError);
    super();
    this.#name = `${args[0] as string}`;
    this.#port = new MessagePort(OWN_USE, scope, scope.kernel.threads.openBroadcast(this.#name));
    this.#port.on("message", (value) => this[DISPATCH]("message", value));
  }

  static portOf(channel: Broadcast): MessagePort | undefined {
    return channel.#port;
  }

  get name(): string {
    return this.#name;
  }

  postMessage(...args: [value?: unknown]): void {
    if (args.length === 0) throw codedError("ERR_MISSING_ARGS", 'The "message" argument must be specified', TypeError);
    if (!this.#port) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    this.#port.postMessage(args[0]);
  }

  close(): void {
    this.#port?.close();
    this.#port = undefined;
  }

  ref(): this {
    this.#port?.ref();
    return this;
  }

  unref(): this {
    this.#port?.unref();
    return this;
  }
}

export function createBroadcastChannel(scope: Scope): unknown {
  return class BroadcastChannel extends Broadcast {
    constructor(...args: unknown[]) {
      super(scope, args);
    }
  };
}

export function receiveMessageOnPort(given: unknown): { message: unknown } | undefined {
  const port = given instanceof Broadcast ? Broadcast.portOf(given) : given;
  if (port instanceof MessagePort) return MessagePort.receive(port);
  throw codedError("ERR_INVALID_ARG_TYPE", 'The "port" argument must be a MessagePort instance', TypeError);
}
