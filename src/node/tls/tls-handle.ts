/**
 * What lies under a `TLSSocket` in place of OpenSSL: a layer over another handle, which holds back data until a
 * handshake of three messages is over. Node's own `tls` calls the public methods, and sets the callbacks.
 */
import type { X509Certificate } from "node:crypto";
import { setMember } from "../../types/members";
import type { ChannelEvent } from "../../types/syscall";
import type { Callback } from "../callback";
import { withCode } from "../errors";
import { Handle, type Request, type Written } from "../net/handle";
import { hiddenKey, type HostSocket, type Keyed, socketError } from "../net/internals";
import type { TcpHandle } from "../net/stream-handle";
import type { Members } from "../scope";
import { certificateFor, type Context, parseCertificate, type Shown } from "./context";
import { failedWrite, sslError } from "./errors";
import { decode, encode, type Message, protocolList, protocolsIn } from "./handshake";

const PROTOCOL = "TLSv1.3";
const CIPHER = "TLS_AES_256_GCM_SHA384";
const NO_BYTES = Buffer.alloc(0);

export interface TlsSocket extends HostSocket {
  ssl: TlsHandle | null;
  _tlsOptions: {
    isServer?: boolean;
    pipe?: boolean;
    cert?: unknown;
    secureContext?: { context: Context };
    credentials?: { context: Context };
  };
}

interface Settings {
  context: Context;
  isServer: boolean;
  /** Whether the plain socket has writes left, which must go first. */
  isBusy: boolean;
}

export class TlsHandle extends Handle {
  declare onhandshakedone: () => void;
  declare onerror: (error: Error) => void;
  declare oncertcb: (hello: { servername: string | undefined }) => void;
  /** Gives the offset of its choice in the list. */
  declare ALPNCallback: ((list: Buffer) => number | undefined) | undefined;
  /** The context that the server picked for the client's `servername`. */
  declare sni_context: Context | undefined;

  #state: "greeting" | "choosing" | "confirming" | "secure" | "over" = "greeting";
  #context: Context;
  readonly #isServer: boolean;
  #isBusy: boolean;
  #asksCertificate = false;
  #needsCertificate = false;
  #servername: string | undefined;
  #protocols: string[] | undefined;
  #protocol: string | undefined;
  #peer: Message = {};
  #received: Buffer = NO_BYTES;
  #heldMessage: Message | undefined;
  #heldWrite: { data: Uint8Array; done: Written } | undefined;

  /** The names are Node's, and packages read them. */
  constructor(
    readonly _parent: Handle,
    readonly _parentWrap: HostSocket | null,
    { context, isServer, isBusy }: Settings,
  ) {
    super();
    [this.#context, this.#isServer, this.#isBusy] = [context, isServer, isBusy];
    setMember(_parent, "intercept", (event) => this.#take(event));
  }

  start(): void {
    this.#say({ servername: this.#servername, protocols: this.#protocols, certificate: this.#context.shown });
  }

  /** Bytes that the plain socket had already read. */
  receive(data: Uint8Array): void {
    this.#take({ type: "data", data });
  }

  writesIssuedByPrevListenerDone(): void {
    this.#isBusy = false;
    if (this.#heldMessage !== undefined) this.#say(this.#heldMessage);
  }

  /** The server has picked its context. */
  certCbDone(): void {
    this.#context = this.sni_context ?? this.#context;
    const { protocols: offered, certificate } = this.#peer;
    if (offered?.length && (this.ALPNCallback || this.#protocols?.length)) {
      this.#protocol = this.#choose(offered);
      if (this.#state === "over") return;
      if (this.#protocol === undefined) {
        this.#say({ alert: "tlsv1 alert no application protocol" });
        return this.#fail("no application protocol");
      }
    }
    const answer = { protocols: this.#protocol ? [this.#protocol] : [], certificate: this.#context.shown };
    if (this.#needsCertificate && certificate === undefined) {
      this.#say({ ...answer, alert: "tlsv13 alert certificate required", late: true });
      return this.#fail("peer did not return a certificate");
    }
    this.#state = "confirming";
    this.#say(answer);
  }

  #choose(offered: string[]): string | undefined {
    if (!this.ALPNCallback) return this.#protocols?.find((name) => offered.includes(name));
    const list = protocolList(offered);
    const offset = this.ALPNCallback(list);
    return offset === undefined ? undefined : protocolsIn(list.subarray(offset))[0];
  }

  #say(message: Message): void {
    this.#heldMessage = this.#isBusy ? message : undefined;
    if (!this.#isBusy) this._parent.send(encode(message), (error) => error && this.socket.destroy(error));
  }

  #take(event: ChannelEvent): void {
    if (this.#state === "over") return;
    if (this.#state === "secure" || event.type !== "data") return this.deliver(event);
    this.#received = Buffer.concat([this.#received, event.data]);
    const decoded = decode(this.#received, this.#isServer);
    if (decoded === undefined) return;
    if (typeof decoded === "string") return this.#fail(decoded);
    this.#received = NO_BYTES;
    if (this.#isServer) this.#hearClient(decoded.message);
    else this.#hearServer(decoded.message);
    if (decoded.rest.length > 0) this.receive(decoded.rest);
  }

  #hearClient(message: Message): void {
    if (this.#state === "confirming") return this.#establish();
    if (this.#state === "choosing") return this.#fail("unexpected message");
    this.#state = "choosing";
    this.#peer = { ...message, certificate: this.#asksCertificate ? message.certificate : undefined };
    this.#servername = message.servername;
    this.oncertcb({ servername: message.servername });
  }

  #hearServer(message: Message): void {
    const { alert, late } = message;
    if (alert !== undefined && !late) return this.#fail(alert);
    this.#peer = message;
    this.#protocol = message.protocols?.[0];
    if (alert !== undefined) {
      this.onhandshakedone();
      return this.#fail(alert);
    }
    this.#say({});
    if (this.#state !== "over") this.#establish();
  }

  #establish(): void {
    this.#state = "secure";
    this.onhandshakedone();
    const write = this.#takeHeldWrite();
    if (write !== undefined) this.send(write.data, write.done);
  }

  #fail(reason: string): void {
    if (this.#state === "over") return;
    this.#state = "over";
    const write = this.#takeHeldWrite();
    if (write === undefined) this.onerror(sslError(reason));
    else write.done(failedWrite(sslError(reason)));
  }

  #takeHeldWrite(): { data: Uint8Array; done: Written } | undefined {
    const write = this.#heldWrite;
    this.#heldWrite = undefined;
    return write;
  }

  /** A stream has one write under way at most. */
  send(data: Uint8Array, done: Written): void {
    if (this.#state !== "secure") return void (this.#heldWrite = { data, done });
    this.bytesWritten += data.length;
    this._parent.send(data, done);
  }

  close(done?: Callback): void {
    this.#state = "over";
    (this.socket as HostSocket as TlsSocket).ssl = null;
    const write = this.#takeHeldWrite();
    const closed = (): void => {
      write?.done(socketError("ECANCELED", "write"));
      done?.();
    };
    const wrap = this._parentWrap;
    if (wrap === null) this._parent.close(closed);
    else if (wrap._handle === null) closed();
    else wrap.once("close", closed).destroy();
  }

  readStart(): number {
    return this._parent.readStart();
  }

  readStop(): number {
    return this._parent.readStop();
  }

  shutdown(request: Request): number {
    return this._parent.shutdown(request);
  }

  ref(): void {
    this._parent.ref();
  }

  unref(): void {
    this._parent.unref();
  }

  /** A transport that is not TCP lacks some of these members, as Node's does. */
  get #tcp(): Partial<TcpHandle> {
    return this._parent;
  }

  set fallbacks(hosts: readonly string[]) {
    this.#tcp.fallbacks = hosts;
  }

  connect(request: Request, host: string, port: number): number | undefined {
    return this.#tcp.connect?.(request, host, port);
  }

  connect6(request: Request, host: string, port: number): number | undefined {
    return this.connect(request, host, port);
  }

  bind(host: string, port?: number): number | undefined {
    return this.#tcp.bind?.(host, port);
  }

  bind6(host: string, port?: number): number | undefined {
    return this.bind(host, port);
  }

  getsockname(into: object): number | undefined {
    return this.#tcp.getsockname?.(into);
  }

  getpeername(into: object): number | undefined {
    return this.#tcp.getpeername?.(into);
  }

  setVerifyMode(asks: boolean, rejects: boolean): void {
    [this.#asksCertificate, this.#needsCertificate] = [asks, asks && rejects];
  }

  /** Any certificate will do, and a server needs none. */
  verifyError(): Error | null {
    if (!this.#isServer || this.#peer.certificate !== undefined) return null;
    return withCode(new Error("unable to get issuer certificate"), "UNABLE_TO_GET_ISSUER_CERT");
  }

  setKeyCert(context: Context): void {
    this.#context = context;
  }

  getPeerCertificate(): object | undefined {
    const parsed = legacyForm(this.#peer.certificate);
    if (parsed !== undefined || this.#isServer || this.#state !== "secure") return parsed;
    const { socket } = this;
    const options = socket[hiddenKey(socket, "connect-options")] as Members | undefined;
    const name = this.#servername || options?.host || (options?.socket as HostSocket | undefined)?._host;
    return certificateFor(String(name || "localhost"));
  }

  getCertificate(): object | undefined {
    return legacyForm(this.#context.shown);
  }

  /** Node wraps what these two return, so they give the inside of a certificate. */
  getPeerX509Certificate(): unknown {
    return insideOf(parseCertificate(this.#peer.certificate));
  }

  getX509Certificate(): unknown {
    return insideOf(parseCertificate(this.#context.shown));
  }

  setServername(name: string): void {
    this.#servername = name;
  }

  getServername(): string | false {
    return this.#servername ?? false;
  }

  setALPNProtocols(list: Buffer): void {
    this.#protocols = protocolsIn(list);
  }

  getALPNNegotiatedProtocol(): string | false {
    return this.#protocol ?? false;
  }

  getProtocol(): string {
    return PROTOCOL;
  }

  getCipher(): object {
    return { name: CIPHER, standardName: CIPHER, version: PROTOCOL };
  }

  getEphemeralKeyInfo(): object | null {
    return this.#isServer ? null : {};
  }

  getSharedSigalgs(): string[] {
    return [];
  }

  isSessionReused(): boolean {
    return false;
  }

  setMaxSendFragment(): number {
    return 1;
  }

  /** Both sides get the same bytes, which are no secret. */
  exportKeyingMaterial(length: number, label: string): Buffer {
    return Buffer.alloc(length, label);
  }

  /** TLS 1.3 has none. */
  renegotiate(): never {
    throw sslError("wrong ssl version");
  }
}

/** There are no sessions, tickets, traces or OCSP, and the callbacks that Node may turn on are always on. */
const WITHOUT_EFFECT = `enableALPNCb enableCertCb enableKeylogCallback enableSessionCallbacks enableTrace getFinished
  getPeerFinished getSession getTLSTicket requestOCSP setSession`.split(/\s+/);
for (const name of WITHOUT_EFFECT) Reflect.set(TlsHandle.prototype, name, () => undefined);

function legacyForm(shown: Shown): object | undefined {
  return parseCertificate(shown)?.toLegacyObject();
}

function insideOf(certificate: X509Certificate | undefined): unknown {
  return certificate && (certificate as unknown as Keyed)[hiddenKey(certificate, "kHandle")];
}
