/** Plans like a given one, with its faults and preemptions at other points of the same steps, or other crash images. */
import { isFaultStep, kindOf, stepKindOf } from "../faults";
import { pointAt } from "../faults/points";
import type { Routine } from "../sim/pump";
import type { CallRecord, RunOutcome, StepRecord } from "../types/outcome";
import type { CrashPoint, Plan, Step, Preemption } from "../types/plan";
import { RandomSource } from "../types/random";

/** Where several things can change, the share of the variants that change only one. */
const SINGLE_CHANGES = 0.6;
const MAX_COMBINATIONS = 160;

export const replaceStep = (plan: Plan, position: number, step: Step): Plan => ({
  ...plan,
  steps: plan.steps.with(position, step),
});

/** A step that is a fault, or has a fault or a preemption. */
export interface DisturbedStep {
  position: number;
  /** In the run of the plan itself. */
  record: StepRecord | undefined;
  /** All the calls that it makes, with its faults and without. */
  calls: readonly CallRecord[];
  /** The steps before it. */
  earlier: readonly StepRecord[];
}

/** `outcome` is the plan's. A step that a fault cut short has not shown all its calls, so it is `run` again without. */
export function* disturbedSteps(
  plan: Plan,
  outcome: RunOutcome,
  run: (plan: Plan) => Routine<RunOutcome>,
): Routine<DisturbedStep[]> {
  const disturbed: DisturbedStep[] = [];
  for (const [position, step] of plan.steps.entries()) {
    if (!isFaultStep(step) && !step.faults?.length && !step.switches?.length) continue;
    const record = outcome.steps[position];
    const whole = step.faults?.length ? yield* run(replaceStep(plan, position, { ...step, faults: [] })) : outcome;
    const known = new Map(
      [...(whole.steps[position]?.calls ?? []), ...(record?.calls ?? [])].map((call) => [
        `${call.syscall} ${call.nth}`,
        call,
      ]),
    );
    disturbed.push({ position, record, calls: [...known.values()], earlier: whole.steps.slice(0, position) });
  }
  return disturbed;
}

interface Change {
  apply: (plan: Plan) => Plan;
  /** It is at a call of the same name, where a bug whose call has moved is likeliest to be. */
  near: boolean;
  /** How many changes of its axis are at the same point and come before it. */
  turn: number;
}

/** One thing in a plan that could be otherwise, with each way in which it could. */
type Axis = Change[];

const nameOf = (at: CrashPoint): string => (typeof at === "string" ? at : at.syscall);

function axesOf(plan: Plan, { position, calls, record }: DisturbedStep, random: RandomSource): Axis[] {
  const step = plan.steps[position] as Step;
  if (isFaultStep(step)) {
    const others = stepKindOf(step).vary?.(step, record, random) ?? [];
    return [others.map((other) => ({ apply: (now) => replaceStep(now, position, other), near: true, turn: 0 }))];
  }
  function axis<T extends { at: CrashPoint }>(own: T, others: T[], put: (step: Step, other: T) => Step): Axis {
    const turns = new Map<string, number>();
    return others.map((other) => {
      const point = JSON.stringify(other.at);
      const turn = turns.get(point) ?? 0;
      turns.set(point, turn + 1);
      const apply = (now: Plan): Plan => replaceStep(now, position, put(now.steps[position] as Step, other));
      return { apply, near: nameOf(other.at) === nameOf(own.at), turn };
    });
  }
  const faults = (step.faults ?? []).map((fault, index) =>
    axis(fault, kindOf(fault).vary(fault, calls, random), (now, other) => ({
      ...now,
      faults: now.faults?.with(index, other),
    })),
  );
  const switches = (step.switches ?? []).map((made, index) => {
    const others = calls.map((call): Preemption => ({ ...made, at: pointAt(call) }));
    return axis(made, others, (now, other) => ({ ...now, switches: now.switches?.with(index, other) }));
  });
  return [...faults, ...switches];
}

const axesIn = (plan: Plan, steps: readonly DisturbedStep[], random: RandomSource): Axis[] =>
  steps.flatMap((step) => axesOf(plan, step, random)).filter((axis) => axis.length > 0);

/** Several changes at once. */
function* combined(plan: Plan, axes: readonly Axis[], most: number, random: RandomSource): Generator<Plan> {
  const combinations = axes.length > 1 ? axes.reduce((product, axis) => product * axis.length, 2) : 0;
  for (let left = Math.min(most, combinations); left > 0; left--)
    yield axes.reduce((changed, axis) => (random.chance(0.8) ? random.pick(axis).apply(changed) : changed), plan);
}

/** At most `most` plans: each change by itself, then several at once. */
export function* variantsAt(plan: Plan, steps: readonly DisturbedStep[], most: number): Generator<Plan> {
  const random = RandomSource.seeded(plan.seed);
  const axes = axesIn(plan, steps, random);
  const singles = random.shuffled(axes.flat()).slice(0, axes.length > 1 ? Math.ceil(most * SINGLE_CHANGES) : most);
  for (const { apply } of singles) yield apply(plan);
  yield* combined(plan, axes, most - singles.length, random);
}

/** The `near` variants or the others, for a caller that may stop early: each point comes once before any comes again. */
export function* variantsInTurns(plan: Plan, steps: readonly DisturbedStep[], near: boolean): Generator<Plan> {
  const random = RandomSource.seeded(plan.seed);
  const axes = axesIn(plan, steps, random);
  const singles = random.shuffled(axes.flat().filter((change) => change.near === near));
  for (const { apply } of singles.sort((a, b) => a.turn - b.turn)) yield apply(plan);
  // One call that is added moves all that come after it.
  const joint = axes.map((axis) => axis.filter((change) => change.near || !near)).filter(({ length }) => length > 0);
  yield* combined(plan, joint, MAX_COMBINATIONS, random);
}

/** The variants of every disturbed step. */
export function* variantsOf(
  plan: Plan,
  outcome: RunOutcome,
  most: number,
  run: (plan: Plan) => Routine<RunOutcome>,
): Routine<Generator<Plan>> {
  return variantsAt(plan, yield* disturbedSteps(plan, outcome, run), most);
}
