/** Makes a failing plan as small as it can while it fails in the same way. Its budget is counted, so the result repeats. */
import { kindOf } from "../faults";
import type { Routine } from "../sim/pump";
import { same } from "../oracle/compare";
import { ENDLESS_WORK, WRONG_VIEW } from "../oracle/failures";
import { DRAIN_LEVELS_TIMERS } from "../runner/drain";
import type { RunOptions, LoadedSpec } from "../runner/loaded-spec";
import type { Failure } from "../types/history";
import type { RunOutcome, StepRecord } from "../types/outcome";
import type { Fault, Plan, Step } from "../types/plan";
import type { Arguments } from "./arguments";
import { effortOf } from "./effort";
import { simplerPlans, simplerSteps } from "./simplify";
import { replaceStep, variantsOf } from "./variants";

const MAX_RUNS = 6000;
/** Over all the runs of one shrinking. */
const MAX_EFFORT = 3_000_000;
/** A hang uses up a whole limit in every run, so it is shrunk under limits this much lower, and then confirmed. */
const HANG_DISCOUNT = 100;
const MAX_HANG_RUNS = 250;
/** Removing a step can move the calls of the others. Small plans get this many other injection points for each removal. */
const MAX_MOVES = 40;
const MAX_STEPS_MOVED = 16;
/**
 * A plan that stays longer than this has a threshold to cross. One step of its middle is like the next, and a run for each
 * would cost the square of its length. So only its last steps and its faults are looked at one by one.
 */
const LONG_PLAN_STEPS = 60;
const LAST_STEPS = 12;

export interface ShrinkOptions {
  args: Arguments;
  /** True once the user wants what there is so far. */
  hurried: () => boolean;
}

/** The plan as it was carried out: no fault that did not strike, and none left to chance. */
export const asRun = (plan: Plan, outcome: RunOutcome): Plan => ({
  ...plan,
  steps: outcome.steps.map(({ step }) => step),
});

const crashes = (fault: Fault): boolean => kindOf(fault).effect === "crash";

class Shrinker {
  /** In the run of `best`, a process was ended before it had drained. */
  cutShort = false;
  private runs = 0;
  private effort = 0;
  private changes = 0;
  /** Of the run of `best`. */
  private records: readonly StepRecord[] = [];

  constructor(
    private readonly loadedSpec: LoadedSpec,
    public best: Plan,
    public signature: string,
    private readonly options: ShrinkOptions & RunOptions & { maxRuns: number; scalesMs: readonly number[] },
  ) {}

  *shrink(outcome: RunOutcome): Routine {
    const taken = outcome.steps.filter(({ status }) => status !== "skipped" && status !== "unreached");
    if (!(yield* this.attempt({ ...this.best, steps: taken.map(({ step }) => step) }))) {
      if (!(yield* this.attempt(asRun(this.best, outcome)))) return;
    }
    for (let before = -1; before !== this.changes && !this.spent;) {
      before = this.changes;
      if (this.best.mounts) yield* this.attempt({ ...this.best, mounts: undefined });
      yield* this.simplifyAll();
      yield* this.removeSteps();
      yield* this.simplifySteps();
      yield* this.shrinkArguments();
      if (before === this.changes) yield* this.removeAndMove();
    }
  }

  private get spent(): boolean {
    return this.runs >= this.options.maxRuns || this.effort >= MAX_EFFORT || this.options.hurried();
  }

  private readonly run = (plan: Plan): Routine<RunOutcome> => this.measured(plan);

  private *measured(plan: Plan): Routine<RunOutcome> {
    const outcome = yield* this.loadedSpec.run(plan, {
      provisional: true,
      limits: this.options.limits,
      maxDrainTimers: this.options.maxDrainTimers,
    });
    this.runs += 1;
    this.effort += effortOf(outcome);
    return outcome;
  }

  private accept(plan: Plan, outcome: RunOutcome): boolean {
    const signature = outcome.failure?.signature;
    // A wrong result of a command that only looks is the same bug as the wrong view that remains without that command.
    const kept = signature === this.signature || (signature === WRONG_VIEW && this.signature.startsWith(WRONG_VIEW));
    if (!kept) return false;
    this.best = asRun(plan, outcome);
    this.records = outcome.steps;
    this.signature = signature;
    this.cutShort = outcome.cutShort;
    this.changes += 1;
    return true;
  }

  private *attempt(plan: Plan): Routine<boolean> {
    return (this.runs === 0 || !this.spent) && this.accept(plan, yield* this.run(plan));
  }

  private without(position: number, count: number): Plan {
    return { ...this.best, steps: this.best.steps.toSpliced(position, count) };
  }

  private get long(): boolean {
    return this.best.steps.length > LONG_PLAN_STEPS;
  }

  private isFiller(position: number): boolean {
    const { steps } = this.best;
    const step = steps[position];
    return this.long && position < steps.length - LAST_STEPS && step?.op === "command" && !step.faults?.length;
  }

  private *simplifyAll(): Routine {
    for (let simplified = true; simplified && this.long && !this.spent;) {
      simplified = false;
      for (const steps of simplerPlans(this.records))
        if ((simplified = yield* this.attempt({ ...this.best, steps }))) break;
    }
  }

  private *removeSteps(): Routine {
    for (let size = Math.ceil(this.best.steps.length / 2); size > 0; size = size > 3 ? Math.ceil(size / 2) : size - 1) {
      for (
        let position = this.best.steps.length - size, misses = 0;
        position >= 0 && !(this.long && misses >= LAST_STEPS);
      ) {
        const removed = this.removable(position, size) && (yield* this.attempt(this.without(position, size)));
        misses = removed ? 0 : misses + 1;
        position = Math.min(position - (removed || size > 3 ? size : 1), this.best.steps.length - size);
      }
    }
  }

  /** Every process of a scenario runs its workload: a `check` may count on that. */
  private removable(position: number, count: number): boolean {
    return this.best.steps.slice(position, position + count).every((step) => step.op !== "workload");
  }

  private *simplifySteps(): Routine {
    for (let position = 0; position < this.best.steps.length; position++) {
      for (let simplified = !this.isFiller(position); simplified && !this.spent;) {
        const step = this.best.steps[position];
        simplified = false;
        for (const other of step ? simplerSteps(step, this.options.scalesMs) : []) {
          const { changes } = this;
          if (!(yield* this.attempt(replaceStep(this.best, position, other)))) continue;
          // A fault that was moved may strike just where it did before, which is no progress.
          simplified = !same(this.best.steps[position], step);
          if (simplified) break;
          this.changes = changes;
        }
      }
    }
  }

  private *shrinkArguments(): Routine {
    for (const [position, step] of this.best.steps.entries()) {
      for (const key of step.op === "command" && !this.isFiller(position) ? Object.keys(step.args) : []) {
        for (const together of [true, false]) while (yield* this.shrinkArgument(position, key, together));
      }
    }
  }

  /** `together` also changes every equal argument from the same arbitrary, such as a key that is set and later read. */
  private *shrinkArgument(position: number, key: string, together: boolean): Routine<boolean> {
    const { args } = this.options;
    const own = this.best.steps[position];
    const drawn = own?.op === "command" ? args.drawnFor(own.args, key) : undefined;
    if (own?.op !== "command" || !drawn || this.spent) return false;
    const shares = (step: Step): boolean =>
      step === own ||
      (together &&
        step.op === "command" &&
        args.drawnFor(step.args, key)?.arbitrary === drawn.arbitrary &&
        same(step.args[key], own.args[key]));
    if (together && this.best.steps.filter(shares).length === 1) return false;
    for (const value of args.simpler(drawn)) {
      const steps = this.best.steps.map((step) =>
        step.op === "command" && shares(step) ? { ...step, args: args.replace(step.args, key, value) } : step,
      );
      if (yield* this.attempt({ ...this.best, steps })) return true;
    }
    return false;
  }

  private *removeAndMove(): Routine {
    if (this.best.steps.length > MAX_STEPS_MOVED) return;
    for (const plan of this.smallerPlans()) {
      if (this.spent) return;
      const outcome = yield* this.run(plan);
      if (this.accept(plan, outcome)) return;
      for (const variant of yield* variantsOf(plan, outcome, MAX_MOVES, this.run)) {
        if (yield* this.attempt(variant)) return;
      }
    }
  }

  /** One command fewer, its faults going to the command before; or one fault or preemption fewer. */
  private *smallerPlans(): Generator<Plan> {
    const { steps } = this.best;
    const disturbances = steps.reduce(
      (sum, step) => sum + (step.faults?.length ?? 0) + (step.switches?.length ?? 0),
      0,
    );
    for (const [position, step] of steps.entries()) {
      const heir = steps.findLastIndex((other, at) => at < position && other.op === "command");
      if (step.op === "command" && !step.faults?.length) yield this.without(position, 1);
      else if (step.op === "command" && heir >= 0) {
        const faults = [...(steps[heir]?.faults ?? []), ...(step.faults ?? [])];
        yield replaceStep(this.without(position, 1), heir, { ...(steps[heir] as Step), faults });
      }
      if (disturbances < 2) continue;
      const next = steps.findIndex((other, at) => at > position && other.faults?.length);
      const loss = steps[next]?.faults?.find((fault) => kindOf(fault).effect === "powerLoss");
      // A kill, and then a power loss during the recovery, may do no more than a power loss in the place of the kill.
      if (loss && step.faults?.some(crashes)) {
        const faults = step.faults.map((fault) => (crashes(fault) ? ({ ...loss, at: fault.at } as Fault) : fault));
        yield replaceStep(replaceStep(this.best, next, { ...(steps[next] as Step), faults: [] }), position, {
          ...step,
          faults,
        });
      }
      for (const index of step.faults?.keys() ?? [])
        yield replaceStep(this.best, position, { ...step, faults: step.faults?.toSpliced(index, 1) });
      const rival = steps.findIndex((other, at) => at > position && other.op === step.op);
      for (const index of step.switches?.keys() ?? []) {
        const simpler = { ...step, switches: step.switches?.toSpliced(index, 1) };
        yield replaceStep(this.best, position, simpler);
        // An early preemption may do no more than let the next step go first.
        if (rival >= 0) yield { ...this.best, steps: steps.toSpliced(position, 1).toSpliced(rival, 0, simpler) };
      }
    }
  }
}

export function* shrink(
  loadedSpec: LoadedSpec,
  plan: Plan,
  outcome: RunOutcome & { failure: Failure },
  options: ShrinkOptions,
): Routine<Plan> {
  const { signature } = outcome.failure;
  const endless = signature === ENDLESS_WORK;
  const scalesMs = [...loadedSpec.settings.scalesMs, ...outcome.delaysMs];
  const own = loadedSpec.settings.limits;
  const lower = (limit: number): number => Math.ceil(limit / HANG_DISCOUNT);
  const limits = endless
    ? { work: lower(own.work), calls: lower(own.calls), tasks: lower(own.tasks), bytesWritten: lower(own.bytesWritten) }
    : undefined;
  // Waiting for a process that never drains is slow, so that too is left to the confirmation if it can be.
  for (const maxDrainTimers of endless ? [0] : DRAIN_LEVELS_TIMERS.slice(0, -1)) {
    const maxRuns = endless ? MAX_HANG_RUNS : MAX_RUNS;
    const shrinker = new Shrinker(loadedSpec, plan, signature, {
      ...options,
      limits,
      maxDrainTimers,
      maxRuns,
      scalesMs,
    });
    yield* shrinker.shrink(outcome);
    if (!endless && !shrinker.cutShort) return shrinker.best;
    if ((yield* loadedSpec.run(shrinker.best)).failure?.signature === shrinker.signature) return shrinker.best;
  }
  return asRun(plan, outcome);
}
