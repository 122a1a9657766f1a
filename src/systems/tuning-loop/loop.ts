// The loop's four commands.
import { randomUUID } from "node:crypto";
import { FAMILIES, type Directive, type Family } from "./directive";
import { LoopError } from "./errors";
import type { Attempt, Plan, Request } from "./formats";
import { changedTests, headCommit } from "./git";
import { finishJob, type Planner } from "./job";
import { bestCycles, blockedFamilies, offlineDirective } from "./pivot";
import { requestBody, type Question } from "./responses";
import { redactedJson } from "./secrets";
import { runTests, type TestCommand } from "./test-run";
import { Workspace } from "./workspace";

export interface Status {
  /** The plan that awaits its attempt. */
  plan: Plan | null;
  /** The request that the next `plan` resumes. Its `job` is null while no post has been answered. */
  pending: { baseUrl: string; job: string | null } | null;
  blocked: Family[];
  bestCycles: number | null;
  attempts: Attempt[];
}

const MAX_CHANGED_TESTS_NAMED = 10;

/** Gives the open plan, or else resumes the pending request, or else makes a new one. So it is safe to repeat. */
export function plan(root: string, planner: (Planner & Question) | "offline"): Promise<Plan> {
  return Workspace.exclusively(root, async (workspace) => {
    if (workspace.openPlan) return workspace.openPlan;
    const pending = workspace.state.request;
    if (pending && (planner === "offline" || planner.baseUrl !== pending.baseUrl)) {
      const remedy = "Run plan with that --base-url to resume it, or discard to give it up.";
      throw new LoopError("EPENDING", `A request to ${pending.baseUrl} is pending. ${remedy}`);
    }
    if (planner === "offline") {
      return adopt(workspace, { ...offlineDirective(workspace.attempts), job: null }, await nextBase(workspace));
    }
    if (pending?.job === null) planner.log("Posting the pending request again, with the same idempotency key.");
    const request = pending ?? (await newRequest(workspace, planner));
    // Before the first post, so that every post of it is the same.
    workspace.save({ request });
    return adopt(workspace, await finishJob(workspace, planner, request), request.base);
  });
}

/** Runs the tests, and logs the open plan's one attempt. */
export function record(root: string, command: TestCommand): Promise<Attempt> {
  return Workspace.exclusively(root, async (workspace) => {
    if (!workspace.openPlan) throw new LoopError("ENOPLAN", "No plan awaits an attempt. Run plan first.");
    const { number, family, modifiers, advice, base } = workspace.openPlan;
    const changed = await changedTests(root, base);
    const { cycles, fault } = await runTests(root, command);
    const attempt: Attempt = {
      plan: number,
      tags: [family, ...modifiers],
      cycles,
      correct: fault === undefined,
      valid: changed.length === 0,
      faults: [fault ?? [], changed.slice(0, MAX_CHANGED_TESTS_NAMED).map((path) => `${path} was changed`)].flat(),
      advice,
      at: new Date().toISOString(),
    };
    workspace.append(attempt);
    return attempt;
  });
}

/** Forgets the plan and any pending request. The planner is not told. */
export function discard(root: string): Promise<void> {
  return Workspace.exclusively(root, async (workspace) => workspace.save({ plan: null, request: null }));
}

/** Only reads, so it works while another command runs. */
export function status(root: string): Status {
  const { openPlan, state, attempts } = new Workspace(root);
  const pending = state.request && { baseUrl: state.request.baseUrl, job: state.request.job };
  return { plan: openPlan, pending, blocked: blockedFamilies(attempts), bestCycles: bestCycles(attempts), attempts };
}

async function newRequest(workspace: Workspace, planner: Planner & Question): Promise<Request> {
  const blocked = blockedFamilies(workspace.attempts);
  const families = FAMILIES.filter((family) => !blocked.includes(family));
  const body = redactedJson(requestBody(planner, workspace.attempts, families), planner.apiKey);
  const base = await nextBase(workspace);
  return { baseUrl: planner.baseUrl, idempotencyKey: randomUUID(), body, families, base, job: null };
}

/** After an invalid attempt the old base stays, or committing a change to `tests/` would make the next one valid. */
async function nextBase({ root, state, attempts }: Workspace): Promise<string> {
  return state.plan && attempts.at(-1)?.valid === false ? state.plan.base : headCommit(root);
}

function adopt(workspace: Workspace, directive: Directive & Pick<Plan, "job">, base: string): Plan {
  const number = workspace.attempts.reduce((highest, attempt) => Math.max(highest, attempt.plan), 0) + 1;
  const adopted = { number, ...directive, base };
  workspace.save({ plan: adopted, request: null });
  return adopted;
}
