/**
 * What one process's event loop has yet to do, by callback id. It goes round as Node's does: immediates, timers that are
 * due, then channels and calls on the thread pool. Calls finish in the order in which they were made, unless the plan delays one.
 */
import type { Syscall, SyscallResult } from "../types/syscall";
import type { ChannelTable } from "./channels/channel-table";
import type { CallDirective } from "./hooks";
import type { Subscription, Timer } from "./kernel";
import type { CallStack } from "./call-stack";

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
  readonly stack: string | undefined;
  readonly callStack: CallStack | undefined;
  /** Set once the hooks have seen it. */
  directive?: CallDirective;
  /** Set once it has taken effect. */
  outcome?: { result: SyscallResult };
  /** A delayed call waits until this many tasks have run. */
  notBeforeTask: number;
}

/** Emptied when the process dies. Its sockets may linger until a full collection, and must not hold the whole run. */
export interface ChannelOwner {
  channels: ChannelTable | undefined;
}

/** A channel whose events the process wants. */
export class Reader implements Subscription {
  readonly kind = "reader";
  referenced = true;
  paused = false;
  /** It has had its last event. */
  spent = false;
  holdsMessages = false;
  /** How many more messages it may take in this turn of the loop. */
  batch = 0;

  constructor(
    readonly id: number,
    readonly channel: number,
    private readonly owner: ChannelOwner,
  ) {}

  get active(): boolean {
    return !this.spent && this.owner.channels?.get(this.channel) !== undefined;
  }

  get dueUs(): number {
    const { channels } = this.owner;
    if (!channels || this.paused) return Infinity;
    const endpoint = channels.get(this.channel);
    return !endpoint || (this.holdsMessages && endpoint.hasMessage) ? Infinity : endpoint.dueUsFor(channels);
  }
}

export type LoopEvent = Alarm | PoolCall | Reader;

/** In one turn of the loop a port delivers this many messages, or all that were waiting if those are more. */
const MESSAGES_IN_TURN = 1000;

const DUE_TIMERS = { kind: "timers" } as const;

export class EventQueue {
  private readonly timers: Alarm[] = [];
  private readonly immediates: Alarm[] = [];
  private readonly calls: PoolCall[] = [];
  private readonly delayed: PoolCall[] = [];
  /** What is left of this turn of the loop, last first. */
  private readonly turn: (LoopEvent | typeof DUE_TIMERS)[] = [];
  private readers: Reader[] = [];
  private turnBeganUs = 0;
  /** The latest event was a call's or a channel's. Node runs immediates after those, before it asks whether to go on. */
  private afterIo = false;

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

  addReader(reader: Reader): Reader {
    this.readers = [...this.readers.filter((other) => other.active), reader];
    return reader;
  }

  /** Makes a call that was just taken the next one again. */
  putBack(call: PoolCall): void {
    this.turn.push(call);
  }

  /** A message has been taken, and `unread` more events wait behind it. */
  continueBatch(reader: Reader, unread: number): void {
    reader.batch = unread === 0 ? 0 : (reader.batch || Math.max(unread + 1, MESSAGES_IN_TURN)) - 1;
    if (reader.batch > 0) this.turn.push(reader);
  }

  delay(call: PoolCall, untilTask: number): void {
    call.notBeforeTask = untilTask;
    this.delayed.push(call);
  }

  /** Ends the delay of a call: by default, of the one that has waited longest. */
  hurry(call = this.delayed[0]): boolean {
    if (call) this.calls.push(...this.delayed.splice(this.delayed.indexOf(call), 1));
    return call !== undefined;
  }

  get hasDelayed(): boolean {
    return this.delayed.length > 0;
  }

  get hasReady(): boolean {
    return this.turn.length + this.calls.length + this.immediates.length + this.delayed.length > 0;
  }

  /** How many calls, timers and channels it waits for. */
  get pending(): number {
    const calls = this.turn.filter(({ kind }) => kind === "call").length + this.calls.length + this.delayed.length;
    const channels = this.readers.filter((reader) => reader.referenced && reader.active).length;
    return calls + channels + this.immediates.length + this.referencedTimers.length;
  }

  /** When the next timer is due, or the next late bytes arrive. */
  get nextDueUs(): number {
    return this.readers.reduce((earliest, reader) => Math.min(earliest, reader.dueUs), this.nextTimerUs);
  }

  /** The timers that keep it alive. */
  get referencedTimers(): Alarm[] {
    return this.timers.filter((timer) => timer.referenced);
  }

  /** Whether anything that waits would keep a Node process alive. Asked only when nothing is ready. */
  get keepsAlive(): boolean {
    return (
      this.hasDelayed ||
      this.timers.some((timer) => timer.referenced) ||
      this.readers.some((reader) => reader.referenced && !reader.paused && reader.active)
    );
  }

  /** `mayEnd`: the process ends once nothing keeps it alive. */
  peek(nowUs: number, tasksRun: number, mayEnd = false): LoopEvent | undefined {
    if (this.hasDelayed) this.endDelays(tasksRun);
    const next = this.nextOfTurn();
    if (next || (mayEnd && this.hasOnlyUnreferencedImmediates)) return next;
    return this.beginTurn(nowUs) ? this.nextOfTurn() : undefined;
  }

  /** Removes what `peek` just gave. */
  take(event: LoopEvent): void {
    this.afterIo = event.kind !== "alarm";
    if (this.turn.at(-1) === event) this.turn.pop();
    else this.timers.shift();
  }

  private get hasOnlyUnreferencedImmediates(): boolean {
    if (this.immediates.length === 0 || this.afterIo || this.calls.length > 0) return false;
    return !this.immediates.some(({ referenced }) => referenced) && !this.keepsAlive;
  }

  private get nextTimerUs(): number {
    return this.timers[0]?.dueUs ?? Infinity;
  }

  private endDelays(tasksRun: number): void {
    const index = this.delayed.findIndex((call) => call.notBeforeTask <= tasksRun);
    if (index >= 0) this.turn.push(...this.delayed.splice(index, 1));
  }

  private nextOfTurn(): LoopEvent | undefined {
    for (let next = this.turn.at(-1); next; this.turn.pop(), next = this.turn.at(-1)) {
      if (next.kind === "call" || (next.kind === "alarm" && !next.cancelled)) return next;
      if (next.kind === "reader" && next.dueUs <= this.turnBeganUs) return next;
      if (next.kind === "timers" && this.nextTimerUs <= this.turnBeganUs) return this.timers[0];
    }
    return undefined;
  }

  private beginTurn(nowUs: number): boolean {
    this.turnBeganUs = nowUs;
    for (let call = this.calls.pop(); call; call = this.calls.pop()) this.turn.push(call);
    for (let index = this.readers.length - 1; index >= 0; index--) {
      const reader = this.readers[index] as Reader;
      if (reader.dueUs <= nowUs) this.turn.push(reader);
    }
    if (this.nextTimerUs <= nowUs) this.turn.push(DUE_TIMERS);
    for (let alarm = this.immediates.pop(); alarm; alarm = this.immediates.pop()) this.turn.push(alarm);
    return this.turn.length > 0;
  }
}
