/** Carries out a plan's faults and switches at the calls that they are aimed at. It judges nothing. */
import { NO_TICKET } from "../machine/hooks";
import type { Hooks, Ticket } from "../machine/hooks";
import type { Machine } from "../machine/machine";
import { Origin } from "../machine/origin";
import type { Ending, Process } from "../machine/process";
import type { FaultSite } from "../types/coverage";
import { minus, plus } from "../types/lists";
import type { RunOutcome } from "../types/outcome";
import { familyOfFault } from "../types/plan";
import type { Family, Fault, Moment, Step, Switch } from "../types/plan";
import { isFileCall } from "../types/syscall";
import type { Syscall, SyscallResult } from "../types/syscall";
import { hits } from "./activity";
import type { Activity } from "./activity";
import { CallFaults, tear } from "./call-faults";
import type { Strike } from "./call-faults";
import { describeCall } from "./call-record";
import { answering, answeringCrash } from "./choices";
import type { Narrator } from "./narrator";
import type { Source } from "./source";
import type { Trace } from "./trace";

/** What the rest of the run must hear of, at the moment at which it happens. */
export interface FaultListener {
  /** A call of the process met an injected error, or a bad network. */
  harmed(process: Process, family: "ioError" | "network"): void;
  powerLoss(): void;
  paused(ms: number): void;
  called(process: Process, call: Syscall, result: SyscallResult): void;
  /** A fault makes recovery take up to this much longer. */
  delayed(ms: number): void;
  /** Whether so much is in doubt that only a power loss, which settles it, may still strike inside a step. */
  saturated(): boolean;
  childStarted(child: Process): void;
  childEnded(child: Process, ending: Ending): void;
}

type AimedTicket = Ticket & { strike?: Strike; quiet?: boolean; pieceBytes?: number };

const QUIET: AimedTicket = Object.freeze({ quiet: true });

/** A child process serves whoever calls it, so its calls count for every step that is under way. */
const counts = (activity: Activity, process: Process): boolean =>
  activity.process === process || process.parent !== undefined;

function withSwitch(ticket: AimedTicket, made: Switch): AimedTicket {
  if (made.hold === "process") return { ...ticket, switchAway: true };
  if (made.hold === "chunks") return { ...ticket, pieceBytes: made.bytes };
  return { ...ticket, [made.hold === "call" ? "delayEffect" : "delayResult"]: made.tasks };
}

export class Injector implements Hooks {
  readonly fired: RunOutcome["fired"] = {};
  readonly sites: FaultSite[] = [];
  calls = 0;
  held?: Hooks["held"];
  printed?: Hooks["printed"];
  locate?: Hooks["locate"];
  /** Activities whose calls are being counted. */
  private open: readonly Activity[] = [];
  private readonly callFaults = new CallFaults();

  constructor(
    private readonly machine: Machine,
    private readonly source: Source,
    private readonly trace: Trace,
    private readonly listener: FaultListener,
    private readonly narrator: Narrator | undefined,
  ) {
    if (narrator) ({ held: this.held, printed: this.printed, locate: this.locate } = narrator);
  }

  get expectsFault(): boolean {
    return this.callFaults.diskIsFull || this.open.some(({ armed }) => armed.some(({ at }) => typeof at === "object"));
  }

  begin(activity: Activity): void {
    this.open = plus(this.open, activity);
    if (this.callFaults.diskIsFull && this.listener.saturated()) this.freeDisk();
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
    if (this.open.length === 0) return false;
    const busy = (activity: Activity): boolean => this.open.some((o) => o.process === activity.process && !o.finished);
    const closing = this.open.filter((one) => one.finished && (process ? one.process === process : !busy(one)));
    if (closing.length === 0) return false;
    for (const activity of closing) this.open = minus(this.open, activity);
    for (const activity of closing) this.strikeBetweenCalls(activity, "end");
    return true;
  }

  freeDisk(): void {
    this.callFaults.freeDisk();
  }

  jump(ms: number): void {
    this.machine.clock.jump(ms);
    this.count("clock", "jump");
    this.listener.delayed(Math.max(0, -ms));
    this.narrator?.jumped(ms);
  }

  /** Gives the step as it was carried out, or nothing if no file is stored. */
  corrupt(step: Step & { op: "corrupt" }): { step: Step; files: number } | undefined {
    const { disk } = this.machine;
    const { choose, answers } = answering(step.choices);
    disk.syncAll();
    const files = disk.list().filter(({ type }) => type === "file").length;
    const told = this.narrator?.damaging();
    const damage = disk.damage(step.file, step.damage, choose);
    if (!damage) return undefined;
    this.count("corruption", damage.kind);
    told?.(damage.path, damage.detail);
    return { step: { op: "corrupt", file: step.file % files, damage: step.damage, choices: answers() }, files };
  }

  childStarted(child: Process): void {
    this.narrator?.childStarted(child);
    this.listener.childStarted(child);
  }

  childEnded(child: Process, ending: Ending): void {
    this.narrator?.childEnded(child, ending);
    this.listener.childEnded(child, ending);
  }

  aim(process: Process, call: Syscall): Ticket {
    if (isFileCall(call) && process.files.touchesOnlyHost(call)) return QUIET;
    this.calls += 1;
    const shield = this.shieldOf(process);
    let ticket: AimedTicket = NO_TICKET;
    for (const activity of shield ? [shield] : this.open) {
      if (!counts(activity, process)) continue;
      const aim = activity.count(call.name);
      activity.record?.calls.push(describeCall(process, call, aim));
      for (const fault of activity.armed) {
        if (hits(fault.at, aim)) ticket = this.withFault(ticket, process, activity, fault);
      }
      for (const made of activity.switches) {
        if (!hits(made.at, aim)) continue;
        activity.noteSwitch(made);
        ticket = withSwitch(ticket, made);
      }
    }
    return ticket;
  }

  perform(process: Process, call: Syscall, ticket: AimedTicket, site: string | undefined): SyscallResult {
    if (ticket.quiet) return process.execute(call);
    const { strike, pieceBytes } = ticket;
    const target = this.narrator?.approaching(process, call) ?? "";
    if (strike?.fault.kind === "kill" || strike?.fault.kind === "powerLoss") {
      const torn = strike.fault.kind === "kill" ? tear(process, call, strike.fault.pages) : undefined;
      const when = torn === undefined ? "before" : `${torn} B into`;
      this.crash(strike, strike.fault.at, process, `${when} ${call.name} ${target}`, site);
      return undefined;
    }
    const { result, harm } = this.shieldOf(process)
      ? { result: process.execute(call, { pieceBytes }), harm: undefined }
      : this.callFaults.execute(process, call, strike, pieceBytes);
    this.trace.addCall(process.pid, call, result);
    this.narrator?.called(process, call, target, result, site, harm, pieceBytes);
    this.listener.called(process, call, result);
    if (!harm) return result;
    if (harm.first) this.note(harm.first, process, call.name);
    for (const activity of this.open) activity.struck ||= !activity.finished && counts(activity, process);
    this.listener.harmed(process, harm.family);
    return result;
  }

  /** No error is injected while `observe` or `recover` runs. */
  private shieldOf(process: Process): Activity | undefined {
    return this.open.find((activity) => activity.shielded && !activity.finished && counts(activity, process));
  }

  private withFault(ticket: AimedTicket, process: Process, activity: Activity, fault: Fault): AimedTicket {
    if (fault.kind !== "pause" && ticket.strike) return ticket;
    if (fault.kind !== "pause" && fault.kind !== "powerLoss" && this.listener.saturated()) return ticket;
    activity.disarm(fault);
    if (fault.kind !== "pause") return { ...ticket, strike: { activity, fault } };
    this.note({ activity, fault }, process);
    return { ...ticket, pauseMs: fault.ms };
  }

  private strikeBetweenCalls(activity: Activity, moment: "return" | "end"): void {
    for (const fault of activity.armed) {
      if (fault.kind !== "kill" && fault.kind !== "powerLoss" && fault.kind !== "pause") continue;
      if ((moment === "return" && fault.at !== moment) || !activity.armed.includes(fault)) continue;
      const children =
        fault.kind === "kill" && fault.child ? this.machine.processes.filter(({ parent }) => parent) : [];
      const victim =
        (fault.kind === "kill" && children[((fault.child ?? 0) - 1) % children.length]) || activity.process;
      if (fault.kind !== "powerLoss" && !victim?.alive) continue;
      activity.disarm(fault);
      if (fault.kind !== "pause") this.crash({ activity, fault }, moment, victim, "", undefined);
      else if (victim) {
        this.note({ activity, fault: { ...fault, at: moment } }, victim);
        this.held?.(victim, undefined, { pauseMs: fault.ms }, undefined);
        victim.pause(fault.ms);
      }
    }
  }

  private crash(
    { activity, fault }: Strike,
    at: Moment,
    victim: Process | undefined,
    detail: string,
    site: string | undefined,
  ): void {
    if (fault.kind === "kill" && victim) {
      const children = this.machine.processes.filter(({ parent }) => parent);
      const how =
        typeof at === "object"
          ? fault.pages && { pages: fault.pages }
          : victim.parent && { child: children.indexOf(victim) + 1 };
      this.note({ activity, fault: { kind: "kill", at, ...how } }, victim);
      if (victim === activity.process) this.abandon(activity);
      this.narrator?.killed(victim, detail, site);
      victim.end({ cause: "kill" });
    } else if (fault.kind === "powerLoss") {
      const { choices, answers } = answeringCrash(fault);
      for (const other of this.open) other.armed = [];
      const told = this.narrator?.losingPower(victim, detail, site);
      this.machine.cutPower(choices);
      told?.();
      this.note({ activity, fault: { kind: "powerLoss", at, ...answers() } }, victim);
      this.listener.powerLoss();
    }
  }

  /** `call` is given where the fault may have lain in wait since the one that it was aimed at, as a full disk does. */
  private note({ activity, fault }: Strike, process: Process | undefined, call?: string): void {
    activity.noteFault(fault);
    const { at } = fault;
    if (typeof at === "string") this.count(familyOfFault(fault), `after ${activity.name}`);
    else this.count(familyOfFault(fault), call ?? at.syscall, this.source.placeOf(new Origin(process?.origin)));
    if (fault.kind === "pause") this.listener.paused(fault.ms);
    if (fault.kind === "pause" || fault.kind === "delay") this.listener.delayed(fault.ms);
  }

  private count(family: Family, call: string, place?: FaultSite["place"]): void {
    this.sites.push({ family, call, place, count: 1 });
    this.fired[family] = (this.fired[family] ?? 0) + 1;
    this.trace.addText(family);
  }
}
