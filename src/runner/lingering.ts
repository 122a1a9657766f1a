/** How long a process whose work is done may take to drain, before it is taken for one that never will. */
import type { Alarm } from "../machine/event-queue";
import type { Process } from "../machine/process";

const MAX_TASKS = 100_000;
/** A fast poll may fire this often more while the process waits for another timer, such as that of a delayed save. */
const MAX_EXTRA_TIMERS = 2000;

export class Lingering {
  private readonly lastTask: number;
  private readonly lastTimer: number;
  private readonly lastReferencedTimer: number;
  private readonly setBefore: ReadonlySet<Alarm>;

  /** It may fire this many more `timers`. */
  constructor(
    private readonly process: Process,
    timers: number,
  ) {
    this.lastTask = process.machine.scheduler.tasksRun + MAX_TASKS;
    this.lastTimer = process.timersFired + timers;
    this.lastReferencedTimer = process.referencedTimersFired + timers;
    this.setBefore = new Set(process.events.referencedTimers);
  }

  get outOfTasks(): boolean {
    return this.process.machine.scheduler.tasksRun > this.lastTask;
  }

  get outOfTimers(): boolean {
    const { timersFired, referencedTimersFired, events } = this.process;
    if (timersFired < this.lastTimer) return false;
    const awaited = (timer: Alarm): boolean =>
      referencedTimersFired < this.lastReferencedTimer || this.setBefore.has(timer);
    return timersFired >= this.lastTimer + MAX_EXTRA_TIMERS || !events.referencedTimers.some(awaited);
  }
}
