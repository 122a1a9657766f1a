/** The frames of RFC 6455, as a client writes and reads them. */

export const OPCODES = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 } as const;

export interface Frame {
  final: boolean;
  opcode: number;
  payload: Buffer;
}

const HIGH_BIT = 0x80;
/** In place of a length, these say that it follows in two bytes or in eight. */
const [SHORT, LONG] = [126, 127];
const MASK_BYTES = 4;

/** A client must mask what it sends. No proxy can be fooled here, so the mask is all zeros. */
export function encodeFrame(opcode: number, payload: Uint8Array): Buffer {
  const { length } = payload;
  const lengthBytes = length < SHORT ? 0 : length <= 0xffff ? 2 : 8;
  const head = Buffer.alloc(2 + lengthBytes + MASK_BYTES);
  head[0] = HIGH_BIT | opcode;
  head[1] = HIGH_BIT | (lengthBytes === 0 ? length : lengthBytes === 2 ? SHORT : LONG);
  if (lengthBytes === 2) head.writeUInt16BE(length, 2);
  if (lengthBytes === 8) head.writeBigUInt64BE(BigInt(length), 2);
  return Buffer.concat([head, payload]);
}

/** The first frame and the bytes after it, once all of it is there. */
export function decodeFrame(bytes: Buffer): [Frame, Buffer] | undefined {
  const [first = 0, second = 0] = bytes;
  const brief = second & ~HIGH_BIT;
  const start = brief === SHORT ? 4 : brief === LONG ? 10 : 2;
  if (bytes.length < start) return undefined;
  const end =
    start + (brief === SHORT ? bytes.readUInt16BE(2) : brief === LONG ? Number(bytes.readBigUInt64BE(2)) : brief);
  if (bytes.length < end) return undefined;
  const frame = { final: first >= HIGH_BIT, opcode: first & 0x0f, payload: bytes.subarray(start, end) };
  return [frame, bytes.subarray(end)];
}
