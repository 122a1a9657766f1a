/** A simulation whose processes run plain functions against their kernel, with no loader and no Node around them. */
import { DEFAULT_LIMITS } from "../../types/limits";
import { DATA_DIR, EPOCH_MS } from "../../types/machine";
import { DEFAULT_PROFILE, Disk, profileNamed } from "../disk";
import { Host } from "../host";
import type { Kernel, Program } from "../kernel";
import type { Ending, Process } from "../process";
import { makeCurrent } from "../pump";
import { Simulation } from "../simulation";

const nothing = () => {};

export class Scripted {
  readonly sim = new Simulation({ nowUs: 0, limits: DEFAULT_LIMITS, concurrent: true });
  readonly host = this.addHost();
  readonly endings = new Map<Process, Ending>();

  addHost(): Host {
    const disk = new Disk({ profile: profileNamed(DEFAULT_PROFILE), now: () => EPOCH_MS });
    return new Host(this.sim, { disk, losesPower: true, firstPid: 100 });
  }

  /** `script` is run again from its start whenever the process is resumed in synchronous code. */
  start(script: (kernel: Kernel) => void = nothing, host = this.host, pid?: number): Process {
    const boot = (kernel: Kernel) => {
      const uncaught = (error: unknown) => kernel.crash(error);
      const program = { enter: nothing, leave: nothing, beforeExit: nothing, runMain: nothing, signal: nothing };
      return { ...program, uncaught, kernel, finish: () => 0, diesOf: () => true };
    };
    const onEnd = (ending: Ending) => void this.endings.set(process, ending);
    const process: Process = host.spawn({ argv: [], cwd: DATA_DIR, seed: "", boot, onEnd }, pid);
    process.post<Program & { kernel: Kernel }>(({ kernel }) => script(kernel));
    return process;
  }

  /** Runs every task and timer. */
  runAll(): void {
    const { scheduler } = this.sim;
    while (!this.sim.halted) {
      if (scheduler.runNext() || scheduler.release()) continue;
      if (scheduler.nextWakeUs === Infinity) break;
      scheduler.advanceTimeTo(scheduler.nextWakeUs);
    }
    makeCurrent(undefined);
    for (const ending of this.endings.values()) if (ending.cause === "crash") throw ending.error;
  }
}
