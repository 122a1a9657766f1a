/** Web Crypto: the host's algorithms, with seeded random values and secret keys. */
import { webcrypto } from "node:crypto";
import { setMember } from "../../types/members";
import { awaitingHost } from "../background";
import type { Members, Scope } from "../scope";
import { createRandom } from "./random";

const DEFAULT_KEY_BITS = 256;
/** The largest block of a hash. A longer HMAC key repeats its bytes. */
const MAX_KEY_BYTES = 128;

const host = webcrypto.subtle;
const prototype = Object.getPrototypeOf(host) as object;
const METHODS = Object.keys(prototype);

type Key = webcrypto.CryptoKey;

export function createSubtle(scope: Scope): Members {
  const { kernel } = scope;
  const subtle = Object.create(prototype) as Members;
  for (const method of METHODS) subtle[method] = awaitingHost(kernel, host, method);

  /** The host checks the arguments and settles the key's length; a secret key is then made again from `seed`. */
  async function generateKey(seed: (size: number) => Buffer, args: unknown[]): Promise<unknown> {
    const key = (await Reflect.apply(host.generateKey, host, args)) as Key | webcrypto.CryptoKeyPair;
    if (!("type" in key)) return key;
    const { length = DEFAULT_KEY_BITS } = key.algorithm as { length?: number };
    return host.importKey("raw", seed(Math.ceil(length / 8)), key.algorithm, key.extractable, key.usages);
  }

  return setMember(subtle, "generateKey", (...args: unknown[]) => {
    // Drawn now: the kernel must not be called from the host's own tasks.
    const bytes = scope.get(createRandom).randomBytes(MAX_KEY_BYTES);
    return kernel.awaitHost(generateKey((size) => Buffer.alloc(size, bytes), args));
  });
}

export function createWebCrypto(scope: Scope): Members {
  const { getRandomValues, randomUUID } = scope.get(createRandom);
  return { getRandomValues, randomUUID, subtle: scope.get(createSubtle) };
}
