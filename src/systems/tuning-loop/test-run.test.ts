import { redactedJson } from "./secrets";
import { runTests } from "./test-run";

test.each([
  ["CYCLES: 500\nCYCLES: 80 (twice as fast)", 0, 80, undefined],
  ["CYCLES: 500\nMAX_CYCLES: 7", 1, 500, undefined],
  ["CYCLES: 500\nCYCLES: 1.5e3", 0, null, "the tests printed no CYCLES: line"],
  ["CYCLES: 100\nError: boom", 1, 100, "the tests ended in an exception"],
  ["CYCLES:1,234,567\rBICYCLES: 9", 0, 1_234_567, undefined],
  ["TypeError: caught\rCYCLES:   123,456 in all", 0, 123_456, undefined],
  ["CYCLES: 7\rCYCLES: 12.5", 0, null, expect.stringContaining("CYCLES:")],
  ["AssertionError: no TypeError\nErrors: 0\nno ERROR: here\nCYCLES: 7", 125, 7, undefined],
  ["ValueError: bad address\nCYCLES: 7", 1, 7, expect.stringContaining("exception")],
  ["Incorrect output values\nCYCLES: 7", 0, 7, "Incorrect output values"],
  ["CYCLES: 7", 126, 7, expect.stringContaining("126")],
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
