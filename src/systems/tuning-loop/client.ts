// One call to the planner's HTTP API, with its retries.
import { setTimeout as sleep } from "node:timers/promises";
import { LoopError } from "./errors";
import { isJobId } from "./formats";
import { isText, parseJson, shaped } from "./shapes";

export interface Connection {
  baseUrl: string;
  apiKey: string;
  log(line: string): void;
}

/** The API's `Response` object. Only these two fields have been checked. */
export interface Job {
  id: string;
  status: string;
  [field: string]: unknown;
}

/** An answer that another attempt would not change. */
export interface Refusal {
  status: number;
  reason: string;
}

export type Answer = { job: Job } | { refusal: Refusal };

interface Call {
  method: "GET" | "POST";
  path: string;
  headers?: Record<string, string>;
  body?: string;
  /** Ends the call, also while it waits to try again. */
  signal?: AbortSignal;
}

interface Setback {
  reason: string;
  retryAfterSeconds: number;
}

const MAX_ATTEMPTS = 5;
const MAX_BACKOFF_SECONDS = 30;
const MAX_JITTER_SHARE = 0.25;
const MAX_RETRY_AFTER_SECONDS = 3600;
const REPLY_TIMEOUT_SECONDS = 60;
const MAX_REPLY_BYTES = 16 * 2 ** 20;
const MAX_REASON_CHARACTERS = 500;

const isJob = shaped({ id: isJobId, status: isText });

export async function callPlanner(connection: Connection, call: Call): Promise<Answer> {
  const name = `${call.method} ${connection.baseUrl}${call.path}`;
  for (let attempt = 1; ; attempt++) {
    const outcome = await attemptCall(connection, call);
    if (!("retryAfterSeconds" in outcome)) return outcome;
    call.signal?.throwIfAborted();
    const { reason, retryAfterSeconds } = outcome;
    const giveUp = (why: string): LoopError =>
      new LoopError("EUNAVAILABLE", `${name} ${why} (${reason}). Run plan again later to resume.`);
    if (attempt === MAX_ATTEMPTS) throw giveUp(`failed ${MAX_ATTEMPTS} times`);
    if (retryAfterSeconds > MAX_RETRY_AFTER_SECONDS) throw giveUp(`was told to wait ${retryAfterSeconds} s`);
    const backoffSeconds = Math.min(MAX_BACKOFF_SECONDS, 2 ** (attempt - 1));
    const seconds = Math.max(backoffSeconds, retryAfterSeconds) * (1 + Math.random() * MAX_JITTER_SHARE);
    connection.log(`${name}: ${reason}. Attempt ${attempt + 1} of ${MAX_ATTEMPTS} in ${seconds.toFixed(1)} s.`);
    await sleep(Math.ceil(seconds * 1000), undefined, { signal: call.signal });
  }
}

async function attemptCall({ baseUrl, apiKey }: Connection, call: Call): Promise<Answer | Setback> {
  const controller = new AbortController();
  const abort = (): void => controller.abort(new Error(`no answer in ${REPLY_TIMEOUT_SECONDS} s`));
  const timer = setTimeout(abort, REPLY_TIMEOUT_SECONDS * 1000);
  call.signal?.addEventListener("abort", abort);
  try {
    const response = await fetch(baseUrl + call.path, {
      method: call.method,
      headers: { authorization: `Bearer ${apiKey}`, ...call.headers },
      body: call.body,
      // The request holds the user's source, and goes only where the user said.
      redirect: "manual",
      signal: controller.signal,
    });
    return interpret(response, parseJson(await readBody(response)));
  } catch (error) {
    const { message, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    return { reason: cause?.message || cause?.code || message, retryAfterSeconds: 0 };
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener("abort", abort);
  }
}

async function readBody({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) throw new Error(`the reply is over ${MAX_REPLY_BYTES / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function interpret({ ok, status, headers }: Response, body: unknown): Answer | Setback {
  if (ok) return isJob(body) ? { job: body as Job } : { reason: "the reply is not a job", retryAfterSeconds: 0 };
  const message = (body as { error?: { message?: unknown } } | undefined)?.error?.message;
  // Left out and not cut: a cut could leave a part of the key, which nothing would recognise.
  const reason = `HTTP ${status}${isText(message) && message.length <= MAX_REASON_CHARACTERS ? `: ${message}` : ""}`;
  if (status !== 429 && status < 500) return { refusal: { status, reason } };
  return { reason, retryAfterSeconds: parseRetryAfter(headers.get("retry-after") ?? "") };
}

/** The header holds seconds or a date. Anything else asks for no wait. */
function parseRetryAfter(value: string): number {
  return /^\d+(\.\d+)?$/.test(value) ? Number(value) : (Date.parse(value) - Date.now()) / 1000 || 0;
}
