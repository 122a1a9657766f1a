/**
 * A schedule in which overlapping work runs one piece at a time, as on a disk that finishes calls in a convenient order.
 *
 * Every call on the thread pool waits until the machine has nothing else to do. Then one goes: by preference one that the
 * last call's completion made, so that a chain of calls runs to its end before another begins.
 */
import { mix } from "../types/random";
import type { PoolCall } from "./event-queue";
import type { Process } from "./process";

interface Waiting {
  process: Process;
  call: PoolCall;
  /** Its place in the tree of calls, which is the same in every order of independent chains. */
  id: number;
}

/** A moment at which several calls could have gone next. */
export interface ChoicePoint {
  options: number;
  chosen: number;
  /** How many boundaries had passed. */
  boundaries: number;
  /** Stands for the set of all calls that were waiting. */
  waiting: number;
  /** One of the calls that were passed over still waited at the next boundary, so the choice made a difference there. */
  matters: boolean;
}

export interface SerialPlan {
  /** The option to take at each choice point. After these, the one that follows the last that was taken. */
  choices: readonly number[] | "last";
  /** Timers that are due this soon fire before any chain begins, so that chains which they start can go in any order. */
  gatherUs: number;
}

export class SerialOrder {
  readonly points: ChoicePoint[] = [];
  /** The calls that each released call has led to, the latest on top. Those at the bottom begin new chains. */
  private stack: Waiting[][] = [[]];
  private open: { point: ChoicePoint; among: Waiting[] }[] = [];
  private boundaries = 0;
  private parentId = 0;
  private made = 0;
  private gatherUntilUs: number | undefined;

  constructor(private readonly plan: SerialPlan) {}

  get waiting(): number {
    return this.stack.reduce((sum, { length }) => sum + length, 0);
  }

  hold(process: Process, call: PoolCall, fromTimer: boolean): void {
    process.events.delay(call, Infinity);
    this.gatherUntilUs ??= process.sim.clock.nowUs + this.plan.gatherUs;
    this.stack.at(fromTimer ? 0 : -1)?.push({ process, call, id: mix(this.parentId, this.made++) });
  }

  /** One piece of work is done, so any other may go next. */
  boundary(): void {
    for (const { point, among } of this.open) point.matters = among.length > 0;
    this.open = [];
    this.boundaries += 1;
    this.stack = [this.stack.flat()];
  }

  /** Lets one call go. False if none waits, or if a timer that is due at `nextWakeUs` must fire first. */
  release(nextWakeUs: number): boolean {
    while (this.stack.length > 1 && this.stack.at(-1)?.length === 0) this.stack.pop();
    const among = this.stack.at(-1) as Waiting[];
    if (among.length === 0) return false;
    if (this.stack.length === 1 && this.plan.gatherUs > 0 && nextWakeUs <= (this.gatherUntilUs ?? 0)) return false;
    const [{ process, call, id }] = among.splice(among.length > 1 ? this.choose(among) : 0, 1) as [Waiting];
    [this.parentId, this.made] = [id, 0];
    this.stack.push([]);
    process.events.hurry(call);
    return true;
  }

  private choose(among: Waiting[]): number {
    const { choices } = this.plan;
    const options = among.length;
    const wanted = choices === "last" ? options - 1 : (choices[this.points.length] ?? this.points.at(-1)?.chosen ?? 0);
    const waiting = this.stack.flat().reduce((sum, { id }) => sum + id, 0);
    const point = { options, chosen: wanted % options, boundaries: this.boundaries, waiting, matters: false };
    this.points.push(point);
    this.open.push({ point, among });
    return point.chosen;
  }
}
