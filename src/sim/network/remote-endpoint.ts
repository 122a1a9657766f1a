/**
 * One end of a TCP connection between two hosts. All that it tells its peer travels as packets, so each end learns late of
 * what the other did. Bytes are never lost, doubled or reordered while the connection lasts.
 */
import { setMember } from "../../types/members";
import { Errno } from "../../types/syscall";
import { type Delivery, Endpoint } from "../channels/endpoint";
import type { Link, Packet } from "./link";
import type { Network } from "./network";
import { Stream } from "./stream";

/** After Linux's six retries. */
const CONNECT_TIMEOUT_US = 127_000_000;

export class RemoteEndpoint extends Endpoint {
  declare peer: RemoteEndpoint;
  readonly stream: Stream;
  /** The server's host has answered. */
  established = false;
  private gotEnd = false;
  /** It sends nothing more: it has sent a reset, or its host has lost power. */
  private silent = false;
  private cancelTimeout: (() => void) | undefined;

  private constructor(
    private readonly network: Network,
    link: Link,
    private readonly port: number,
  ) {
    super("tcp");
    this.stream = new Stream(network, link);
  }

  /** Gives the client's end, whose first event is "connected" or an error. */
  static connect(network: Network, link: Link, port: number, localPort: number): RemoteEndpoint {
    const client = new RemoteEndpoint(network, link, port);
    const server = new RemoteEndpoint(network, network.link(link.to, link.from), port);
    [client.peer, server.peer] = [server, client];
    client.stream.needs = server.stream.link;
    setMember(client.stream, "onBlocked", () => client.limitWait());
    client.transmit("connect", () => server.accept(localPort));
    network.endpoints.add(client);
    return client;
  }

  override send(data: Uint8Array, { dueUs, pieceBytes }: Delivery = {}): Errno | undefined {
    if (this.sentEnd || this.broken) return new Errno("EPIPE");
    const copy = new Uint8Array(data);
    this.transmit("data", () => this.peer.arrive(copy, pieceBytes), copy, dueUs);
    return undefined;
  }

  override shutdown(): void {
    if (!this.sentEnd && !this.broken) this.transmit("end", () => this.peer.arriveEnd());
    this.sentEnd = true;
  }

  override reset(): void {
    if (!this.broken) this.sendReset();
    this.break();
  }

  override release(reset = false): void {
    super.release(reset);
    if (!this.closed) return;
    if (!this.established) this.abandon();
    if (!this.established || this.peer.closed) for (const end of [this, this.peer]) this.network.endpoints.delete(end);
  }

  /** Its owner gets an error, and its peer is told nothing. */
  break(code = "ECONNRESET"): this {
    // A program that has read to the end hears of it only if it writes.
    if (!this.broken && !this.gotEnd) this.push({ type: "error", code });
    this.broken = true;
    return this;
  }

  /** Its host has lost power. Gives the function that tells the peer, once the host is back. */
  vanish(): () => void {
    const wasSilent = this.silent || !this.established;
    if (!this.stream.link.open) this.stream.drop();
    this.silent = true;
    return () => {
      this.silent = wasSilent;
      this.sendReset();
    };
  }

  private accept(clientPort: number): Endpoint | undefined {
    const { peer: client, stream, port } = this;
    const { from: host, to: clientHost } = stream.link;
    const listener = host.ports.listenerAt({ host: host.identity.address as string, port });
    client.cancelTimeout?.();
    client.stream.needs = client.stream.onBlocked = undefined;
    if (!listener) return void this.transmit("refuse", () => client.break("ECONNREFUSED"));
    this.established = client.established = true;
    this.network.endpoints.add(this);
    client.listener = listener;
    listener.push({ type: "connection", endpoint: this, port: clientPort, address: clientHost.identity.address });
    this.transmit("accept", () => (client.push({ type: "connected" }), client));
    return listener;
  }

  private arrive(data: Uint8Array, pieceBytes: number | undefined): Endpoint | undefined {
    if (this.closed || this.broken) return void this.sendReset();
    this.receive(data, { pieceBytes });
    return this;
  }

  private arriveEnd(): this {
    if (!this.broken) this.push({ type: "end" });
    this.gotEnd = true;
    return this;
  }

  private arriveReset(): this | undefined {
    const isNews = !this.closed && !this.broken && !this.gotEnd;
    this.break();
    return isNews ? this : undefined;
  }

  private sendReset(): void {
    this.transmit("reset", () => this.peer.arriveReset());
    this.silent = true;
  }

  private limitWait(): void {
    const { agenda, clock } = this.network.sim;
    this.cancelTimeout ??= agenda.add(clock.nowUs + CONNECT_TIMEOUT_US, () => {
      this.break("ETIMEDOUT").abandon();
      this.stream.link.from.wake();
    });
  }

  private abandon(): void {
    this.cancelTimeout?.();
    this.stream.drop();
  }

  private transmit(kind: Packet["kind"], arrive: Packet["arrive"], data?: Uint8Array, dueUs = 0): void {
    const { stream, port } = this;
    if (!this.silent) stream.send({ kind, link: stream.link, source: this, port, data, arrive, dueUs });
  }
}
