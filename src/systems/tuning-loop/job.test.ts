// What is asked of the planner, and what becomes of each final answer.
import { failure, KEY, project } from "./testing/project";
import { answer, COMPLETED, job, QUEUED, silence, toolCall, type Reply } from "./testing/replies";
import { ATTEMPT, BASE_URL, DIRECTIVE, log, POLLING, POSTING, REQUEST } from "./testing/stored";

const ARTIFACT = `.advisor/failure-${REQUEST.idempotencyKey}.json`;
const AGAIN = "again";

test("a post holds the last 20 attempts, the context without the key, and one strict tool", async () => {
  // It has every kind of character that a key may have.
  const key = "Az09_.~+/=:-";
  const attempts = Array.from({ length: 23 }, (_, index) => ({ ...ATTEMPT, plan: index + 1, cycles: 100 + index }));
  const files = { ...log(...attempts), "a.js": `one ${key}`, "lib/b.js": "two" };
  const { run, env, requests } = project(files, [QUEUED, COMPLETED]);
  env.OPENAI_API_KEY = key;
  const url = BASE_URL.replace("http", "https");
  // The planner names the family that is blocked.
  expect(await run("plan", "--base-url", `${url}//`, "--context", "a.js", "--context", "lib/b.js")).toEqual(
    failure("EJOBFAILED", '"family"'),
  );

  const authorization = `Bearer ${key}`;
  expect(requests.map(({ method, url, headers }) => [method, url, headers])).toEqual([
    [
      "POST",
      `${url}/responses`,
      { authorization, "content-type": "application/json", "idempotency-key": expect.any(String) },
    ],
    ["GET", `${url}/responses/resp_1`, { authorization }],
  ]);
  const { input, ...body } = JSON.parse(requests[0]!.body);
  const [history, ...context] = input.split("\n\n");
  expect(JSON.parse(history)).toEqual({ bestCycles: 100, latestAttempts: attempts.slice(3) });
  expect(context).toEqual(["File a.js:\none [redacted]", "File lib/b.js:\ntwo"]);
  const families = ["vectorize", "schedule", "arithmetic", "control"];
  const properties = {
    family: { type: "string", enum: families, description: expect.stringMatching(families.join(": .+ ")) },
    modifiers: { type: "array", items: { type: "string", enum: ["unroll", "pipeline", "hoist", "specialize"] } },
    advice: { type: "string", description: expect.any(String) },
  };
  const parameters = { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
  expect(body).toEqual({
    model: "gpt-5.2",
    instructions: expect.stringContaining("tests/"),
    background: true,
    store: true,
    tools: [{ type: "function", name: "give_directive", strict: true, parameters }],
    tool_choice: { type: "function", name: "give_directive" },
    parallel_tool_calls: false,
  });
});

test.each([["--offline"], [`--base-url=${BASE_URL}/other`]])(
  "plan %s names the pending request's URL",
  async (flag) => {
    expect(await project(POLLING).run("plan", flag)).toEqual(failure("EPENDING", BASE_URL));
  },
);

test("a post that got no answer is repeated with its saved body and key, and that is announced", async () => {
  const { run, requests } = project(POSTING, [QUEUED, COMPLETED]);
  expect(await run("plan")).toMatchObject({ exitCode: 0, stderr: [expect.stringContaining(AGAIN)] });
  expect(requests[0]).toMatchObject({ body: REQUEST.body, headers: { "idempotency-key": REQUEST.idempotencyKey } });
});

const saying = (status: number, message: unknown) => answer(status, { error: { message } });
const completed = (...output: unknown[]) => job({ status: "completed", output });

test.each([
  ["EJOBFAILED", `(HTTP 400: ${"x".repeat(500)})`, saying(400, "x".repeat(500))],
  ["EJOBFAILED", "(HTTP 422)", saying(422, "x".repeat(501))],
  ["EREFUSED", "(HTTP 307)", answer(307)],
])("a post that is refused gives %s, and only a failure drops the request (%#)", async (code, cause, reply) => {
  const { run, saved } = project(POSTING, [reply]);
  expect(await run("plan")).toEqual(failure(code, cause, [AGAIN]));
  expect(saved().request === null).toBe(code === "EJOBFAILED");
});

test("a poll that is refused keeps the request", async () => {
  const { run, saved } = project(POLLING, [saying(400, ["no text"])]);
  expect([await run("plan"), saved().request]).toEqual([failure("EREFUSED", "(HTTP 400)"), REQUEST]);
});

test.each([
  ["no longer has it", answer(404, {})],
  ["incomplete (too long)", job({ status: "incomplete", incomplete_details: { reason: "too long" } })],
  ["cancelled.", job({ status: "cancelled", error: { message: 5 } })],
  ["0 times", completed(null, { ...toolCall(DIRECTIVE), type: "message" })],
  ["2 times", completed(toolCall(DIRECTIVE), toolCall(DIRECTIVE))],
  ["JSON object", completed(toolCall(null))],
  ['"modifiers"', completed(toolCall({ ...DIRECTIVE, modifiers: ["guess"] }))],
])("a job that fails says why (%s), names its id and its artifact, and is dropped", async (cause, reply) => {
  const { run, saved, at } = project(POLLING, [reply]);
  const result = await run("plan");
  for (const part of [cause, "resp_1", at(ARTIFACT)]) expect(result).toEqual(failure("EJOBFAILED", part));
  expect(saved().request).toBeNull();
});

test("the artifact holds the request and the answer, with the key nowhere", async () => {
  const failed = job({ status: "failed", error: { message: KEY }, [KEY]: [1, null, KEY] });
  const { run, read } = project(POLLING, [failed]);
  await run("plan");
  const hidden = "[redacted]";
  expect(JSON.parse(read(ARTIFACT))).toEqual({
    at: expect.stringMatching(/^2030-/),
    reason: expect.stringContaining(hidden),
    request: REQUEST,
    answer: { job: { id: "resp_1", status: "failed", error: { message: hidden }, [hidden]: [1, null, hidden] } },
  });
});

test.each<[string, Reply, string[]]>([
  ["the next poll", job({ status: "in_progress" }), ["resp_1 is in_progress"]],
  ["the next attempt", answer(429, {}, "3600"), ["HTTP 429"]],
  ["an answer", silence, []],
])("the deadline ends the wait for %s, and names the job", async (_, reply, progress) => {
  const { run, requests } = project(POLLING, [reply]);
  expect(await run("plan", "--deadline", "0.5")).toEqual(failure("EDEADLINE", "resp_1", progress));
  expect(requests).toHaveLength(1);
});
