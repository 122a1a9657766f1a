/** The durations that matter to the code: those that its spec lists, and those of the timers that it has set in this block. */
import { isAbout } from "../types/duration";
import type { RunOutcome } from "../types/outcome";
import type { Settings } from "../types/settings";

/** How many times as often one of the spec's own is drawn as one that was learned. */
const LISTED_WEIGHT = 3;

export class TimeScales {
  /** The spec's settings, with what has been learned added to `scalesMs`. */
  settings: Settings;
  private readonly learnedMs: number[] = [];

  constructor(private readonly listed: Settings) {
    this.settings = listed;
  }

  learn({ delaysMs }: RunOutcome): void {
    const { learnedMs, listed } = this;
    for (const ms of delaysMs) {
      if (this.settings.scalesMs.some((known) => isAbout(known, ms))) continue;
      learnedMs.push(ms);
      const copies = Math.ceil((LISTED_WEIGHT * learnedMs.length) / Math.max(1, listed.scalesMs.length));
      const weighted = listed.scalesMs.flatMap((scale) => Array<number>(copies).fill(scale));
      this.settings = { ...listed, scalesMs: [...weighted, ...learnedMs] };
    }
  }
}
