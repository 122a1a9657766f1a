/**
 * The verdict on one run. It listens to the simulation to learn what faults can explain, and ends the run at the first
 * failure. It knows what each fault did, and never how it was injected.
 */
import type { FaultEffect } from "../sim/events";
import type { Simulation } from "../sim/simulation";
import type { Failure } from "../types/history";
import type { InconclusiveReason } from "../types/outcome";
import type { Family } from "../types/plan";
import type { Guarantee, Settings } from "../types/settings";
import { Exits } from "./exits";
import { FaultAttribution } from "./fault-attribution";
import { weakest } from "./views";

/** Thrown to end the run's routines, from however deep. */
export const ABORT = Symbol("the run is over");

export class Verdict {
  failure: Failure | undefined;
  inconclusive: InconclusiveReason | undefined;
  /** What the spec kept this run from checking. */
  readonly unchecked: InconclusiveReason[] = [];
  readonly attribution: FaultAttribution;
  readonly exits: Exits;
  /** What the faults so far have done. */
  readonly effects = new Set<FaultEffect>();
  private readonly families = new Set<Family>();

  /** `later` runs its argument between two tasks, where the run can be ended. */
  constructor(
    sim: Simulation,
    private readonly settings: Settings,
    later: (handle: () => void) => void,
  ) {
    this.attribution = new FaultAttribution(sim);
    this.exits = new Exits(sim.events, this.attribution, settings);
    sim.events.listen({
      fault: ({ family, effect }) => {
        this.families.add(family);
        this.effects.add(effect);
      },
      ended: (process, ending) => {
        if (process.parent) later(() => this.failIf(this.exits.judgeChild(process, ending)));
      },
    });
  }

  /** The weakest promise among the families that have struck. Nothing, if none that makes one has. */
  get guarantee(): Guarantee | undefined {
    const promised = [...this.families].flatMap((family) => this.settings.guarantees[family] ?? []);
    return promised.length > 0 ? weakest(promised) : undefined;
  }

  /** Ends the run, with a failure or without. */
  stop(failure?: Failure): never {
    this.failure = failure;
    throw ABORT;
  }

  failIf(failure: Failure | undefined): void {
    if (failure) this.stop(failure);
  }
}
