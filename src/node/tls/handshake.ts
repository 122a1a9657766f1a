/**
 * The messages of the handshake. Each is JSON behind a real record header, so a plain server rejects it and a proxy that
 * looks at the first byte knows it for TLS. After the last one, bytes pass as they are.
 */
import type { Shown } from "./context";

const HANDSHAKE_RECORD = Buffer.from([0x16, 3, 3]);
const HEADER_BYTES = 5;

/** The client speaks, the server answers, and the client confirms with an empty message. */
export interface Message {
  servername?: string | undefined;
  /** Those that the client offers, or the one that the server picked. */
  protocols?: string[] | undefined;
  certificate?: Shown;
  /** Why the server gives up. With `late`, as in TLS 1.3, the client believes first that all went well. */
  alert?: string;
  late?: boolean;
}

export function encode(message: Message): Buffer {
  const body = Buffer.from(JSON.stringify(message));
  const record = Buffer.concat([HANDSHAKE_RECORD, Buffer.alloc(2), body]);
  record.writeUInt16BE(body.length, HANDSHAKE_RECORD.length);
  return record;
}

/** The first message in `bytes`, or OpenSSL's reason for rejecting them. Undefined until enough have come. */
export function decode(bytes: Buffer, isServer: boolean): { message: Message; rest: Buffer } | string | undefined {
  if (bytes.length < HEADER_BYTES) return undefined;
  if (bytes[1] !== HANDSHAKE_RECORD[1]) {
    const start = isServer ? bytes.toString("latin1", 0, HEADER_BYTES) : "";
    if (/^(?:GET|POST|HEAD|PUT) /.test(start)) return "http request";
    return start === "CONNE" ? "https proxy request" : "wrong version number";
  }
  const end = HEADER_BYTES + bytes.readUInt16BE(HANDSHAKE_RECORD.length);
  if (bytes.length < end) return undefined;
  try {
    const message = Object(JSON.parse(bytes.toString("utf8", HEADER_BYTES, end))) as Message;
    return { message, rest: bytes.subarray(end) };
  } catch {
    return "unexpected message";
  }
}

/** Node hands over ALPN's names in their wire format: each behind its length. */
export function protocolsIn(list: Buffer): string[] {
  const names: string[] = [];
  for (let at = 0; at < list.length; at += 1 + (list[at] as number)) {
    names.push(list.toString("latin1", at + 1, at + 1 + (list[at] as number)));
  }
  return names;
}

export function protocolList(names: readonly string[]): Buffer {
  return Buffer.from(names.map((name) => String.fromCharCode(name.length) + name).join(""), "latin1");
}
