// What is tried again, what is said of it, and when a poll gives up. The main spec times the waits.
import { setTimeout as sleep } from "node:timers/promises";
import { BASE_URL } from "../planner";
import { answer, COMPLETED, job, PLAN_LINE, QUEUED, type Canned } from "./canned-planner";
import { A_DAY, after, failed, NOW_MS, printed, type Case, type Printed } from "./desk";
import { POLLING } from "./stored";

const POLL = `GET ${BASE_URL}/responses/resp_1`;
const TOO_LATE = failed(
  "EDEADLINE: Job resp_1 has not finished in 0.5 s. Run plan again to go on waiting, or discard to give it up.",
);

const retrying = (reasons: string[]): string[] =>
  reasons.map((reason, index) => `${POLL}: ${reason}. Attempt ${index + 2} of 5 in N s.`);
const givenUp = (why: string): Printed => failed(`EUNAVAILABLE: ${POLL} ${why}. Run plan again later to resume.`);
const networkError = (cause?: object): Error => new TypeError("fetch failed", { cause });

function polling(replies: Canned[], deadline: string, gives: Printed): Case {
  return {
    files: POLLING,
    run: (desk) => ((desk.planner.replies = replies), desk.run("plan", "--deadline", deadline)),
    gives,
  };
}

const SETBACKS: Case[] = [
  polling(
    [
      networkError({ message: "other side closed", code: "UND_ERR_SOCKET" }),
      networkError({ message: "", code: "ECONNREFUSED" }),
      networkError(),
      () => ({ ...QUEUED, body: Array<Uint8Array>(257).fill(new Uint8Array(2 ** 16)) }),
      answer(500),
    ],
    A_DAY,
    after(
      retrying(["other side closed", "ECONNREFUSED", "fetch failed", "the reply is over 16 MiB"]),
      givenUp("failed 5 times (HTTP 500)"),
    ),
  ),
  polling(
    [job({ id: "../1", status: "queued" }), job({}), answer(429, {}, "5x"), answer(503, {}, "in 5"), COMPLETED],
    A_DAY,
    after(retrying(["the reply is not a job", "the reply is not a job", "HTTP 429", "HTTP 503"]), printed(PLAN_LINE)),
  ),
  polling([answer(429, {}, "3600.25")], A_DAY, givenUp("was told to wait 3600.25 s (HTTP 429)")),
  polling(
    [answer(503, {}, new Date(NOW_MS + 7_200_000).toUTCString())],
    A_DAY,
    givenUp("was told to wait 7200 s (HTTP 503)"),
  ),
];

/** The deadline ends each kind of wait: for the next poll, for the next attempt, and for an answer. */
const DEADLINES: Case[] = [
  polling([job({ status: "in_progress" })], "0.5", after(["Job resp_1 is in_progress after 0 s."], TOO_LATE)),
  polling([answer(429, {}, "3600")], "0.5", after(retrying(["HTTP 429"]), TOO_LATE)),
  polling([({ signal }) => sleep(30_000, COMPLETED, { signal })], "0.5", TOO_LATE),
];

export const RETRY_TOPICS = { setbacks: SETBACKS, deadlines: DEADLINES };
