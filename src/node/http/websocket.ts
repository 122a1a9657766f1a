/** The global `WebSocket`, over the simulated `http`. It asks for no extensions, so nothing is compressed. */
import { createHash } from "node:crypto";
import type { ClientRequest, IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { active } from "../../heap/recording";
import type { Callback } from "../callback";
import type { Scope } from "../scope";
import { decodeFrame, encodeFrame, type Frame, OPCODES } from "./websocket-frames";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 } as const;
const [NO_STATUS, ABNORMAL] = [1005, 1006];
/** Any 16 bytes will do. */
const KEY = Buffer.alloc(16).toString("base64");
const ACCEPTED = createHash("sha1").update(`${KEY}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest("base64");

type Protocols = string | readonly string[];
type Data = string | Blob | ArrayBuffer | ArrayBufferView;

function bytesOf(data: Exclude<Data, Blob>): [opcode: number, payload: Uint8Array] {
  if (ArrayBuffer.isView(data)) return [OPCODES.binary, new Uint8Array(data.buffer, data.byteOffset, data.byteLength)];
  return data instanceof ArrayBuffer
    ? [OPCODES.binary, new Uint8Array(data)]
    : [OPCODES.text, Buffer.from(String(data))];
}

function toUrl(given: string | URL): URL {
  const text = String(given).replace(/^http/, "ws");
  if (/^wss?:[^#]*$/.test(text) && URL.canParse(text)) return new URL(text);
  throw new DOMException(`Expected a ws: or wss: URL, got ${text}`, "SyntaxError");
}

export function createWebSocket(scope: Scope): unknown {
  class WebSocket extends EventTarget {
    readonly url: string;
    readyState: number = STATES.CONNECTING;
    binaryType = "blob";
    protocol = "";
    readonly extensions = "";
    readonly bufferedAmount = 0;
    readonly #request: ClientRequest;
    #socket: Socket | undefined;
    #message: Frame[] = [];
    #farewell: { code: number; reason: string } | undefined;
    /** What is sent after a blob waits until that has been read. */
    #sending: Promise<unknown> | undefined;

    constructor(url: string | URL, options: Protocols | { protocols?: Protocols; headers?: object } = []) {
      super();
      active.recording?.refuse("a WebSocket");
      this.url = toUrl(url).href;
      const { protocols = [], headers } =
        typeof options === "string" || Array.isArray(options)
          ? { protocols: options, headers: {} }
          : (options as { protocols?: Protocols; headers?: object });
      const offered = [protocols].flat().join(", ");
      const client = scope.builtin(this.url.startsWith("wss") ? "https" : "http") as typeof import("node:http");
      const handshake = {
        connection: "upgrade",
        upgrade: "websocket",
        "sec-websocket-key": KEY,
        "sec-websocket-version": "13",
      };
      this.#request = client.get(this.url.replace(/^ws/, "http"), {
        agent: false,
        headers: { ...headers, ...handshake, ...(offered && { "sec-websocket-protocol": offered }) },
      });
      this.#request.on("upgrade", (response, socket, head) => this.#open(response, socket, head));
      this.#request.on("response", () => this.#fail()).on("error", () => this.#fail());
      for (const type of ["open", "message", "error", "close"])
        this.addEventListener(type, (event) => (Reflect.get(this, `on${type}`) as Callback | null)?.call(this, event));
    }

    send(data: Data): void {
      if (this.readyState === STATES.CONNECTING) throw new DOMException("Sent before connected.", "InvalidStateError");
      if (this.readyState !== STATES.OPEN) return;
      if (data instanceof Blob)
        this.#write(scope.kernel.awaitHost(data.arrayBuffer()).then((bytes) => encodeFrame(...bytesOf(bytes))));
      else this.#write(encodeFrame(...bytesOf(data)));
    }

    close(code?: number, reason = ""): void {
      if (code !== undefined && code !== 1000 && (code < 3000 || code > 4999))
        throw new DOMException("invalid code", "InvalidAccessError");
      if (this.readyState >= STATES.CLOSING) return;
      this.readyState = STATES.CLOSING;
      if (!this.#socket) return void this.#request.destroy();
      const payload =
        code === undefined ? Buffer.alloc(0) : Buffer.concat([Buffer.of(code >> 8, code), Buffer.from(reason)]);
      this.#write(encodeFrame(OPCODES.close, payload));
    }

    #write(frame: Buffer | Promise<Buffer>): void {
      if (!this.#sending && !(frame instanceof Promise)) this.#socket?.write(frame);
      else this.#sending = Promise.all([frame, this.#sending]).then(([bytes]) => this.#socket?.write(bytes));
    }

    #open({ headers }: IncomingMessage, socket: Socket, head: Buffer): void {
      this.#socket = socket.on("error", () => {});
      if (headers["sec-websocket-accept"] !== ACCEPTED) return this.#fail();
      [this.readyState, this.protocol] = [STATES.OPEN, headers["sec-websocket-protocol"] ?? ""];
      let unread: Buffer = Buffer.alloc(0);
      if (head.length > 0) socket.unshift(head);
      socket.on("data", (bytes: Buffer) => {
        unread = Buffer.concat([unread, bytes]);
        for (let next = decodeFrame(unread); next; next = decodeFrame(unread)) {
          unread = next[1];
          this.#receive(next[0]);
        }
      });
      socket.on("end", () => socket.end()).on("close", () => (this.#farewell ? this.#closed() : this.#fail()));
      this.dispatchEvent(new Event("open"));
    }

    #receive(frame: Frame): void {
      const { opcode, payload, final } = frame;
      if (opcode === OPCODES.ping) this.#write(encodeFrame(OPCODES.pong, payload));
      else if (opcode === OPCODES.close) {
        this.#farewell = {
          code: payload.length < 2 ? NO_STATUS : payload.readUInt16BE(),
          reason: payload.toString("utf8", 2),
        };
        if (this.readyState === STATES.OPEN) this.#write(encodeFrame(OPCODES.close, payload.subarray(0, 2)));
        this.readyState = STATES.CLOSING;
      } else if (opcode !== OPCODES.pong && this.#message.push(frame) && final) this.#deliver(this.#message.splice(0));
    }

    #deliver(frames: Frame[]): void {
      if (this.readyState !== STATES.OPEN) return;
      const bytes = Buffer.concat(frames.map(({ payload }) => payload));
      const isText = frames[0]?.opcode === OPCODES.text;
      const data = isText
        ? bytes.toString()
        : this.binaryType === "blob"
          ? new Blob([bytes])
          : new Uint8Array(bytes).buffer;
      this.dispatchEvent(new MessageEvent("message", { data, origin: new URL(this.url).origin }));
    }

    #fail(): void {
      if (this.readyState === STATES.CLOSED) return;
      (this.#socket ?? this.#request).destroy();
      this.readyState = STATES.CLOSED;
      this.dispatchEvent(
        Object.assign(new Event("error"), { message: "", error: new TypeError("The connection failed") }),
      );
      this.#closed();
    }

    #closed(): void {
      this.readyState = STATES.CLOSED;
      const facts = { code: ABNORMAL, reason: "", wasClean: this.#farewell !== undefined, ...this.#farewell };
      this.dispatchEvent(Object.assign(new Event("close"), facts));
    }
  }
  Object.assign(WebSocket.prototype, STATES, { onopen: null, onmessage: null, onerror: null, onclose: null });
  return Object.assign(WebSocket, STATES);
}
