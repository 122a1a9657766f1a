// What the loop makes of a log and a state that people have edited, and the pivot rule on streaks that runs seldom reach.
import { COMMITS } from "../expected";
import { BASE_URL } from "../planner";
import { PLAN_LINE } from "./canned-planner";
import { failed, printed, running, type Case, type Files } from "./desk";
import { ATTEMPT, LOG, log, PLAN, PLANNED, POLLING, POSTING, REQUEST, STATE, state } from "./stored";

const NO_ATTEMPTS = "Best: no cycles. Blocked: none.";
const NO_PLAN = "No plan is open.";
const NO_OBJECT = "it is not a JSON object";

const wrong = (field: string): string => `"${field}" is missing or wrong`;
const badState = (fault: string) =>
  failed(`EDAMAGED: ROOT/${STATE}: ${fault}. Mend it, or delete it, which forgets only the plan and a pending job.`);
const badLine = (line: number, fault: string) =>
  failed(`EDAMAGED: ROOT/${LOG}:${line}: ${fault}. Mend it, or delete that line.`);

/** `status` on each of these in turn, in one project. */
function statuses(rows: [Files, unknown][]): Case {
  return {
    run: async (desk) => {
      const results: unknown[] = [];
      for (const [files] of rows) {
        desk.write(files);
        results.push(await desk.run("status"));
      }
      return results;
    },
    gives: rows.map(([, gives]) => gives),
  };
}

const eachField = (values: Record<string, unknown[]>): [string, object][] =>
  Object.entries(values).flatMap(([field, list]) => list.map((value): [string, object] => [field, { [field]: value }]));

const BAD_PLANS = eachField({
  number: [-1],
  family: ["magic"],
  modifiers: ["hoist"],
  advice: [5],
  base: [`--${COMMITS[0]}`, `${COMMITS[0]}~`],
  job: ["../resp_1", "resp_1?", 5],
});
const BAD_REQUESTS = eachField({
  baseUrl: [null],
  idempotencyKey: [`../${REQUEST.idempotencyKey}`, `${REQUEST.idempotencyKey}/`],
  families: [["memory", "magic"]],
});
const BAD_ATTEMPTS = eachField({
  plan: [1.5],
  tags: [["magic"], ["memory", 5]],
  cycles: ["100"],
  correct: ["yes"],
  valid: [undefined],
});

const DAMAGE: Case[] = [
  statuses([
    ...["", "null", "5"].map((text): [Files, unknown] => [{ [STATE]: text }, badState(NO_OBJECT)]),
    [state({ version: 2 }), badState(wrong("version"))],
    ...BAD_PLANS.map(([, bad]): [Files, unknown] => [state({ plan: { ...PLAN, ...bad } }), badState(wrong("plan"))]),
    ...BAD_REQUESTS.map(([, bad]): [Files, unknown] => [
      state({ request: { ...REQUEST, ...bad } }),
      badState(wrong("request")),
    ]),
  ]),
  statuses(BAD_ATTEMPTS.map(([field, bad]) => [log({}, bad), badLine(2, wrong(field))])),
  running(
    ["status"],
    { [`${LOG}/x`]: "" },
    failed(`EDAMAGED: ROOT/${LOG} must be a file of at most 64 MiB. Move it away.`),
  ),
  {
    files: { ...PLANNED, [LOG]: '\n\n{"plan":1,"ta' },
    run: async (desk) => [await desk.run("discard"), desk.read(STATE), desk.read(LOG)],
    gives: [badLine(3, NO_OBJECT), PLANNED[STATE], '\n\n{"plan":1,"ta'],
  },
];

/** How `advice` is printed under this key. */
function showing(key: string, advice: string, shown: string): Case {
  return {
    files: state({ plan: { ...PLAN, modifiers: [], advice } }),
    run: (desk) => ((desk.env.OPENAI_API_KEY = key), desk.run("status")),
    gives: printed(NO_ATTEMPTS, ...`Plan 1 [memory]: ${shown}`.split("\n")),
  };
}

const FAILED = { correct: false };
/** The attempts, the best cycles, and whether the last one's family is blocked. */
const STREAKS: [object[], number | null, boolean][] = [
  [[{}], 100, false],
  [[{}, { cycles: 91 }], 91, true],
  [[{}, { cycles: 90 }], 90, false],
  [[{}, { cycles: 110 }], 100, true],
  [[{}, { cycles: 90 }, { cycles: 80 }], 80, true],
  [[{}, { cycles: 50, ...FAILED }], 100, true],
  [[{}, { cycles: 50, valid: false }], 100, true],
  [[FAILED, { cycles: 50 }], 50, true],
  [[FAILED, { cycles: null }], null, true],
  [[{}, { tags: ["control"] }, {}], 100, false],
  [[{ tags: ["control"], cycles: 0 }, {}, { cycles: 90 }], 0, false],
];

const READING: Case[] = [
  statuses([
    [POSTING, printed(NO_ATTEMPTS, `Pending at ${BASE_URL}: a post without an answer`, NO_PLAN)],
    [POLLING, printed(NO_ATTEMPTS, `Pending at ${BASE_URL}: resp_1`, NO_PLAN)],
    [{ [STATE]: `\uFEFF${PLANNED[STATE]}\r\n` }, printed(NO_ATTEMPTS, PLAN_LINE)],
    [
      { [LOG]: `\uFEFF${JSON.stringify(ATTEMPT)}\r\n\r\n \r\n` },
      printed("Attempt 1 [memory]: 100 cycles, correct", "Best: 100 cycles. Blocked: none.", NO_PLAN),
    ],
    [
      log(
        { tags: ["memory", "hoist"], faults: [] },
        { cycles: null, correct: false, faults: ["slow", "wrong"] },
        { valid: false, faults: "no list" },
      ),
      printed(
        "Attempt 1 [memory, hoist]: 100 cycles, correct",
        "Attempt 2 [memory]: no cycles, incorrect (slow; wrong)",
        "Attempt 3 [memory]: 100 cycles, invalid",
        "Best: 100 cycles. Blocked: memory.",
        NO_PLAN,
      ),
    ],
  ]),
  showing("", "\u0007one\u001b[31m\ttwo\r\nthree", "one\ttwo\nthree"),
  showing("1234567", "1234567", "1234567"),
  showing("12345678", "12345678, 12345678", "[redacted], [redacted]"),
  showing(
    "",
    "sk-proj-****_****abcd sk-123456789012345 task-1234567890123456",
    "[redacted] sk-123456789012345 task-1234567890123456",
  ),
  {
    run: async (desk) => {
      const results: unknown[] = [];
      for (const [attempts] of STREAKS) {
        desk.write(log(...attempts));
        const { bestCycles, blocked } = JSON.parse((await desk.run("status", "--json")).stdout[0]!);
        results.push([bestCycles, blocked]);
      }
      return results;
    },
    gives: STREAKS.map(([, best, blocked]) => [best, blocked ? ["memory"] : []]),
  },
];

/** The whole state that an offline plan leaves. */
function planning(files: Files, number: number, family: string, advice: string, base: string): Case {
  const plan = { number, family, modifiers: [], advice, job: null, base };
  return {
    files,
    run: async (desk) => [await desk.run("plan", "--offline"), desk.read(STATE)],
    gives: [
      printed(`Plan ${number} [${family}]: ${advice}`),
      `${JSON.stringify({ version: 1, plan, request: null }, null, 2)}\n`,
    ],
  };
}

const KEEP_VALUES = "Keep values in scratch, and drop loads and stores.";
const OLD_PLAN = state({ plan: { ...PLAN, base: COMMITS[1] } });

const OFFLINE: Case[] = [
  planning(
    log({ plan: 7, tags: ["control"] }, { plan: 3, tags: ["control"], valid: false }),
    8,
    "vectorize",
    "Handle several walkers in each instruction, with the vector engines.",
    COMMITS[0],
  ),
  planning({ ...OLD_PLAN, ...log({ valid: false }) }, 2, "memory", KEEP_VALUES, COMMITS[1]),
  planning(
    { ...OLD_PLAN, ...log({}, { valid: false }, {}) },
    4,
    "arithmetic",
    "Compute the hash and the next index in fewer operations.",
    COMMITS[0],
  ),
];

export const FILE_TOPICS = { "damaged files": DAMAGE, "edited files": READING, "offline plans": OFFLINE };
