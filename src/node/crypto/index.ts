/** `node:crypto`. Hashes and ciphers are the host's; random values are seeded; callbacks arrive in simulated tasks. */
import host from "node:crypto";
import { promisify } from "node:util";
import { setMember } from "../../types/members";
import { withCallback, withOptionalCallback } from "../background";
import { partlySimulated } from "../unsupported";
import { HASH_COST, metered } from "../metering";
import type { Callback } from "../callback";
import type { Members, Scope } from "../scope";
import { createRandom } from "./random";
import { createSubtle, createWebCrypto } from "./webcrypto";

const PASSED_THROUGH = `Certificate Cipher Cipheriv Decipher Decipheriv DiffieHellman DiffieHellmanGroup ECDH Hash Hmac
  KeyObject Sign Verify X509Certificate argon2Sync checkPrimeSync constants createCipher createCipheriv createDecipher
  createDecipheriv createDiffieHellman createDiffieHellmanGroup createECDH createPrivateKey
  createPublicKey createSecretKey createSign createVerify generateKeyPairSync generatePrimeSync getCipherInfo
  getCiphers getCurves getDiffieHellman getFips getHashes hkdfSync pbkdf2Sync privateDecrypt privateEncrypt
  publicDecrypt publicEncrypt scryptSync timingSafeEqual`.split(/\s+/);

/** Only Node 24 has these. */
const recent = host as unknown as Record<"argon2Sync" | "encapsulate" | "decapsulate", Callback>;

function createGenerateKeyPair({ kernel }: Scope): Callback {
  const generateKeyPair = withCallback(kernel, host.generateKeyPairSync, (pair) => [
    null,
    pair.publicKey,
    pair.privateKey,
  ]);
  return setMember(generateKeyPair, promisify.custom, (...args: unknown[]) =>
    (promisify(withCallback(kernel, host.generateKeyPairSync)) as Callback)(...args),
  );
}

/** The classes are shared, so each hash gets an `update` of its own that counts the work. */
function meteredHashes({ kernel }: Scope, create: (...args: never[]) => host.Hash | host.Hmac): Callback {
  return (...args) => {
    const hash = create(...(args as never[]));
    const value = metered(kernel, hash.update, HASH_COST);
    return Object.defineProperty(hash, "update", { value, writable: true, configurable: true });
  };
}

export const createCrypto = partlySimulated("crypto", PASSED_THROUGH, (scope): Members => {
  const { kernel } = scope;
  const random = scope.get(createRandom);
  const randomBytes = withOptionalCallback(kernel, random.randomBytes);
  return {
    randomBytes,
    pseudoRandomBytes: randomBytes,
    prng: randomBytes,
    rng: randomBytes,
    randomInt: withOptionalCallback(kernel, random.randomInt),
    randomFill: withCallback(kernel, random.randomFillSync),
    randomFillSync: random.randomFillSync,
    randomUUID: random.randomUUID,
    randomUUIDv7: random.randomUUIDv7,
    getRandomValues: random.getRandomValues,
    generateKey: withCallback(kernel, random.generateKeySync),
    generateKeySync: random.generateKeySync,

    createHash: meteredHashes(scope, host.createHash),
    createHmac: meteredHashes(scope, host.createHmac),
    hash: metered(kernel, host.hash, HASH_COST),

    argon2: withCallback(kernel, recent.argon2Sync),
    checkPrime: withCallback(kernel, host.checkPrimeSync),
    generateKeyPair: createGenerateKeyPair(scope),
    generatePrime: withCallback(kernel, host.generatePrimeSync),
    hkdf: withCallback(kernel, host.hkdfSync),
    pbkdf2: withCallback(kernel, host.pbkdf2Sync),
    scrypt: withCallback(kernel, host.scryptSync),
    decapsulate: withOptionalCallback(kernel, recent.decapsulate),
    diffieHellman: withOptionalCallback(kernel, host.diffieHellman),
    encapsulate: withOptionalCallback(kernel, recent.encapsulate),
    sign: withOptionalCallback(kernel, host.sign),
    verify: withOptionalCallback(kernel, host.verify),

    fips: 0,
    secureHeapUsed: () => ({ total: 0, used: 0, utilization: NaN, min: 2 }),
    subtle: scope.get(createSubtle),
    webcrypto: scope.get(createWebCrypto),
  };
});
