import { fakeProcess } from "../testing/fake-process";

const hex = (bytes: ArrayBuffer) => Buffer.from(bytes).toString("hex");

const DRAWS: Record<string, (crypto: any, global: any) => unknown> = {
  "Math.random": (_, global) => global.Math.random(),
  randomBytes: (crypto) => hex(crypto.randomBytes(7)),
  "the end of a long randomBytes": (crypto) => hex(crypto.randomBytes(100_000).subarray(-8)),
  pseudoRandomBytes: (crypto) => hex(crypto.pseudoRandomBytes(8)),
  randomFillSync: (crypto) => hex(crypto.randomFillSync(new ArrayBuffer(16), 8)),
  randomInt: (crypto) => crypto.randomInt(2 ** 40),
  randomUUID: (crypto) => crypto.randomUUID(),
  getRandomValues: (_, global) => global.crypto.getRandomValues(new Uint32Array(2)).join(),
  generateKeySync: (crypto) => hex(crypto.generateKeySync("hmac", { length: 64 }).export()),
  "subtle.generateKey": async ({ subtle }) =>
    hex(await subtle.exportKey("raw", await subtle.generateKey({ name: "AES-GCM", length: 128 }, true, ["encrypt"]))),
};

test.each(Object.entries(DRAWS))("%s depends on the seed and on nothing else", async (_name, draw) => {
  const [first, again, other] = await Promise.all(
    ["a", "a", "b"].map((seed) => fakeProcess({ seed })).map(({ builtin, global }) => draw(builtin("crypto"), global)),
  );
  expect(again).toBe(first);
  expect(other).not.toBe(first);
});

test("randomInt reaches both ends of its range and nothing outside it", () => {
  const { randomInt } = fakeProcess().builtin("crypto");
  expect(new Set(Array.from({ length: 200 }, () => randomInt(-2, 2)))).toEqual(new Set([-2, -1, 0, 1]));
});
