// Takes a saved request to its end, from wherever an earlier command left it.
import { setTimeout as sleep } from "node:timers/promises";
import { callPlanner, type Answer, type Connection, type Refusal } from "./client";
import type { Directive } from "./directive";
import { LoopError } from "./errors";
import type { Request } from "./formats";
import { isRunning, readDirective } from "./responses";
import { redact, redactedJson } from "./secrets";
import type { Workspace } from "./workspace";

export interface Planner extends Connection {
  pollSeconds: number;
  deadlineSeconds: number;
}

/** These refuse the body or the address, so the same post can never succeed. Others, such as 401, may pass. */
const HOPELESS_POST = [400, 404, 413, 422];
const NO_SUCH_JOB = 404;

export async function finishJob(
  workspace: Workspace,
  planner: Planner,
  request: Request,
): Promise<Directive & { job: string }> {
  const job = request.job ?? (await post(workspace, planner, request));
  // Before the first poll: from here on, no restart posts again.
  workspace.save({ request: { ...request, job } });
  const answer = await poll(planner, job);
  if ("refusal" in answer && answer.refusal.status !== NO_SUCH_JOB) throw refused(`The poll of ${job}`, answer.refusal);
  const directive = "job" in answer ? readDirective(answer.job, request.families) : "the planner no longer has it";
  if (typeof directive !== "string") return { ...directive, advice: redact(directive.advice, planner.apiKey), job };
  throw fail(workspace, planner, { ...request, job }, `Job ${job} failed: ${directive}`, answer);
}

async function post(workspace: Workspace, planner: Planner, request: Request): Promise<string> {
  const headers = { "content-type": "application/json", "idempotency-key": request.idempotencyKey };
  const answer = await callPlanner(planner, { method: "POST", path: "/responses", headers, body: request.body });
  if ("job" in answer) return answer.job.id;
  if (!HOPELESS_POST.includes(answer.refusal.status)) throw refused("The post", answer.refusal);
  throw fail(workspace, planner, request, `The planner rejected the request (${answer.refusal.reason})`, answer);
}

async function poll(planner: Planner, job: string): Promise<Answer> {
  const began = performance.now();
  const deadline = new AbortController();
  const { signal } = deadline;
  const timer = setTimeout(() => deadline.abort(), planner.deadlineSeconds * 1000);
  try {
    for (;;) {
      const answer = await callPlanner(planner, { method: "GET", path: `/responses/${job}`, signal });
      if ("refusal" in answer || !isRunning(answer.job)) return answer;
      planner.log(`Job ${job} is ${answer.job.status} after ${Math.round((performance.now() - began) / 1000)} s.`);
      await sleep(planner.pollSeconds * 1000, undefined, { signal });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
    const remedy = "Run plan again to go on waiting, or discard to give it up.";
    throw new LoopError("EDEADLINE", `Job ${job} has not finished in ${planner.deadlineSeconds} s. ${remedy}`);
  } finally {
    clearTimeout(timer);
  }
}

function refused(what: string, { reason }: Refusal): LoopError {
  return new LoopError("EREFUSED", `${what} was refused (${reason}). Check the key and the URL, and run plan again.`);
}

/** The artifact comes first. After a crash between the two writes, the job fails again and rewrites the same file. */
function fail(workspace: Workspace, { apiKey }: Planner, request: Request, reason: string, answer: Answer): LoopError {
  const artifact = redactedJson({ at: new Date().toISOString(), reason, request, answer }, apiKey);
  const path = workspace.saveFailure(request.idempotencyKey, artifact);
  workspace.save({ request: null });
  return new LoopError("EJOBFAILED", `${reason}. See ${path}. The next plan posts a new job.`);
}
