/**
 * Seeded randomness. Where an argument might be wrong, the host's function is called first so that it throws Node's own
 * error; the bytes that it made are always overwritten.
 */
import host from "node:crypto";
import { types } from "node:util";
import type { Kernel } from "../../sim/kernel";
import { setMember } from "../../types/members";
import type { Scope } from "../scope";

/** Longer requests are expanded from a seed of this size, so that a megabyte is not a quarter of a million draws. */
const MAX_DRAWN_BYTES = 64;
const WORD_VALUES = 2 ** 32;
/** `randomInt` takes ranges below this. */
const INT_VALUES = 2 ** 48;

type Bytes = ArrayBuffer | NodeJS.ArrayBufferView;

function fill<T extends Uint8Array>(kernel: Kernel, bytes: T): T {
  if (bytes.length > MAX_DRAWN_BYTES) {
    const seed = fill(kernel, new Uint8Array(MAX_DRAWN_BYTES));
    bytes.set(host.createHash("shake256", { outputLength: bytes.length }).update(seed).digest());
    return bytes;
  }
  let word = 0;
  for (let index = 0; index < bytes.length; index++) {
    word = index % 4 === 0 ? kernel.random() * WORD_VALUES : word >>> 8;
    bytes[index] = word & 0xff;
  }
  return bytes;
}

function formatUuid(bytes: Buffer, version: number): string {
  bytes[6] = (bytes.readUInt8(6) & 0x0f) | (version << 4);
  bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
  const hex = bytes.toString("hex");
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

export interface Random {
  randomBytes(size: number): Buffer;
  randomFillSync(target: Bytes, offset?: number, size?: number): Bytes;
  randomInt(...bounds: [max: number] | [min: number, max: number]): number;
  randomUUID(): string;
  randomUUIDv7(): string;
  getRandomValues(target: Uint8Array): Bytes;
  generateKeySync(type: "hmac" | "aes", options: { length: number }): host.KeyObject;
}

export function createRandom({ kernel }: Scope): Random {
  function randomBytes(size: number): Buffer {
    const isPlain = Number.isInteger(size) && size >= 0 && size <= MAX_DRAWN_BYTES;
    return fill(kernel, isPlain ? Buffer.alloc(size) : host.randomBytes(size));
  }

  function randomFillSync(target: Bytes, offset = 0, size?: number): Bytes {
    host.randomFillSync(target as Uint8Array, offset, size);
    const bytes = types.isAnyArrayBuffer(target)
      ? new Uint8Array(target)
      : new Uint8Array(target.buffer, target.byteOffset, target.byteLength);
    const unit = "BYTES_PER_ELEMENT" in target ? target.BYTES_PER_ELEMENT : 1;
    fill(kernel, bytes.subarray(offset * unit, size === undefined ? undefined : (offset + size) * unit));
    return target;
  }

  return {
    randomBytes,
    randomFillSync,
    randomInt(first: number, second?: number) {
      const [min, max] = second === undefined ? [0, first] : [first, second];
      host.randomInt(min, max);
      return min + Math.floor((randomBytes(6).readUIntBE(0, 6) / INT_VALUES) * (max - min));
    },
    randomUUID: () => formatUuid(randomBytes(16), 4),
    randomUUIDv7() {
      const bytes = randomBytes(16);
      bytes.writeUIntBE(Math.floor(kernel.wallClock()), 0, 6);
      return formatUuid(bytes, 7);
    },
    getRandomValues: (target) => randomFillSync(host.getRandomValues(target)),
    generateKeySync: (type, options) =>
      host.createSecretKey(fill(kernel, host.generateKeySync(type, options).export())),
  };
}

export function createMath({ kernel }: Scope): Math {
  return setMember(Object.create(Math) as Math, "random", () => kernel.random());
}
