/** Plans like a given one, with its faults and preemptions at other points of the same steps, or other crash images. */
import { isFaultStep, kindOf, stepKindOf } from "../faults";
import { pointAt } from "../faults/points";
import type { Routine } from "../sim/pump";
import type { CallRecord, RunOutcome, StepRecord } from "../types/outcome";
import type { Plan, Step, Preemption } from "../types/plan";
import { RandomSource } from "../types/random";

export const replaceStep = (plan: Plan, position: number, step: Step): Plan => ({
  ...plan,
  steps: plan.steps.with(position, step),
});

/** One thing in a plan that could be otherwise, with each way in which it could. */
type Axis = ((plan: Plan) => Plan)[];

function axesOf(
  step: Step,
  position: number,
  calls: readonly CallRecord[],
  record: StepRecord | undefined,
  random: RandomSource,
): Axis[] {
  const edit =
    (change: (step: Step) => Step) =>
    (plan: Plan): Plan =>
      replaceStep(plan, position, change(plan.steps[position] as Step));
  if (isFaultStep(step))
    return [(stepKindOf(step).vary?.(step, record, random) ?? []).map((other) => edit(() => other))];
  const faults = (step.faults ?? []).map((fault, index) =>
    kindOf(fault)
      .vary(fault, calls, random)
      .map((other) => edit((now) => ({ ...now, faults: now.faults?.with(index, other) }))),
  );
  const switches = (step.switches ?? []).map((made, index) =>
    calls
      .map((call): Preemption => ({ ...made, at: pointAt(call) }))
      .map((other) => edit((now) => ({ ...now, switches: now.switches?.with(index, other) }))),
  );
  return [...faults, ...switches];
}

export interface Variants {
  plans: Generator<Plan>;
  /** The positions of steps that have a fault aimed at a call, and make no call any more. */
  pointless: number[];
}

/** At most `most` plans: each change by itself, then several at once. `run` is used to see which calls the steps make. */
export function* variantsOf(
  plan: Plan,
  outcome: RunOutcome,
  most: number,
  run: (plan: Plan) => Routine<RunOutcome>,
): Routine<Variants> {
  const random = RandomSource.seeded(plan.seed);
  const axes: Axis[] = [];
  const pointless: number[] = [];
  for (const [position, step] of plan.steps.entries()) {
    const record = outcome.steps[position];
    // A step that was cut short has not shown all its calls.
    const whole = step.faults?.length
      ? (yield* run(replaceStep(plan, position, { ...step, faults: [] }))).steps[position]
      : record;
    const known = new Map(
      [...(whole?.calls ?? []), ...(record?.calls ?? [])].map((call) => [`${call.syscall} ${call.nth}`, call]),
    );
    if (known.size === 0 && step.faults?.some((fault) => typeof fault.at === "object")) pointless.push(position);
    axes.push(...axesOf(step, position, [...known.values()], record, random).filter((axis) => axis.length > 0));
  }
  function* plans(): Generator<Plan> {
    const singles = random.shuffled(axes.flat()).slice(0, axes.length > 1 ? Math.ceil(most * 0.6) : most);
    for (const change of singles) yield change(plan);
    const combinations = axes.length > 1 ? axes.reduce((product, axis) => product * axis.length, 2) : 0;
    for (let left = Math.min(most - singles.length, combinations); left > 0; left--) {
      yield axes.reduce((changed, axis) => (random.chance(0.8) ? random.pick(axis)(changed) : changed), plan);
    }
  }
  return { plans: plans(), pointless };
}
