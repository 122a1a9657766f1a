// The loop's files in format 1, as a case prepares them.
import { COMMITS } from "../expected";
import { BASE_URL } from "../planner";
import { FAMILIES } from "../script";
import { DIRECTIVE } from "./canned-planner";
import type { Files } from "./desk";

export const STATE = ".advisor/state.json";
export const LOG = "experiments/log.jsonl";
export const LOCK = ".advisor/session.lock";

export const PLAN = { number: 1, ...DIRECTIVE, job: null, base: COMMITS[0] };
export const REQUEST = {
  baseUrl: BASE_URL,
  idempotencyKey: "8402d53c-acf8-4be0-8632-d0948c194aa9",
  body: "{}",
  families: FAMILIES,
  base: COMMITS[0],
  job: "resp_1",
};
export const ATTEMPT = { plan: 1, tags: ["memory"], cycles: 100, correct: true, valid: true };

export function state(fields: object): Files {
  return { [STATE]: JSON.stringify({ version: 1, plan: null, request: null, ...fields }) };
}

/** One line for each of these changes to `ATTEMPT`, numbered from 1. */
export function log(...attempts: object[]): Files {
  const lines = attempts.map((fields, index) => `${JSON.stringify({ ...ATTEMPT, plan: index + 1, ...fields })}\n`);
  return { [LOG]: lines.join("") };
}

export const PLANNED = state({ plan: PLAN });
export const POLLING = state({ request: REQUEST });
export const POSTING = state({ request: { ...REQUEST, job: null } });
