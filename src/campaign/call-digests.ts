/** A counterexample records which calls its disturbed steps made, so that a replay can tell whether they have moved. */
import { createHash } from "node:crypto";
import type { LoadedSpec } from "../runner/loaded-spec";
import { disturbedSteps } from "../search/variants";
import type { DisturbedStep } from "../search/variants";
import type { Routine } from "../sim/pump";
import type { CallRecord } from "../types/outcome";
import type { Plan } from "../types/plan";
import type { CallDigests } from "../types/result";

const DIGEST_CHARACTERS = 8;

/**
 * Of the step's own calls, and of what earlier steps wrote: that decides what a crash image or a file's number stands for.
 * Paths under `root` count from there, so that the place of a checkout makes no difference.
 */
export function digestCalls({ calls, earlier }: DisturbedStep, root: string): string {
  const describe = ({ syscall, path = "", writes, bytes }: CallRecord): unknown[] => [
    syscall,
    path.startsWith(root) ? path.slice(root.length) : path,
    writes,
    bytes,
  ];
  const written = earlier.flatMap((step) => step.calls.filter(({ writes }) => writes));
  const text = JSON.stringify([written.map(describe), calls.map(describe)]);
  return createHash("sha256").update(text).digest("hex").slice(0, DIGEST_CHARACTERS);
}

export function* recordCalls(loadedSpec: LoadedSpec, plan: Plan): Routine<CallDigests> {
  const steps = yield* disturbedSteps(plan, yield* loadedSpec.run(plan), (each) => loadedSpec.run(each));
  return Object.fromEntries(steps.map((step) => [step.position, digestCalls(step, loadedSpec.source.root)]));
}
