/**
 * What a simulation tells of itself. The oracle, the trace and the story learn of a run only through these events.
 * Listeners run at once, often on the stack of a simulated process, so they take notes and run no code of a spec.
 */
import type { Missing } from "../types/absence";
import type { Family } from "../types/plan";
import type { SqlEvent } from "../types/sql";
import type { Place } from "../types/story";
import type { Syscall, SyscallResult } from "../types/syscall";
import type { Endpoint } from "./channels/endpoint";
import type { CallDirective } from "./hooks";
import type { Host } from "./host";
import type { Link, Packet } from "./network/link";
import type { Ending, Process } from "./process";

/** What a fault does, as far as judging it goes. */
export type FaultEffect =
  /** A process dies, at once or within a time that it is given to stop. */
  | "crash"
  /** All of a host's processes die, and its disk may lose what was not synced. */
  | "powerLoss"
  /** A call fails or goes wrong, and its process lives on. */
  | "error"
  /** A process stands still. */
  | "pause"
  /** Stored data is changed while no process runs. */
  | "damage"
  /** The wall clock is changed. */
  | "jump"
  /** Links between hosts are cut for a while. */
  | "cut";

export interface FaultEvent {
  family: Family;
  effect: FaultEffect;
  /** Whom it reached, unless that is the whole host. */
  process: Process | undefined;
  /** The hosts that it struck, or for a partition the one that made the call. */
  hosts: readonly Host[];
  /** Where it struck, for the coverage report. Absent when a lasting fault reaches another call. */
  site?: { call: string; place?: Place | undefined } | undefined;
  /** By how much it may delay recovery. */
  delayMs?: number | undefined;
  /** Its line in the story. `atCall`: it came in place of the call that was about to be made, and `detail` says when. */
  story?:
    | {
        label: string;
        detail: string;
        links?: readonly Link[];
        path?: string | undefined;
        atCall?: boolean;
        stack?: string | undefined;
      }
    | undefined;
}

export interface CallEvent {
  process: Process;
  call: Syscall;
  result: SyscallResult;
  /** Only when a failure is being retold. */
  stack: string | undefined;
  /** A fault changed what it did. */
  altered: { label: string; detail?: string | undefined } | undefined;
  /** Its bytes arrive in pieces of this size. */
  pieceBytes: number | undefined;
}

/** A command, or another call into the spec, such as `open`. */
export interface ActivityInfo {
  readonly title: () => string;
  readonly process: Process | undefined;
  /** Commands are numbered from 1. */
  readonly number: number | undefined;
}

export interface SimulationEvents {
  /** `index` is set for one of the spec's own processes. */
  started: [process: Process, index: number | undefined];
  ended: [process: Process, ending: Ending];
  threadStarted: [thread: Process];
  /** Not for one that ends with its process. */
  threadEnded: [thread: Process, ending: Ending];
  /** In this and the following, `process` may be a worker thread. Its `main` is then the process. */
  calling: [process: Process, call: Syscall];
  called: [event: CallEvent];
  /** A directive, or the end of a time slice, held back a process or one of its calls. */
  held: [process: Process, call: Syscall | undefined, directive: CallDirective, stack: string | undefined];
  printed: [process: Process, text: string | Uint8Array];
  missed: [process: Process, missing: Missing];
  /** A read that `called` does not tell of: the loader's, or that of a real file. A relative path is the process's. */
  readQuietly: [path: string, process?: Process];
  /** Only when a failure is being retold. */
  sql: [process: Process, event: SqlEvent, stack: string | undefined];
  packetSent: [packet: Packet];
  /** `taker` is absent if nobody was there to take it. */
  packetArrived: [packet: Packet, taker: Endpoint | undefined];
  packetLost: [packet: Packet];
  /** A partition is over, and these links are open again. */
  healed: [links: readonly Link[]];
  beforeFault: [effect: FaultEffect];
  fault: [event: FaultEvent];
  activityBegan: [activity: ActivityInfo];
  /** `summary` is absent if its process died first. */
  activityEnded: [activity: ActivityInfo, status: string, summary: (() => string) | undefined];
  acked: [process: Process, count: number];
  /** Something that the runner did, in a story's words. */
  remark: [process: Process | undefined, text: string];
}

export type Listeners = { [Name in keyof SimulationEvents]?: (...args: SimulationEvents[Name]) => void };

type Listener = (...args: unknown[]) => void;

/** Not Node's `EventEmitter`: simulated programs share that class with the engine, and may patch it. */
export class Events {
  private readonly byName: Record<keyof SimulationEvents, Listener[] | undefined> = {
    started: undefined,
    ended: undefined,
    threadStarted: undefined,
    threadEnded: undefined,
    calling: undefined,
    called: undefined,
    held: undefined,
    printed: undefined,
    beforeFault: undefined,
    fault: undefined,
    activityBegan: undefined,
    activityEnded: undefined,
    acked: undefined,
    remark: undefined,
    missed: undefined,
    readQuietly: undefined,
    sql: undefined,
    packetSent: undefined,
    packetArrived: undefined,
    packetLost: undefined,
    healed: undefined,
  };

  listen(listeners: Listeners): void {
    for (const key in listeners) {
      const name = key as keyof SimulationEvents;
      (this.byName[name] ??= []).push(listeners[name] as Listener);
    }
  }

  /** Without rest parameters, which would make an array for every system call. */
  emit<Name extends keyof SimulationEvents>(name: Name, ...args: SimulationEvents[Name]): void;
  emit(name: keyof SimulationEvents, a?: unknown, b?: unknown, c?: unknown, d?: unknown): void {
    const listeners = this.byName[name];
    if (listeners) for (let index = 0; index < listeners.length; index++) listeners[index]!(a, b, c, d);
  }
}
