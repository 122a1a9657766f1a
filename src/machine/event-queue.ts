/**
 * What one process's event loop has yet to do, by callback id. It goes round as Node's does: immediates, timers that are
 * due, then calls on the thread pool. Calls finish in the order in which they were made, unless the plan delays one.
 */
import type { Syscall, SyscallResult } from "../types/syscall";
import type { Ticket } from "./hooks";
import type { Timer } from "./kernel";

export class Alarm implements Timer {
  readonly kind = "alarm";
  referenced = true;
  cancelled = false;

  constructor(
    readonly id: number,
    readonly dueUs: number,
    private readonly list: Alarm[],
  ) {}

  cancel(): void {
    this.cancelled = true;
    const index = this.list.indexOf(this);
    if (index >= 0) this.list.splice(index, 1);
  }
}

export interface PoolCall {
  readonly kind: "call";
  readonly id: number;
  readonly call: Syscall;
  readonly site: string | undefined;
  /** Set once the hooks have seen it. */
  ticket?: Ticket;
  /** Set once it has taken effect. */
  outcome?: { result: SyscallResult };
  /** A delayed call waits until this many tasks have run. */
  notBeforeTask: number;
}

const DUE_TIMERS = { kind: "timers" } as const;

export class EventQueue {
  private readonly timers: Alarm[] = [];
  private readonly immediates: Alarm[] = [];
  private readonly calls: PoolCall[] = [];
  private readonly delayed: PoolCall[] = [];
  /** What is left of this turn of the loop, last first. */
  private readonly turn: (Alarm | PoolCall | typeof DUE_TIMERS)[] = [];
  private turnBeganUs = 0;

  addTimer(id: number, dueUs: number): Alarm {
    const alarm = new Alarm(id, dueUs, this.timers);
    this.timers.splice(this.timers.findLastIndex((other) => other.dueUs <= dueUs) + 1, 0, alarm);
    return alarm;
  }

  addImmediate(id: number): Alarm {
    const alarm = new Alarm(id, 0, this.immediates);
    this.immediates.push(alarm);
    return alarm;
  }

  addCall(call: PoolCall): void {
    this.calls.push(call);
  }

  /** Makes a call that was just taken the next one again. */
  putBack(call: PoolCall): void {
    this.turn.push(call);
  }

  delay(call: PoolCall, untilTask: number): void {
    call.notBeforeTask = untilTask;
    this.delayed.push(call);
  }

  /** Ends the delay of the call that has waited longest. */
  hurry(): boolean {
    const call = this.delayed.shift();
    if (call) this.calls.push(call);
    return call !== undefined;
  }

  get hasDelayed(): boolean {
    return this.delayed.length > 0;
  }

  get hasReady(): boolean {
    return this.turn.length + this.calls.length + this.immediates.length + this.delayed.length > 0;
  }

  get nextTimerUs(): number {
    return this.timers[0]?.dueUs ?? Infinity;
  }

  /** Whether anything that waits would keep a Node process alive. Asked only when nothing is ready. */
  get keepsAlive(): boolean {
    return this.hasDelayed || this.timers.some((timer) => timer.referenced);
  }

  peek(nowUs: number, tasksRun: number): Alarm | PoolCall | undefined {
    if (this.hasDelayed) this.endDelays(tasksRun);
    return this.nextOfTurn() ?? (this.beginTurn(nowUs) ? this.nextOfTurn() : undefined);
  }

  /** Removes what `peek` just gave. */
  take(event: Alarm | PoolCall): void {
    if (this.turn.at(-1) === event) this.turn.pop();
    else this.timers.shift();
  }

  private endDelays(tasksRun: number): void {
    const index = this.delayed.findIndex((call) => call.notBeforeTask <= tasksRun);
    if (index >= 0) this.turn.push(...this.delayed.splice(index, 1));
  }

  private nextOfTurn(): Alarm | PoolCall | undefined {
    for (let next = this.turn.at(-1); next; this.turn.pop(), next = this.turn.at(-1)) {
      if (next.kind === "call" || (next.kind === "alarm" && !next.cancelled)) return next;
      if (next.kind === "timers" && this.nextTimerUs <= this.turnBeganUs) return this.timers[0];
    }
    return undefined;
  }

  private beginTurn(nowUs: number): boolean {
    this.turnBeganUs = nowUs;
    for (let call = this.calls.pop(); call; call = this.calls.pop()) this.turn.push(call);
    if (this.nextTimerUs <= nowUs) this.turn.push(DUE_TIMERS);
    for (let alarm = this.immediates.pop(); alarm; alarm = this.immediates.pop()) this.turn.push(alarm);
    return this.turn.length > 0;
  }
}
