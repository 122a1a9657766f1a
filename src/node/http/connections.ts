/** The connections of an HTTP server, and its `headersTimeout` and `requestTimeout`. Node's own list reads the real clock. */
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import type { Kernel, Timer } from "../../sim/kernel";
import { withCode } from "../errors";
import type { Callback } from "../callback";
import { httpCommon, type Parser } from "./parsers";

type ParsedSocket = Duplex & { parser: Parser | null; _httpMessage?: ServerResponse | null };

interface Connection {
  readonly socket: ParsedSocket;
  /** Node's listener, which answers with a status and closes. */
  readonly fail: Callback;
  /** When the latest request began; before the first, when the connection did. */
  startedAt: number;
  /** Set once the headers of that request are in. */
  request: IncomingMessage | undefined;
  expired: boolean;
}

const isReceiving = ({ request }: Connection): boolean => request?.complete !== true;

export class Connections {
  readonly #kernel: Kernel;
  readonly #server: Server & { connectionsCheckingInterval: number };
  readonly #open = new Set<Connection>();
  #checkingSince: number | undefined;
  #timer: Timer | undefined;

  constructor(kernel: Kernel, server: Server) {
    this.#kernel = kernel;
    this.#server = server as Server & { connectionsCheckingInterval: number };
  }

  /** Right after Node has given `socket` its parser. */
  add(socket: ParsedSocket): void {
    const { parser } = socket;
    if (parser === null) return;
    const fail = socket.listeners("error").at(-1) as Callback;
    const connection: Connection = { socket, fail, startedAt: 0, request: undefined, expired: false };
    const { onIncoming } = parser;
    Object.assign(parser, {
      [httpCommon().HTTPParser.kOnMessageBegin]: () => this.#begin(connection),
      onIncoming(request: IncomingMessage, keepAlive: boolean): number {
        connection.request = request;
        return onIncoming.call(parser, request, keepAlive);
      },
    });
    this.#open.add(connection);
    socket.on("close", () => this.#open.delete(connection));
    this.#begin(connection);
  }

  startChecking(): void {
    this.stopChecking();
    this.#checkingSince = this.#kernel.monotonicClock();
  }

  stopChecking(): void {
    this.#timer?.cancel();
    this.#timer = this.#checkingSince = undefined;
  }

  closeAll(): void {
    for (const { socket } of this.#parsing()) socket.destroy();
  }

  closeIdle(): void {
    for (const connection of this.#parsing()) {
      if (!isReceiving(connection) && connection.socket._httpMessage?.finished !== false) connection.socket.destroy();
    }
  }

  /** An upgraded connection has lost its parser, and is no longer the server's to close. */
  #parsing(): Connection[] {
    return [...this.#open].filter(({ socket }) => socket.parser !== null);
  }

  #begin(connection: Connection): void {
    connection.request = undefined;
    connection.expired = false;
    connection.startedAt = this.#kernel.monotonicClock();
    this.#planCheck(connection.startedAt);
  }

  /** On the beat of Node's interval, but only when there is something to check, so that idle days cost nothing. */
  #planCheck(now: number): void {
    if (this.#timer !== undefined || this.#checkingSince === undefined) return;
    const intervalMs = Math.max(1, this.#server.connectionsCheckingInterval);
    const delayMs = intervalMs - ((now - this.#checkingSince) % intervalMs);
    this.#timer = this.#kernel.setTimer(Math.ceil(delayMs), () => this.#check());
    this.#timer.referenced = false;
  }

  #check(): void {
    this.#timer = undefined;
    const now = this.#kernel.monotonicClock();
    const { headersTimeout, requestTimeout } = this.#server;
    for (const connection of this.#parsing()) {
      if (connection.expired || !isReceiving(connection)) continue;
      const limits = connection.request === undefined ? [headersTimeout, requestTimeout] : [requestTimeout];
      connection.expired = limits.some((ms) => ms > 0 && now - connection.startedAt > ms);
      if (connection.expired) {
        connection.fail.call(connection.socket, withCode(new Error("Request timeout"), "ERR_HTTP_REQUEST_TIMEOUT"));
      } else if (limits.some((ms) => ms > 0)) this.#planCheck(now);
    }
  }
}
