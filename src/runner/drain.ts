/**
 * How long a process whose work is done may take to drain, before it is taken for one that never will.
 *
 * A heartbeat cannot be told from a chain of timers that ends, except by waiting, and waiting at every `close` would be
 * slow. So a process gets few timers at first. If one was cut short and the run fails, the run is made again with more.
 */
import type { Alarm } from "../machine/event-queue";
import type { Process } from "../machine/process";

/** The timers that a process gets at least, in a run and in each repeat of it. */
export const DRAIN_LEVELS_TIMERS = [0, 2000, 30_000, 400_000] as const;

/** Tasks and system calls, beyond two for each timer. */
const MAX_EFFORT = 100_000;
/** A fast poll may fire this often more while the process waits for another timer, such as that of a delayed save. */
const MAX_EXTRA_TIMERS = 2000;

export class DrainDeadline {
  private readonly lastEffort: number;
  private readonly lastTimer: number;
  private readonly lastReferencedTimer: number;
  private readonly setBefore: ReadonlySet<Alarm>;

  /** It may fire this many more `timers`. `effort` counts the machine's tasks and system calls. */
  constructor(
    private readonly process: Process,
    timers: number,
    private readonly effort: () => number,
  ) {
    this.lastEffort = effort() + MAX_EFFORT + 2 * timers;
    this.lastTimer = process.timersFired + timers;
    this.lastReferencedTimer = process.referencedTimersFired + timers;
    this.setBefore = new Set(process.events.referencedTimers);
  }

  get outOfTasks(): boolean {
    return this.effort() > this.lastEffort;
  }

  get outOfTimers(): boolean {
    const { timersFired, referencedTimersFired, events } = this.process;
    if (timersFired < this.lastTimer) return false;
    const awaited = (timer: Alarm): boolean =>
      referencedTimersFired < this.lastReferencedTimer || this.setBefore.has(timer);
    return timersFired >= this.lastTimer + MAX_EXTRA_TIMERS || !events.referencedTimers.some(awaited);
  }
}
