/** A runtime in which the first modules of a program are loaded, with the checkpoint that takes it back there after each process. */
import { Checkpoint } from "../../heap/checkpoint";
import { record } from "../../heap/recording";
import type { Recording } from "../../heap/recording";
import type { Prefix, StoredView } from "../../loader";
import { DEAD } from "../../sim/kernel";
import type { Kernel } from "../../sim/kernel";
import type { OperatingSystem } from "../../sim/os";
import { buildCommonGlobals } from "../global";
import { createRuntime, watchFor } from "../runtime";
import type { Runtime, RuntimeOptions } from "../runtime";
import { RelayKernel } from "./relay-kernel";
import type { StartFacts } from "./relay-kernel";

export interface Recipe {
  os: OperatingSystem;
  entry: string;
  /** Whether the entry is the main module of a child process. */
  main: boolean;
  prefix: Prefix;
  facts: Partial<StartFacts>;
  options: Omit<RuntimeOptions, keyof StoredView>;
}

export class Preloaded {
  readonly kernel: RelayKernel;
  /** The number of imports at the last level of the prefix. */
  imports = 0;
  readonly checkpoint: Checkpoint | undefined;
  runtime!: Runtime;
  private readonly recording: Recording;
  private readonly fuelUsed: number;
  private thrown = false;

  /** No process may be entered. */
  constructor({ entry, main, prefix, os, facts, options }: Recipe) {
    const kernel = (this.kernel = new RelayKernel(facts, os));
    this.recording = record(() => {
      const runtime = (this.runtime = createRuntime(kernel, {
        ...options,
        readStored: (path) => kernel.readStored(path),
        followLinks: (path) => kernel.followLinks(path),
      }));
      runtime.enter();
      try {
        buildCommonGlobals(runtime.global);
        this.imports = runtime.modules.preload(entry, main, prefix);
      } catch {
        this.thrown = true;
      } finally {
        watchFor(options.loader).expectChanges();
        runtime.leave();
      }
    });
    this.fuelUsed = kernel.endLoad();
    if (this.obstacle) return;
    const roots = { engine: [this.runtime], loaded: this.runtime.modules.exported, isShared: options.loader.isShared };
    this.checkpoint = new Checkpoint(this.recording, roots);
  }

  /** Why it cannot be reused, if it cannot. */
  get obstacle(): string | undefined {
    const { kernel, recording, checkpoint, thrown } = this;
    return kernel.effects.obstacle ?? recording.obstacle ?? (thrown ? "an error" : checkpoint?.obstacle);
  }

  /** False if the last process made a change that cannot be undone. */
  restore(): boolean {
    return this.checkpoint?.restore(this.runtime.modules.hasUntrackedWrites) ?? false;
  }

  /** Hands it to a new process, which pays for the load as if it had made it. */
  serve(kernel: Kernel, stored: StoredView): void {
    const { fuelCounter } = kernel;
    for (const setFuel of this.recording.fuelSetters) setFuel(fuelCounter);
    try {
      this.kernel.serve(kernel, stored);
      kernel.spendWork(this.kernel.effects.work);
      if ((fuelCounter.fuel -= this.fuelUsed) < 0) fuelCounter.stop();
    } catch (error) {
      if (error !== DEAD) throw error;
    }
  }
}
