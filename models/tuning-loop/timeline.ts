// How a `plan` must go, given the planner's script: each request, the wait before it, and each state on the way.
import { best, offered, type State } from "./expected";
import type { Family, HttpError, Script } from "./script";

export const POLL_SECONDS = 5;
const REPLY_TIMEOUT_SECONDS = 60;

export interface Step {
  /** `end` is the return of the command. */
  call: "post" | "poll" | "end";
  /** The least and the most time since the step before. */
  waitSeconds: [number, number];
  /** Whether a line of progress announces the wait. */
  announced?: boolean;
}

export interface Timeline {
  steps: Step[];
  /** What a crash may leave, in order. The last is what the command leaves if it returns. */
  states: State[];
  /** What each post asks. */
  asked: string;
  /** The code of the error with which it ends. */
  error?: string;
}

/** For a state with no open plan. The deadline is left out: it cuts a timeline short. */
export function expectedTimeline(start: State, { replies, fate }: Script, head: string): Timeline {
  let request = start.request ?? { base: start.keptBase ?? head, job: null, hasArtifact: false };
  const states = [{ ...start, request }] as State[];
  const steps: Step[] = [];
  const asked = `${offered(start)} after ${Math.min(start.attempts.length, 20)} attempts, best ${best(start)}`;
  let next: Omit<Step, "call"> = { waitSeconds: [0, 0], announced: start.request?.job === null };

  const end = (error?: string, seconds = 0): Timeline => {
    steps.push({ call: "end", waitSeconds: [seconds, seconds] });
    return { steps, states, asked, error };
  };
  const fail = (): Timeline => {
    states.push(...failing(states.at(-1)!));
    return end("EJOBFAILED");
  };

  for (let turn = 0, failures = 0; ; turn++) {
    const call = request.job ? "poll" : "post";
    steps.push({ call, ...next });
    const reply = replies[turn] ?? (call === "post" ? "queued" : undefined);
    if (reply === undefined) {
      if (!offered(start).includes(fate as Family)) return fail();
      states.push(completed(states.at(-1)!, fate as Family));
      return end();
    }
    if (reply === "queued" || reply === "in_progress") {
      failures = 0;
      next = call === "post" ? { waitSeconds: [0, 0] } : { waitSeconds: [POLL_SECONDS, POLL_SECONDS], announced: true };
      request = { ...request, job: "THE_JOB" };
      if (call === "post") states.push({ ...start, request });
      continue;
    }
    const { status, retryAfter = 0, asDate }: HttpError = typeof reply === "object" ? reply : { status: 500 };
    if (status < 500 && status !== 429) {
      const isFinal = call === "poll" ? status === 404 : status >= 400 && status !== 401;
      return isFinal ? fail() : end("EREFUSED");
    }
    const lost = reply === "silence" ? REPLY_TIMEOUT_SECONDS : 0;
    if (++failures === 5) return end("EUNAVAILABLE", lost);
    if (retryAfter > 3600) return end("EUNAVAILABLE");
    const backoff = [1, 2, 4, 8][failures - 1]!;
    // A date has whole seconds only.
    const least = Math.max(backoff, asDate ? retryAfter - 1 : retryAfter);
    next = { waitSeconds: [lost + least, lost + Math.max(backoff, retryAfter) * 1.25], announced: true };
  }
}

/** The two states through which a failed request passes: first the artifact, then the request is dropped. */
export function failing(state: State): State[] {
  const request = state.request!;
  const artifacts = state.artifacts + (request.hasArtifact ? 0 : 1);
  return [
    { ...state, artifacts, request: { ...request, hasArtifact: true } },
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
