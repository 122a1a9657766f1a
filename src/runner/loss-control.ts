/** A control run of a model, in which the disk and the model are secretly made to disagree at a clean restart. */
import type { Routine } from "../machine/pump";
import type { ModelRun } from "./model-run";
import type { Snapshot } from "./stage";

/** The disk loses all that was stored since `setup`, or that too; or the model returns to its first state. */
export type Loss = "changes" | "everything" | "model";

export interface LossResult {
  /** The run failed, or could not be judged. */
  objected: boolean;
  /** The model had left its first state by the restart. */
  changed: boolean;
  /** `onExit` took something away, so the spec has said what is not meant to be kept. */
  droppedOnExit: boolean;
}

/** The restart comes before the step at `position`. Without a disk to go on `from`, it is the model that forgets. */
export function* runWithLoss(run: ModelRun, position: number, from: Snapshot | undefined): Routine<LossResult> {
  const { stage, oracle } = run;
  const keys = (): string =>
    oracle
      .possibleStates()
      .map(({ key }) => key)
      .sort()
      .join();
  const first = keys();
  const result = { changed: false, droppedOnExit: false };
  function* play(): Routine {
    yield* run.takeSteps(0, position);
    yield* run.allIdle();
    const before = keys();
    yield* run.closeAll();
    Object.assign(result, { changed: before !== first, droppedOnExit: keys() !== before });
    const { machine } = stage;
    if (from) machine.disk = from.disk.fork(() => machine.clock.wallMs, false);
    else oracle.forget();
    yield* run.takeSteps(position);
    yield* run.finish();
  }
  yield* stage.play(play());
  return { ...result, objected: stage.failure !== undefined || stage.doubt !== undefined };
}
