/**
 * `node:tls`: Node's own sockets and servers, with OpenSSL swapped for a handshake in plain text (tls-handle.ts). Nothing
 * is encrypted and every certificate is trusted, so a run depends on neither OpenSSL's randomness nor the real date.
 */
import { hostModule } from "../host-modules";
import { memoize } from "../lazy";
import type { Handle } from "../net/handle";
import { type HostSocket, type Keyed, socketKeys } from "../net/internals";
import { simulateServers } from "../net/server";
import { StreamHandle, TcpHandle } from "../net/stream-handle";
import type { Members, Scope } from "../scope";
import { partlySimulated } from "../unsupported";
import { createSecureContext } from "./context";
import { transportOf } from "./duplex-handle";
import { TlsHandle, type TlsSocket } from "./tls-handle";

/** Those that make sockets do so through what `simulateTls` swaps. */
const HOSTS_OWN =
  `SecureContext Server TLSSocket checkServerIdentity connect convertALPNProtocols createServer getCiphers
  rootCertificates`.split(/\s+/);

const host = memoize(() => hostModule<typeof import("node:tls")>("tls"));

/** `wrap` is the socket that is to be made secure, if there is one. */
function wrapHandle({ kernel }: Scope, socket: TlsSocket, wrap: HostSocket | null, isBusy: boolean): TlsHandle {
  const options = socket._tlsOptions;
  let transport: Handle;
  if (wrap) {
    transport = transportOf(kernel, wrap);
    wrap.on("close", () => socket.destroy());
  } else {
    transport = options.pipe ? new StreamHandle(kernel) : new TcpHandle(kernel);
    (transport as unknown as Keyed)[socketKeys().owner] = socket;
  }
  const { context } = options.secureContext ?? options.credentials ?? createSecureContext(options);
  return new TlsHandle(transport, wrap, { context, isServer: Boolean(options.isServer), isBusy });
}

/** Makes every TLS socket of this process a simulated one. */
export function simulateTls(scope: Scope): true {
  scope.get(simulateServers);
  scope.realm.localize(host(), "createSecureContext", createSecureContext);
  scope.realm.localize(
    host().TLSSocket.prototype,
    "_wrapHandle",
    function (this: TlsSocket, wrap: HostSocket | null, _handle: unknown, isBusy: boolean) {
      return wrapHandle(scope, this, wrap, isBusy);
    },
  );
  return true;
}

export const createTls = partlySimulated("tls", HOSTS_OWN, (scope): Members => {
  scope.get(simulateTls);
  return {
    createSecureContext,
    getCACertificates: (type = "default") => (type === "default" || type === "bundled" ? host().rootCertificates : []),
    setDefaultCACertificates(): void {},
  };
});
