/**
 * Which of one thread's accesses to shared memory are system calls, at which it can be interrupted, and whether it spins.
 *
 * The first accesses after each start of a task or resumption all are. Later ones are ever more seldom, so that a loop over
 * a million elements makes a few hundred calls.
 */
const DENSE_CALLS = 200;
const GAP_GROWTH = 1.05;
const MAX_GAP_ACCESSES = 4095;
/** After this many calls in a thread's life, the gaps widen from the start of each task. */
const DENSE_CALLS_IN_LIFE = 10_000;
const CALLS_PER_WIDER_GAP = 25;
/** It spins once this many calls in a row have seen nothing new. */
const FIRST_SPIN_CALLS = 6;
const MAX_WATCHED_PLACES = 8;

/** Gives what some place holds now. */
type Look = () => unknown;

export class AccessPace {
  private calls = 0;
  private callsInLife = 0;
  private readonly watched = new Map<string, { look: Look; seen: unknown }>();
  private repeats = 0;
  /** It doubles whenever giving way has changed nothing: long work may poll a flag, and each turn costs a re-execution. */
  private spinCalls = FIRST_SPIN_CALLS;
  private gaveWay = false;

  get spins(): boolean {
    return this.repeats >= this.spinCalls;
  }

  giveWay(): void {
    this.gaveWay = true;
  }

  beginTask(): void {
    this.calls = this.repeats = 0;
  }

  resume(): void {
    if (this.gaveWay) {
      const changed = [...this.watched.values()].some(({ look, seen }) => !Object.is(look(), seen));
      this.spinCalls = changed ? FIRST_SPIN_CALLS : 2 * this.spinCalls;
    }
    this.gaveWay = false;
    this.beginTask();
  }

  /** Notes that the thread looks at `place`. */
  watch(place: string, look: Look): void {
    const { watched } = this;
    const [known, seen] = [watched.get(place), look()];
    if (known && Object.is(known.seen, seen)) return void (this.repeats += 1);
    if (known || watched.size === MAX_WATCHED_PLACES) watched.clear();
    watched.set(place, { look, seen });
    this.repeats = 0;
  }

  /** Counts a call. Gives the number of accesses that follow it without one. */
  nextGap(): number {
    const inTask = GAP_GROWTH ** (++this.calls - DENSE_CALLS);
    const inLife = (++this.callsInLife - DENSE_CALLS_IN_LIFE) / CALLS_PER_WIDER_GAP;
    return Math.floor(Math.min(MAX_GAP_ACCESSES, Math.max(inTask, inLife)));
  }
}
