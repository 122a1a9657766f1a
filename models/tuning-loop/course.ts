// How a `plan` must go, given the planner's script: each request, the wait before it, and each state on the way.
import { best, offered, type State } from "./expected";
import type { Family, Fate, HttpError, Reply, Script } from "./script";

export const POLL_SECONDS = 5;
const REPLY_TIMEOUT_SECONDS = 60;

export interface Step {
  /** `end` is the return of the command. */
  call: "post" | "poll" | "end";
  /** The least and the most time since the step before. */
  waitSeconds: [number, number];
  /** The line of progress that announces the wait. */
  says?: RegExp;
}

export interface Course {
  steps: Step[];
  /** What a crash may leave, in order. The last is what the command leaves if it returns. */
  states: State[];
  /** What each post asks. */
  asked: string;
  error?: { code: string; says: RegExp };
}

const FAILURE_SAYS: Partial<Record<Fate, string>> = {
  failed: String.raw`its status is failed \(Broke on \[redacted\]\)`,
  incomplete: String.raw`its status is incomplete \(max_output_tokens\)`,
  cancelled: "its status is cancelled",
  "no call": "it called give_directive 0 times",
  "two calls": "it called give_directive 2 times",
  "bad JSON": "its directive is unusable: it is not a JSON object",
  "bad modifier": 'its directive is unusable: "(family|modifiers)" is missing or wrong',
};

/** For a state with no open plan. The deadline is left out: it cuts a course short. */
export function expectedCourse(start: State, { replies, fate }: Script, head: string): Course {
  let request = start.request ?? { base: start.keptBase ?? head, job: null, blamed: false };
  const states = [{ ...start, request }] as State[];
  const steps: Step[] = [];
  const asked = `${offered(start)} after ${Math.min(start.attempts.length, 20)} attempts, best ${best(start)}`;
  let next: Omit<Step, "call"> = { waitSeconds: [0, 0] };
  if (start.request?.job === null) next.says = /^Posting the pending request again/;

  const end = (code?: string, says = "", seconds = 0): Course => {
    steps.push({ call: "end", waitSeconds: [seconds, seconds] });
    return { steps, states, asked, error: code === undefined ? undefined : { code, says: new RegExp(says) } };
  };
  const fail = (says: string): Course => {
    states.push(...failing(states.at(-1)!));
    return end("EJOBFAILED", String.raw`${says}\. See \S+/\.advisor/failure-[\w-]+\.json\. The next plan`);
  };

  for (let turn = 0, failures = 0; ; turn++) {
    const call = request.job ? "poll" : "post";
    steps.push({ call, ...next });
    const reply = replies[turn] ?? (call === "post" ? "queued" : undefined);
    if (reply === undefined) {
      if (!offered(start).includes(fate as Family)) {
        return fail(`^Job THE_JOB failed: ${FAILURE_SAYS[fate] ?? '.*"family" is missing or wrong'}`);
      }
      states.push(completed(states.at(-1)!, fate as Family));
      return end();
    }
    if (reply === "queued" || reply === "in_progress") {
      failures = 0;
      const heartbeat = new RegExp(String.raw`^Job THE_JOB is ${reply} after \d{1,4} s`);
      next = call === "post" ? { waitSeconds: [0, 0] } : { waitSeconds: [POLL_SECONDS, POLL_SECONDS], says: heartbeat };
      request = { ...request, job: "THE_JOB" };
      if (call === "post") states.push({ ...start, request });
      continue;
    }
    const { status, retryAfter = 0, asDate }: HttpError = typeof reply === "object" ? reply : { status: 500 };
    const reason = reasonOf(reply);
    if (status < 500 && status !== 429) {
      if (call === "poll" && status === 404) return fail("^Job THE_JOB failed: the planner no longer has it");
      if (call === "post" && status >= 400 && status !== 401)
        return fail(String.raw`rejected the request \(${reason}\)`);
      return end("EREFUSED", String.raw`^The ${call}( of THE_JOB)? was refused \(${reason}\)`);
    }
    const lost = reply === "silence" ? REPLY_TIMEOUT_SECONDS : 0;
    if (++failures === 5) return end("EUNAVAILABLE", String.raw`failed 5 times \(${reason}\)`, lost);
    if (retryAfter > 3600) return end("EUNAVAILABLE", `told to wait ${retryAfter} s`);
    const backoff = [1, 2, 4, 8][failures - 1]!;
    // A date has whole seconds only.
    const least = Math.max(backoff, asDate ? retryAfter - 1 : retryAfter);
    const says = new RegExp(String.raw`: ${reason}\. Attempt ${failures + 1} of 5 in \d+\.\d s`);
    next = { waitSeconds: [lost + least, lost + Math.max(backoff, retryAfter) * 1.25], says };
  }
}

/** The two states through which a failed request passes: first the artifact, then the request is dropped. */
export function failing(state: State): State[] {
  const request = state.request!;
  const artifacts = state.artifacts + (request.blamed ? 0 : 1);
  return [
    { ...state, artifacts, request: { ...request, blamed: true } },
    { ...state, artifacts, request: null },
  ];
}

export function completed(state: State, family: Family): State {
  const directive = { family, modifiers: ["unroll", "hoist"], advice: "Use [redacted], [redacted].", job: "THE_JOB" };
  return {
    ...state,
    request: null,
    plan: { number: state.attempts.length + 1, ...directive, base: state.request!.base },
  };
}

function reasonOf(reply: Reply): string {
  if (typeof reply === "object")
    return reply.status === 502 ? "HTTP 502" : String.raw`HTTP ${reply.status}: No, \[redacted\]`;
  return reply === "silence" ? "no answer in 60 s" : reply === "not JSON" ? "the reply is not a job" : String.raw`\w.+`;
}
