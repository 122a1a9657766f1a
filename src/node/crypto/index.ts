/** `node:crypto`. Hashes and ciphers are the host's; random values are seeded; callbacks arrive in simulated tasks. */
import host from "node:crypto";
import { promisify } from "node:util";
import { withCallback, withOptionalCallback } from "../background";
import { partlySimulated } from "../fence";
import { lazyProperties, own } from "../lazy";
import type { Callback, Members, Scope } from "../scope";
import { createRandom } from "./random";
import { createSubtle, createWebCrypto } from "./webcrypto";

/** Each has a synchronous twin, named with "Sync". */
const CALLBACK_FORMS = ["argon2", "checkPrime", "generatePrime", "hkdf", "pbkdf2", "scrypt"];
const OPTIONAL_CALLBACK_FORMS = ["decapsulate", "diffieHellman", "encapsulate", "sign", "verify"];

const PASSED_THROUGH = [
  ...CALLBACK_FORMS.map((name) => `${name}Sync`),
  ...`Certificate Cipher Cipheriv Decipher Decipheriv DiffieHellman DiffieHellmanGroup ECDH Hash Hmac KeyObject Sign
    Verify X509Certificate constants createCipheriv createDecipheriv createDiffieHellman createDiffieHellmanGroup
    createECDH createHash createHmac createPrivateKey createPublicKey createSecretKey createSign createVerify
    generateKeyPairSync getCipherInfo getCiphers getCurves getDiffieHellman getFips getHashes hash privateDecrypt
    privateEncrypt publicDecrypt publicEncrypt timingSafeEqual`.split(/\s+/),
];

/** Removed in Node 22. They are not enumerable, and packages of their time encrypt stores with them. */
const LEGACY_CIPHERS = ["createCipher", "createDecipher"].filter((name) => name in host);

const hostFunctions = host as unknown as Record<string, Callback>;

function createGenerateKeyPair({ kernel }: Scope): Callback {
  const generateKeyPair = withCallback(kernel, host.generateKeyPairSync, (pair) => [
    null,
    pair.publicKey,
    pair.privateKey,
  ]);
  return Object.assign(generateKeyPair, {
    [promisify.custom]: promisify(withCallback(kernel, host.generateKeyPairSync)),
  });
}

const createMembers = partlySimulated("crypto", PASSED_THROUGH, (scope) => {
  const { kernel } = scope;
  const random = scope.get(createRandom);
  const members: Members = {
    ...random,
    randomBytes: withOptionalCallback(kernel, random.randomBytes),
    randomInt: withOptionalCallback(kernel, random.randomInt),
    randomFill: withCallback(kernel, random.randomFillSync),
    generateKey: withCallback(kernel, random.generateKeySync),
    // Lazy: see below.
    generateKeyPair: undefined,
    subtle: undefined,
    webcrypto: undefined,
  };
  for (const name of CALLBACK_FORMS) members[name] = withCallback(kernel, hostFunctions[`${name}Sync`] as Callback);
  for (const name of OPTIONAL_CALLBACK_FORMS)
    members[name] = withOptionalCallback(kernel, hostFunctions[name] as Callback);
  return members;
});

const LAZY = lazyProperties({
  generateKeyPair: createGenerateKeyPair,
  subtle: createSubtle,
  webcrypto: createWebCrypto,
});

export function createCrypto(scope: Scope): Members {
  const crypto = createMembers(scope);
  crypto.pseudoRandomBytes = crypto.prng = crypto.rng = crypto.randomBytes;
  for (const name of LEGACY_CIPHERS) crypto[name] = hostFunctions[name];
  return own(scope, crypto, LAZY);
}
