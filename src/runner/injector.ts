/** Carries out a plan's faults and switches at the calls that they are aimed at. It judges nothing. */
import { NO_TICKET } from "../machine/hooks";
import type { Hooks, Ticket } from "../machine/hooks";
import type { Machine } from "../machine/machine";
import type { Process } from "../machine/process";
import type { RunOutcome } from "../types/outcome";
import { familyOfFault } from "../types/plan";
import type { Family, Fault, Moment, Step } from "../types/plan";
import type { Syscall, SyscallResult } from "../types/syscall";
import { PAGE_BYTES } from "../types/world";
import { hits } from "./activity";
import type { Activity } from "./activity";
import { describeCall } from "./call-record";
import { answering } from "./choices";
import type { Narrator } from "./narrator";
import type { Trace } from "./trace";

/** What the rest of the run must hear of, at the moment at which it happens. */
export interface FaultListener {
  ioError(process: Process): void;
  powerLoss(): void;
  /** The clock fault makes recovery take up to this much longer. */
  delayed(ms: number): void;
}

type Strike = { activity: Activity; fault: Fault };
type AimedTicket = Ticket & { strike?: Strike; quiet?: boolean };

const QUIET: AimedTicket = Object.freeze({ quiet: true });

export class Injector implements Hooks {
  readonly fired: RunOutcome["fired"] = {};
  calls = 0;
  held?: Hooks["held"];
  printed?: Hooks["printed"];
  locate?: Hooks["locate"];
  /** Activities whose process's calls are being counted. */
  private open: readonly Activity[] = [];
  private fullDisk: (Strike & { room: number; shortages: number; met: boolean }) | undefined;

  constructor(
    private readonly machine: Machine,
    private readonly trace: Trace,
    private readonly listener: FaultListener,
    private readonly narrator: Narrator | undefined,
  ) {
    if (narrator) ({ held: this.held, printed: this.printed, locate: this.locate } = narrator);
  }

  begin(activity: Activity): void {
    this.open = [...this.open, activity];
  }

  /** Fires what is aimed at the moment at which the activity returns. */
  returned(activity: Activity): void {
    activity.finished = true;
    this.strikeBetweenCalls(activity, "return");
  }

  /** The activity was cut short, and takes its remaining faults with it. */
  abandon(activity: Activity): void {
    activity.finished = true;
    activity.armed = activity.armed.filter((fault) => fault.kind === "powerLoss" && fault.at === "end");
  }

  /**
   * Stops counting for the finished activities of a process, or of all that have nothing under way. A crash whose call
   * never came strikes now. True if there were any.
   */
  closeFinished(process?: Process): boolean {
    const busy = (activity: Activity): boolean => this.open.some((o) => o.process === activity.process && !o.finished);
    const closing = this.open.filter((one) => one.finished && (process ? one.process === process : !busy(one)));
    if (closing.length === 0) return false;
    this.open = this.open.filter((activity) => !closing.includes(activity));
    for (const activity of closing) this.strikeBetweenCalls(activity, "end");
    return true;
  }

  freeDisk(): void {
    this.fullDisk = undefined;
  }

  jump(ms: number): void {
    this.machine.clock.jump(ms);
    this.count("clock");
    this.listener.delayed(Math.max(0, -ms));
    this.narrator?.jumped(ms);
  }

  /** Gives the step as it was carried out, or nothing if no file is stored. */
  corrupt(step: Step & { op: "corrupt" }): { step: Step; files: number } | undefined {
    const { disk } = this.machine;
    const { choose, answers } = answering(step.choices);
    disk.syncAll();
    const files = disk.list().filter(({ type }) => type === "file").length;
    const damage = disk.damage(step.file, step.damage, choose);
    if (!damage) return undefined;
    this.count("corruption");
    this.narrator?.damaged(damage.path, damage.detail);
    return { step: { op: "corrupt", file: step.file % files, damage: step.damage, choices: answers() }, files };
  }

  aim(process: Process, call: Syscall): Ticket {
    if (call.name !== "kill" && process.files.touchesOnlyHost(call)) return QUIET;
    this.calls += 1;
    const own = this.open.filter((activity) => activity.process === process);
    const shield = own.find((activity) => activity.shielded && !activity.finished);
    let ticket: AimedTicket = NO_TICKET;
    for (const activity of shield ? [shield] : own) {
      const aim = activity.count(call.name);
      activity.record?.calls.push(describeCall(process, call, aim));
      for (const fault of activity.armed) {
        if (hits(fault.at, aim)) ticket = this.withFault(ticket, activity, fault);
      }
      for (const made of activity.switches) {
        if (!hits(made.at, aim)) continue;
        activity.noteSwitch(made);
        if (made.hold === "process") ticket = { ...ticket, switchAway: true };
        else ticket = { ...ticket, [made.hold === "call" ? "delayEffect" : "delayResult"]: made.tasks };
      }
    }
    return ticket;
  }

  perform(process: Process, call: Syscall, ticket: AimedTicket, site: string | undefined): SyscallResult {
    if (ticket.quiet) return process.execute(call);
    const { strike } = ticket;
    const target = this.narrator?.targetOf(process, call);
    if (strike?.fault.kind === "kill" || strike?.fault.kind === "powerLoss") {
      const torn = strike.fault.kind === "kill" ? this.tear(process, call, strike.fault.pages) : undefined;
      const when = torn === undefined ? "before" : `${torn} B into`;
      this.crash(strike, strike.fault.at, `${when} ${call.name} ${target}`, site);
      return undefined;
    }
    const { result, injected } = this.execute(process, call, strike);
    this.trace.addCall(process.pid, call, result);
    this.narrator?.called(process, call, target ?? "", result, injected, site);
    return result;
  }

  private withFault(ticket: AimedTicket, activity: Activity, fault: Fault): AimedTicket {
    if (fault.kind === "pause") {
      activity.disarm(fault);
      this.notePause({ activity, fault }, fault.ms);
      return { ...ticket, pauseMs: fault.ms };
    }
    if (ticket.strike) return ticket;
    activity.disarm(fault);
    return { ...ticket, strike: { activity, fault } };
  }

  private execute(process: Process, call: Syscall, strike?: Strike): { result: SyscallResult; injected: boolean } {
    const shielded = this.open.some(
      (activity) => activity.process === process && activity.shielded && !activity.finished,
    );
    if (shielded || call.name === "kill") return { result: process.execute(call), injected: false };
    if (strike?.fault.kind === "ioError") {
      this.note(strike);
      this.struck(process);
      return { result: process.files.fail(call, strike.fault.code), injected: true };
    }
    if (strike?.fault.kind === "diskFull") this.fullDisk = { ...strike, ...strike.fault, met: false };
    const full = this.fullDisk;
    if (!full) return { result: process.execute(call), injected: false };

    const { disk } = this.machine;
    const before = disk.shortages;
    disk.room = full.room;
    const result = process.execute(call);
    [full.room, disk.room] = [disk.room, Infinity];
    if (disk.shortages === before) return { result, injected: false };
    if (!full.met) this.note(full);
    full.met = true;
    if (--full.shortages <= 0) this.fullDisk = undefined;
    this.struck(process);
    return { result, injected: true };
  }

  /** Writes up to a page boundary, as a write that is killed may. Gives the bytes written. */
  private tear(process: Process, call: Syscall, pages: number | undefined): number | undefined {
    if (!pages || call.name !== "write") return undefined;
    const offset = process.files.writeOffset(call);
    if (offset === undefined) return undefined;
    const bytes = (Math.floor(offset / PAGE_BYTES) + pages) * PAGE_BYTES - offset;
    if (bytes >= call.data.length) return undefined;
    process.execute({ ...call, data: call.data.subarray(0, bytes) });
    return bytes;
  }

  private strikeBetweenCalls(activity: Activity, moment: "return" | "end"): void {
    for (const fault of activity.armed) {
      if (fault.kind === "ioError" || fault.kind === "diskFull" || (moment === "return" && fault.at !== moment))
        continue;
      const { process } = activity;
      if (!activity.armed.includes(fault) || (fault.kind !== "powerLoss" && !process?.alive)) continue;
      activity.disarm(fault);
      if (fault.kind !== "pause") this.crash({ activity, fault }, moment, "", undefined);
      else if (process) {
        this.notePause({ activity, fault: { ...fault, at: moment } }, fault.ms);
        this.held?.(process, undefined, { pauseMs: fault.ms }, undefined);
        process.pause(fault.ms);
      }
    }
  }

  private crash({ activity, fault }: Strike, at: Moment, detail: string, site: string | undefined): void {
    const { process } = activity;
    if (fault.kind === "kill" && process) {
      this.note({
        activity,
        fault: { kind: "kill", at, ...(typeof at === "object" && fault.pages && { pages: fault.pages }) },
      });
      this.abandon(activity);
      this.narrator?.killed(process, detail, site);
      process.end({ cause: "kill" });
    } else if (fault.kind === "powerLoss") {
      const { choose, answers } = answering(fault.image);
      for (const other of this.open) other.armed = [];
      const told = this.narrator?.losingPower(process, detail, site);
      this.machine.cutPower(choose);
      told?.();
      this.note({ activity, fault: { kind: "powerLoss", at, image: answers() } });
      this.listener.powerLoss();
    }
  }

  private struck(process: Process): void {
    for (const activity of this.open) activity.struck ||= activity.process === process && !activity.finished;
    this.listener.ioError(process);
  }

  private notePause(strike: Strike, ms: number): void {
    this.note(strike);
    this.listener.delayed(ms);
  }

  private note({ activity, fault }: Strike): void {
    activity.noteFault(fault);
    this.count(familyOfFault(fault));
  }

  private count(family: Family): void {
    this.fired[family] = (this.fired[family] ?? 0) + 1;
    this.trace.addText(family);
  }
}
