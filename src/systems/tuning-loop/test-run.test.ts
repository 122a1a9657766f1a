import { redactedJson } from "./secrets";
import { runTests } from "./test-run";

test.each([
  ["CYCLES: 500\nCYCLES: 80 (twice as fast)", 0, 80, undefined],
  ["CYCLES: 500\nMAX_CYCLES: 7", 1, 500, undefined],
  ["CYCLES: 500\nCYCLES: 1.5e3", 0, null, "the tests printed no CYCLES: line"],
  ["CYCLES: 100\nError: boom", 1, 100, "the tests ended in an exception"],
  ["CYCLES: 100", 139, 100, "the tests crashed, with status 139"],
])("%j with status %i", async (output, status, cycles, fault) => {
  const argv = ["sh", "-c", 'echo "$0"; exit "$1"', output, String(status)] as const;
  expect(await runTests(".", { argv, env: process.env, timeoutSeconds: 60, log() {} })).toEqual({ cycles, fault });
});

test("a key is redacted as the name of a property too", () => {
  expect(redactedJson({ list: [{ "secret-key": "secret-key" }] }, "secret-key")).toBe(
    '{"list":[{"[redacted]":"[redacted]"}]}',
  );
});
