/**
 * Tries other crash images of a power loss in a model's run, without taking the steps before it again.
 *
 * A power loss leaves no process. So a fork needs only the disk with its unsynced changes, what the oracle knew, the time and
 * the next pid. It loses the power with other answers, and then ends as every run does: the system is opened and observed.
 * A fork only screens. One that does not pass gives the ordinary plan that it stands for, and that plan's run is the verdict.
 */
import { kindOf } from "../../faults";
import type { ModelOracle } from "../../oracle/model-oracle";
import type { Disk } from "../../sim/disk";
import type { FaultEvent } from "../../sim/events";
import type { Routine } from "../../sim/pump";
import { ensure } from "../../types/errors";
import type { CrashQuestion, RunOutcome, StepRecord } from "../../types/outcome";
import type { Fault, Step } from "../../types/plan";
import type { Driver } from "../driver";

/** A run as it stood when it lost the power. */
export interface LossCheckpoint {
  /** The steps that had begun, as they were carried out. */
  steps: readonly Step[];
  /** Of the step that lost the power. */
  position: number;
  fault: Fault;
  questions: readonly CrashQuestion[];
  event: FaultEvent;
  disk: Disk;
  oracle: ModelOracle;
  nowUs: number;
  nextPid: number;
  boots: number;
}

export interface Fork {
  /** The steps of the plan that it stands for. */
  steps: Step[];
  /** What the disk asked for this image. */
  questions: readonly CrashQuestion[];
  /** Nothing, if its state had been judged. */
  outcome: RunOutcome | undefined;
}

const isPowerLoss = (fault: Fault): boolean => kindOf(fault).effect === "powerLoss";

/** Adds a checkpoint to `found` for each power loss that has several images. It must listen before the oracle does. */
export function watchForLosses(driver: Driver, oracle: ModelOracle, found: LossCheckpoint[]): void {
  const { sim, host, verdict, records } = driver;
  let disk: Disk | undefined;
  const copyDisk = (): void => void (sim.processes.length === 0 && (disk = host.disk.replica(() => 0)));
  const keep = (event: FaultEvent, before: Disk): void => {
    // A checkpoint holds neither what clock faults and damage have done, nor what a missing program may be blamed for.
    if (driver.absences.all || (["pause", "jump", "damage"] as const).some((effect) => verdict.effects.has(effect)))
      return;
    const position = records.findLastIndex(({ questions }) => questions);
    const { questions = [], step } = records[position] as StepRecord;
    if (questions.length === 0) return;
    const begun = records.findLastIndex(({ status }) => status !== "unreached") + 1;
    found.push({
      steps: records.slice(0, begun).map((record) => record.step),
      position,
      fault: step.faults?.findLast(isPowerLoss) as Fault,
      questions,
      event: { ...event, process: undefined },
      disk: before,
      oracle: oracle.copy(),
      nowUs: sim.clock.nowUs,
      nextPid: host.nextPid,
      boots: host.boots - 1,
    });
  };
  sim.events.listen({
    beforeFault: (effect) => effect === "powerLoss" && copyDisk(),
    ended: (_, { cause }) => cause === "powerLoss" && copyDisk(),
    fault(event) {
      const before = disk;
      if (event.effect === "powerLoss" && before) driver.loop.later(() => keep(event, before));
    },
  });
}

/** `run` is new, and has the checkpoint's oracle. `judged` holds the states that need no second look, and gets this one. */
export function* forkAt(
  checkpoint: LossCheckpoint,
  fault: Fault,
  judged: Set<string>,
  run: { driver: Driver; oracle: ModelOracle; run(): Routine<RunOutcome> },
): Routine<Fork> {
  const { host, sim, config } = run.driver;
  host.disk = checkpoint.disk.replica(() => host.wallMs);
  host.boots = checkpoint.boots;
  const kind = kindOf(fault);
  const done =
    "interrupt" in kind && kind.interrupt(fault, { host, at: fault.at, process: undefined, call: undefined });
  ensure(done, "a power loss always strikes");

  const { steps, position } = checkpoint;
  const step = steps[position] as Step;
  const faults = step.faults?.map((each) => (each === checkpoint.fault ? done.struck : each));
  const fork = { steps: steps.with(position, { ...step, faults } as Step), questions: done.questions ?? [] };
  const state = `${host.disk.digest(config.from.disk).contents} ${run.oracle.key}`;
  if (judged.has(state)) return { ...fork, outcome: undefined };
  judged.add(state);
  sim.events.emit("fault", checkpoint.event);
  return { ...fork, outcome: yield* run.run() };
}
