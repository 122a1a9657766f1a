// What is tried again, and what is said of it. The spec in models/ checks the waits.
import { failure, KEY, NOW_MS, project } from "./testing/project";
import { answer, COMPLETED, job, QUEUED, silence, type Reply } from "./testing/replies";
import { POLLING } from "./testing/stored";

const poll = (...replies: Reply[]) => project(POLLING, replies).run("plan");
const networkError = (cause?: object) => new TypeError("fetch failed", { cause });

test("each of five failed attempts is reported with its cause", async () => {
  const result = await poll(
    networkError({ message: "other side closed", code: "UND_ERR_SOCKET" }),
    networkError({ message: "", code: "ECONNREFUSED" }),
    networkError(),
    { ...QUEUED, body: Array(257).fill(new Uint8Array(2 ** 16)) },
    answer(500),
  );
  expect(result).toEqual(
    failure("EUNAVAILABLE", "HTTP 500", ["other side closed", "ECONNREFUSED", "fetch failed", "16 MiB"]),
  );
});

test.each<[string, Reply]>([
  ["not a job", job({ id: "../1", status: "queued" })],
  ["not a job", job({})],
  ["60 s", silence],
  ["HTTP 500: No, [redacted]", answer(500, { error: { message: `No, ${KEY}` } })],
  // A Retry-After that makes no sense asks for no wait.
  ["HTTP 429", answer(429, {}, "5x")],
  ["HTTP 503", answer(503, {}, "in 5")],
])("an attempt that fails with %s is followed by another (%#)", async (cause, reply) => {
  const { exitCode, stderr } = await poll(reply, COMPLETED);
  expect([exitCode, stderr]).toEqual([0, [expect.stringContaining(cause)]]);
  expect(stderr[0]).toMatch(/GET \S+resp_1.* 2 of 5 in 1\.\d s/);
});

test.each([
  ["3600.25", "3600.25 s"],
  [new Date(NOW_MS + 7_200_000).toUTCString(), "7200 s"],
])("a Retry-After of %s is too long to wait for", async (header, seconds) => {
  expect(await poll(answer(429, {}, header))).toEqual(failure("EUNAVAILABLE", seconds));
});
