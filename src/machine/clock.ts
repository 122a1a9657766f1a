/**
 * Simulated time. The true clock only goes forward; the wall clock is the true one plus jumps.
 *
 * Every call and clock read costs a little, so that code which spins until a deadline gets there. The price rises with
 * their number in one step: a busy wait of minutes ends soon, and ordinary work is not slowed.
 */
import { EPOCH_MS } from "../types/world";

const CLOCK_READ_US = 1;
const CALL_US = 100;
const SYNC_US = 1000;
/** After this many calls or reads in one step, each costs ten times as much; after ten times as many, a hundred. */
const CHEAP_USES = 10_000;

const surcharge = (uses: number): number => (uses <= CHEAP_USES ? 1 : uses <= 10 * CHEAP_USES ? 10 : 100);

export const toMicroseconds = (ms: number): number => Math.round(ms * 1000);

export class Clock {
  private jumpedMs = 0;
  private reads = 0;
  private calls = 0;

  /** `nowUs` is whole microseconds since the machine first started, so that sums are exact. */
  constructor(public nowUs = 0) {}

  get monotonicMs(): number {
    return this.nowUs / 1000;
  }

  /** What the wall clock would show had it never jumped. */
  get trueMs(): number {
    return EPOCH_MS + this.nowUs / 1000;
  }

  get wallMs(): number {
    return this.trueMs + this.jumpedMs;
  }

  advanceTo(us: number): void {
    if (us > this.nowUs) this.nowUs = us;
  }

  jump(ms: number): void {
    this.jumpedMs += ms;
  }

  chargeRead(): void {
    this.nowUs += CLOCK_READ_US * surcharge(++this.reads);
  }

  chargeCall(syncs: boolean): void {
    this.nowUs += Math.max(syncs ? SYNC_US : 0, CALL_US * surcharge(++this.calls));
  }

  resetPrices(): void {
    this.reads = 0;
    this.calls = 0;
  }
}
