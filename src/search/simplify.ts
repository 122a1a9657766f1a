/** Simpler forms of one step, apart from its arguments. The likeliest to help come first. */
import { isFaultStep, kindOf, stepKindOf } from "../faults";
import { shorter } from "../faults/durations";
import type { Step, Preemption } from "../types/plan";

const without = <T>(items: readonly T[], index: number): T[] => items.toSpliced(index, 1);

function simplerPreemptions(made: Preemption): Preemption[] {
  if (made.hold === "process" || made.hold === "chunks") return [];
  return [1, 2, Math.floor(made.tasks / 2)]
    .filter((tasks) => tasks > 0 && tasks < made.tasks)
    .map((tasks) => ({ ...made, tasks }));
}

export function* simplerSteps(step: Step, scalesMs: readonly number[]): Generator<Step> {
  const { faults = [], switches = [] } = step;
  for (const index of faults.keys()) yield { ...step, faults: without(faults, index) };
  for (const index of switches.keys()) yield { ...step, switches: without(switches, index) };
  // Two preemptions of one process can undo each other, so that neither can go alone.
  for (let index = 1; index < switches.length; index++) yield { ...step, switches: switches.toSpliced(index - 1, 2) };
  for (const [index, fault] of faults.entries()) {
    for (const other of kindOf(fault).simplify?.(fault, scalesMs) ?? [])
      yield { ...step, faults: faults.with(index, other) };
  }
  for (const [index, made] of switches.entries()) {
    for (const other of simplerPreemptions(made)) yield { ...step, switches: switches.with(index, other) };
  }
  if (step.op === "command") {
    if (step.eager) yield { ...step, eager: false };
    if (step.client > 0) yield { ...step, client: 0 };
    if (step.process > 0) yield { ...step, process: 0 };
  }
  if ((step.op === "open" || step.op === "recover") && step.reusePid) yield { ...step, reusePid: false };
  if (step.op === "open" && step.unobserved) yield { ...step, unobserved: false };
  if (step.op === "wait") for (const ms of shorter(step.ms, scalesMs)) yield { ...step, ms };
  if (isFaultStep(step)) yield* stepKindOf(step).simplify?.(step, scalesMs) ?? [];
}
