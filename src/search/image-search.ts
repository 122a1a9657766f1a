/**
 * Goes through the other crash images of the power losses in one block of a model's runs. A run draws one image; these are
 * forked from it, so each costs only a recovery, and one that leaves a state which the block has judged costs none.
 */
import { familyNamed, kindOf } from "../faults";
import type { LoadedSpec } from "../runner/loaded-spec";
import type { LossCheckpoint } from "../runner/model/power-loss-fork";
import type { Routine } from "../sim/pump";
import type { RunOutcome } from "../types/outcome";
import type { Plan, Step } from "../types/plan";
import { keyOf } from "./call-profile";
import { effortOf } from "./effort";

const MAX_IMAGES_OF_LOSS = 24;
/** Forks may cost this share of what the block's runs have. */
const SHARE_OF_EFFORT = 0.05;
/** Of making an image and its digest. */
const IMAGE_EFFORT = 15;

/** Losses with the same key differ in little but their data. */
const pointOf = ({ steps, position, fault, questions }: LossCheckpoint): string =>
  `${keyOf(steps[position] as Step, false)} ${JSON.stringify(fault.at)} ${questions.length}`;

export class ImageSearch {
  private readonly points = new Set<string>();
  private readonly judged = new Set<string>();
  private credit = 0;

  /** `onPass` hears of each fork that passed. */
  constructor(
    private readonly loadedSpec: LoadedSpec,
    private readonly onPass: (outcome: RunOutcome) => void,
  ) {}

  /** Whether the next run should keep checkpoints. */
  get wanted(): boolean {
    return this.credit >= 0;
  }

  /** Follows a run that has passed. Gives a plan that fails, or cannot be judged, if an image leads to one. */
  *after(
    plan: Plan,
    outcome: RunOutcome,
    checkpoints: readonly LossCheckpoint[],
  ): Routine<[Plan, RunOutcome] | undefined> {
    this.credit += SHARE_OF_EFFORT * effortOf(outcome);
    for (const checkpoint of checkpoints) {
      const point = pointOf(checkpoint);
      if (!this.wanted || this.points.has(point)) continue;
      this.points.add(point);
      const found = yield* this.tryImages(plan, checkpoint);
      if (found) return found;
    }
    return undefined;
  }

  private *tryImages(plan: Plan, checkpoint: LossCheckpoint): Routine<[Plan, RunOutcome] | undefined> {
    const { fault } = checkpoint;
    const images = familyNamed(kindOf(fault).family).sweep?.images?.(fault.at);
    let next = images?.next();
    for (let tried = 0; images && next && !next.done && tried < MAX_IMAGES_OF_LOSS; tried++) {
      const { steps, questions, outcome } = yield* this.loadedSpec.fork(plan, checkpoint, next.value, this.judged);
      this.credit -= IMAGE_EFFORT + (outcome ? effortOf(outcome) : 0);
      if (outcome?.failure ?? outcome?.inconclusive) {
        const whole = { ...plan, steps };
        const verdict = yield* this.loadedSpec.run(whole);
        return verdict.failure || verdict.inconclusive ? [whole, verdict] : undefined;
      }
      if (outcome) this.onPass(outcome);
      next = images.next({ questions });
    }
    return undefined;
  }
}
