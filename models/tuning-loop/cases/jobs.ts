// What is asked of the planner, and what becomes of each final answer.
import { OFFLINE_ADVICE } from "../expected";
import { BASE_URL } from "../planner";
import { KEY } from "../script";
import { answer, COMPLETED, DIRECTIVE, job, PLAN_LINE, QUEUED, toolCall, type Answer } from "./canned-planner";
import { after, failed, printed, running, type Case, type Files, type Printed } from "./desk";
import { ATTEMPT, log, POLLING, POSTING, REQUEST, STATE } from "./stored";

const ARTIFACT = `.advisor/failure-${REQUEST.idempotencyKey}.json`;
const AGAIN = ["Posting the pending request again, with the same idempotency key."];
const PENDING = failed(
  `EPENDING: A request to ${BASE_URL} is pending. Run plan with that --base-url to resume it, or discard to give it up.`,
);
const SECURE_URL = BASE_URL.replace("http", "https");
/** It has every kind of character that a key may have. */
const ODD_KEY = "Az09_.~+/=:-";
const OFFERED = ["vectorize", "schedule", "arithmetic", "control"] as const;
const CYCLES = Array.from({ length: 23 }, (_, index) => 100 + index);

const jobFailed = (why: string): Printed =>
  failed(`EJOBFAILED: ${why}. See ROOT/.advisor/failure-UUID.json. The next plan posts a new job.`);
const refused = (what: string, why: string): Printed =>
  failed(`EREFUSED: ${what} was refused (${why}). Check the key and the URL, and run plan again.`);

const TOOL = {
  type: "function",
  name: "give_directive",
  strict: true,
  parameters: {
    type: "object",
    properties: {
      family: {
        type: "string",
        enum: OFFERED,
        description: OFFERED.map((family) => `${family}: ${OFFLINE_ADVICE[family]}`).join(" "),
      },
      modifiers: { type: "array", items: { type: "string", enum: ["unroll", "pipeline", "hoist", "specialize"] } },
      advice: { type: "string", description: "The change to make, in enough detail to carry it out." },
    },
    required: ["family", "modifiers", "advice"],
    additionalProperties: false,
  },
};

const ASKING: Case[] = [
  {
    files: { ...log(...CYCLES.map((cycles) => ({ cycles }))), "a.js": `one ${ODD_KEY}`, "lib/b.js": "two" },
    run: async (desk) => {
      desk.env.OPENAI_API_KEY = ODD_KEY;
      desk.planner.replies = [QUEUED, COMPLETED];
      const result = await desk.run(
        "plan",
        "--base-url",
        `${SECURE_URL}//`,
        "--context",
        "a.js",
        "--context",
        "lib/b.js",
      );
      const { instructions, input, ...body } = JSON.parse(desk.planner.calls[0]?.body ?? "{}");
      const [history = "null", ...context] = input?.split("\n\n") ?? [];
      return {
        result,
        calls: desk.planner.calls.map(({ method, url, headers, redirect }) => [method, url, headers, redirect]),
        unsaid: ["lower is better", "tests/ must not change"].filter((rule) => !instructions?.includes(rule)),
        history: JSON.parse(history),
        context,
        body,
      };
    },
    gives: {
      // It names the blocked family.
      result: jobFailed('Job resp_1 failed: its directive is unusable: "family" is missing or wrong'),
      calls: [
        [
          "POST",
          `${SECURE_URL}/responses`,
          { authorization: `Bearer ${ODD_KEY}`, "content-type": "application/json", "idempotency-key": "UUID" },
          "manual",
        ],
        ["GET", `${SECURE_URL}/responses/resp_1`, { authorization: `Bearer ${ODD_KEY}` }, "manual"],
      ],
      unsaid: [],
      history: {
        bestCycles: 100,
        latestAttempts: CYCLES.map((cycles, index) => ({ ...ATTEMPT, plan: index + 1, cycles })).slice(3),
      },
      context: ["File a.js:\none [redacted]", "File lib/b.js:\ntwo"],
      body: {
        model: "gpt-5.2",
        background: true,
        store: true,
        tools: [TOOL],
        tool_choice: { type: "function", name: "give_directive" },
        parallel_tool_calls: false,
      },
    },
  },
  running(["plan", "--offline"], POLLING, PENDING),
  running(["plan", "--base-url", `${BASE_URL}/other`], POLLING, PENDING),
  {
    files: POSTING,
    run: async (desk) => {
      desk.planner.replies = [QUEUED, COMPLETED];
      const result = await desk.run("plan");
      const { body, headers } = desk.planner.calls[0]!;
      return [result, body, headers["idempotency-key"] === REQUEST.idempotencyKey];
    },
    gives: [after(AGAIN, printed(PLAN_LINE)), REQUEST.body, true],
  },
];

/** One call gets `reply`. Only a failed job drops the request. */
function answered(files: Files, reply: Answer, result: Printed): Case {
  return {
    files,
    run: async (desk) => {
      desk.planner.replies = [reply];
      return [await desk.run("plan"), JSON.parse(desk.read(STATE)!).request === null];
    },
    gives: [files === POSTING ? after(AGAIN, result) : result, result.stderr[0]!.includes("EJOBFAILED")],
  };
}

const saying = (status: number, message: unknown): Answer => answer(status, { error: { message } });
const rejected = (reply: Answer, why: string): Case =>
  answered(POSTING, reply, jobFailed(`The planner rejected the request (${why})`));
const ending = (fields: object, why: string): Case =>
  answered(POLLING, job(fields), jobFailed(`Job resp_1 failed: ${why}`));

const REFUSALS: Case[] = [
  rejected(saying(400, "x".repeat(500)), `HTTP 400: ${"x".repeat(500)}`),
  rejected(saying(422, "x".repeat(501)), "HTTP 422"),
  answered(POSTING, answer(307), refused("The post", "HTTP 307")),
  answered(POLLING, saying(400, ["no text"]), refused("The poll of resp_1", "HTTP 400")),
  answered(POLLING, answer(404, {}), jobFailed("Job resp_1 failed: the planner no longer has it")),
];

const FAILURES: Case[] = [
  ending({ status: "incomplete", incomplete_details: { reason: "too long" } }, "its status is incomplete (too long)"),
  ending({ status: "cancelled", error: { message: 5 } }, "its status is cancelled"),
  ending(
    { status: "completed", output: [null, { ...toolCall(DIRECTIVE), type: "message" }] },
    "it called give_directive 0 times",
  ),
  ending({ status: "completed", output: [toolCall(null)] }, "its directive is unusable: it is not a JSON object"),
  {
    files: POLLING,
    run: async (desk) => {
      desk.planner.replies = [job({ status: "failed", error: { message: KEY }, [KEY]: [1, null, KEY] })];
      await desk.run("plan");
      return JSON.parse(desk.read(ARTIFACT) ?? "null");
    },
    gives: {
      at: "TIME",
      reason: "Job resp_1 failed: its status is failed ([redacted])",
      request: { ...REQUEST, idempotencyKey: "UUID" },
      answer: {
        job: {
          id: "resp_1",
          status: "failed",
          error: { message: "[redacted]" },
          "[redacted]": [1, null, "[redacted]"],
        },
      },
    },
  },
];

export const JOB_TOPICS = { asking: ASKING, refusals: REFUSALS, "failed jobs": FAILURES };
