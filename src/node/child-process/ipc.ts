/** The message channel between a parent and a child. Messages arrive whole and in order, each with its socket or server if it has one. */
import { EventEmitter } from "node:events";
import { deserialize, serialize } from "node:v8";
import { restorable } from "../../heap/recording";
import type { Subscription } from "../../sim/kernel";
import { setMember } from "../../types/members";
import { Errno, type ChannelEvent } from "../../types/syscall";
import { toObject } from "../fs/arguments";
import { codedError, invalidType } from "../fs/errors";
import { createNextTick } from "../microtasks";
import type { Callback } from "../callback";
import type { Members, Scope } from "../scope";
import { type HandleFacts, openParcel, toParcel } from "./handles";
import { callError } from "./launch";

interface Format {
  encode(message: unknown): Buffer;
  /** The length of the first message in `bytes`, or 0 if it has not all arrived. */
  measure(bytes: Buffer): number;
  decode(frame: Buffer): unknown;
}

/** A message that has a handle. */
interface Wrapped {
  cmd: typeof HANDLE_COMMAND;
  facts: HandleFacts;
  message: unknown;
}

const HANDLE_COMMAND = "NODE_HANDLE";
const LENGTH_BYTES = 4;

const JSON_LINES: Format = {
  encode: (message) => Buffer.from(`${JSON.stringify(message)}\n`),
  measure: (bytes) => bytes.indexOf("\n") + 1,
  decode: (frame) => JSON.parse(frame.toString()) as unknown,
};

const STRUCTURED: Format = {
  encode(message) {
    const frame = Buffer.concat([Buffer.alloc(LENGTH_BYTES), serialize(message)]);
    frame.writeUInt32BE(frame.length - LENGTH_BYTES);
    return frame;
  },
  measure(bytes) {
    const length = bytes.length < LENGTH_BYTES ? Infinity : LENGTH_BYTES + bytes.readUInt32BE();
    return length <= bytes.length ? length : 0;
  },
  decode: (frame) => deserialize(frame.subarray(LENGTH_BYTES)) as unknown,
};

export interface IpcOptions {
  channel: number;
  serialization: string | undefined;
  /** A child's end keeps it alive only while it listens for "message" or "disconnect". */
  side: "parent" | "child";
  /** The other side has closed. */
  onEnd?: () => void;
}

/** Gives `target`, a ChildProcess or `process`, its `send`, `disconnect`, `connected` and `channel`. */
export class Ipc {
  private readonly format: Format;
  private readonly subscription: Subscription;
  private readonly nextTick: (callback: Callback) => void;
  private unread: Buffer = Buffer.alloc(0);
  /** What arrived while nothing listened. */
  private readonly held: [message: unknown, handle: unknown][] = [];
  /** Those of handles, which arrive ahead of their messages. */
  private readonly passed: number[] = [];
  private open = true;
  private followsListeners: boolean;

  constructor(
    private readonly scope: Scope,
    private readonly target: EventEmitter & Members,
    private readonly options: IpcOptions,
  ) {
    this.format = options.serialization === "advanced" ? STRUCTURED : JSON_LINES;
    this.nextTick = scope.get(createNextTick);
    this.followsListeners = options.side === "child";
    this.subscription = scope.kernel.subscribe(options.channel, (event) => this.receive(event));
    this.countListeners(0);
    restorable(this);

    const channel = Object.assign(new EventEmitter(), {
      ref: () => this.setReferenced(true),
      unref: () => this.setReferenced(false),
      refCounted: () => this.countListeners(1),
      unrefCounted: () => this.countListeners(-1),
    });
    Object.assign(target, { connected: true, channel });
    setMember(target, "send", (...args: unknown[]) => this.send(args));
    setMember(target, "disconnect", () => this.disconnect());
    target.on("newListener", (name) => {
      if (name === "message" || name === "disconnect") this.countListeners(1);
      if (name === "message" && this.held.length > 0) this.nextTick(() => this.deliverHeld());
    });
    target.on("removeListener", (name) => {
      if (name === "message" || name === "disconnect") this.countListeners(-1);
    });
  }

  private listeners = 0;

  private countListeners(change: number): void {
    this.listeners += change;
    if (this.followsListeners) this.subscription.referenced = this.listeners > 0;
  }

  private setReferenced(referenced: boolean): void {
    this.followsListeners = false;
    this.subscription.referenced = referenced;
  }

  private receive(event: ChannelEvent): void {
    if (event.type === "message") return void this.passed.push(...event.ports);
    if (event.type !== "data") {
      if (this.target.connected) this.disconnect();
      return this.options.onEnd?.();
    }
    this.unread = Buffer.concat([this.unread, event.data]);
    for (let length = this.format.measure(this.unread); length > 0; length = this.format.measure(this.unread)) {
      const message = this.format.decode(this.unread.subarray(0, length));
      this.unread = this.unread.subarray(length);
      this.nextTick(() => this.deliver(message));
    }
  }

  private deliver(message: unknown, handle?: unknown): void {
    const command = (message as { cmd?: unknown } | null)?.cmd;
    if (command === HANDLE_COMMAND && this.passed.length > 0) {
      const wrapped = message as Wrapped;
      this.deliver(wrapped.message, openParcel(this.scope, this.passed.shift() as number, wrapped.facts));
    } else if (typeof command === "string" && /^NODE_./.test(command))
      this.target.emit("internalMessage", message, handle);
    else if (this.target.listenerCount("message") > 0) this.target.emit("message", message, handle);
    else if (this.open) this.held.push([message, handle]);
  }

  private deliverHeld(): void {
    if (!this.open || this.target.listenerCount("message") === 0) return;
    for (const [message, handle] of this.held.splice(0)) this.target.emit("message", message, handle);
  }

  private send([message, ...rest]: unknown[]): boolean {
    const callback = rest.find((argument) => typeof argument === "function") as Callback | undefined;
    const [handle, options] = callback ? rest.slice(0, rest.indexOf(callback)) : rest;
    toObject(options);
    const fail = (error: Error): false => {
      this.nextTick(() => (callback ? callback(error) : this.target.emit("error", error)));
      return false;
    };
    if (!this.target.connected) return fail(codedError("ERR_IPC_CHANNEL_CLOSED", "Channel closed"));
    if (message === undefined)
      throw codedError("ERR_MISSING_ARGS", 'The "message" argument must be specified', TypeError);
    if (!["string", "object", "number", "boolean"].includes(typeof message)) {
      throw invalidType("message", "one of type string, object, number, or boolean", message);
    }
    const { kernel } = this.scope;
    if (handle && handle instanceof (this.scope.builtin("dgram") as typeof import("node:dgram")).Socket)
      kernel.refuse("sending a UDP socket to another process", "Bind it in the process that uses it.");
    const parcel = toParcel(handle);
    const data = this.format.encode(parcel ? { cmd: HANDLE_COMMAND, facts: parcel.facts, message } : message);
    const result = kernel.call({ name: "send", channel: this.options.channel, data, passes: parcel?.channel });
    if (!(options as Members | undefined)?.keepOpen) parcel?.giveUp();
    if (result instanceof Errno) return fail(callError(this.scope.kernel, result.code, "write"));
    if (callback) this.nextTick(() => callback(null));
    return true;
  }

  private disconnect(): void {
    const { target } = this;
    if (!target.connected) {
      return void target.emit("error", codedError("ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"));
    }
    Object.assign(target, { connected: false, channel: null });
    this.open = false;
    this.nextTick(() => {
      this.scope.kernel.call({ name: "release", channel: this.options.channel });
      target.emit("disconnect");
    });
  }
}
