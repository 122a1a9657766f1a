/** OpenSSL's errors, as Node shows them. */
import { socketError } from "../net/internals";

const behind = new WeakMap<Error, Error>();

export function sslError(reason: string): Error {
  const code = `ERR_SSL_${reason.toUpperCase().replaceAll(" ", "_")}`;
  return Object.assign(new Error(`error:SSL routines::${reason}`), { library: "SSL routines", reason, code });
}

/** A write that was waiting for the handshake gets this in place of the handshake's own error. */
export function failedWrite(cause: Error): Error {
  const error = socketError("EPROTO", "write");
  error.message += ` ${cause.message}`;
  behind.set(error, cause);
  return error;
}

/** The error as a client sees it that writes nothing before the handshake is over. */
export const handshakeErrorBehind = (error: Error): Error => behind.get(error) ?? error;
