/**
 * Carries out a plan's faults and preemptions at the calls that they are aimed at. It counts each activity's calls to find
 * those, leaves the fault itself to its family, and tells the simulation's listeners what struck. It judges nothing.
 */
import { kindOf, stepKindOf } from "../faults";
import type { AlteredCall, AppliedStep, PendingCall } from "../faults/family";
import { hostNamed } from "../faults/victims";
import type { FaultEvent } from "../sim/events";
import { NO_DIRECTIVE } from "../sim/hooks";
import type { CallDirective, Hooks } from "../sim/hooks";
import type { Host } from "../sim/host";
import { CallStack } from "../sim/call-stack";
import type { Process } from "../sim/process";
import { isAbout, showDuration } from "../types/duration";
import { ensure } from "../types/errors";
import { minus, plus } from "../types/lists";
import type { Fault, FaultStep, CrashPoint, Preemption } from "../types/plan";
import type { Place } from "../types/story";
import { isFileCall } from "../types/syscall";
import type { Syscall, SyscallResult } from "../types/syscall";
import { hits } from "./activity";
import type { Activity } from "./activity";
import { describeCall } from "./call-record";

interface Strike {
  activity: Activity;
  fault: Fault;
}

/** `quiet`: it only reads the project's own files, or is a file call of a spared host, and so is neither counted nor struck. */
type Directive = CallDirective & { strike?: Strike; quiet?: boolean; pieceBytes?: number };

/** A fault that goes on altering calls. `counted` once it has changed one. */
interface Lasting extends Strike {
  alter: (call: PendingCall) => AlteredCall | undefined;
  counted: boolean;
}

export interface InjectorOptions {
  /** The innermost line of loaded code behind a call. */
  placeOf(callStack: CallStack): Place | undefined;
  /** Whether so many results are indeterminate that only a power loss, which settles it, may still strike inside a step. */
  saturated(): boolean;
}

const QUIET: Directive = Object.freeze({ quiet: true });

/** A child process or another host serves whoever calls it, so its calls count for every step that is under way. A thread's are its process's. */
const counts = (activity: Activity, process: Process): boolean =>
  activity.process === process.main || process.parent !== undefined || process.host.index > 0;

function withPreemption(directive: Directive, made: Preemption): Directive {
  if (made.hold === "process") return { ...directive, preempt: true };
  if (made.hold === "chunks") return { ...directive, pieceBytes: made.bytes };
  return { ...directive, [made.hold === "call" ? "delayEffect" : "delayResult"]: made.tasks };
}

export class Injector implements Hooks {
  /** System calls so far, apart from quiet ones. */
  calls = 0;
  /** The delays of the timers that were set, to which later plans fit their waits. */
  readonly delaysMs: number[] = [];
  locate?: Hooks["locate"];
  sensed?: Hooks["sensed"];
  /** Activities whose calls are being counted. */
  private open: readonly Activity[] = [];
  private lasting: Lasting | undefined;

  constructor(
    private readonly host: Host,
    private readonly options: InjectorOptions,
  ) {}

  /** No fault is left that could still strike. */
  get spent(): boolean {
    return this.lasting === undefined && this.open.length === 0;
  }

  get expectsFault(): boolean {
    return this.lasting !== undefined || this.open.some(({ armed }) => armed.some(({ at }) => typeof at === "object"));
  }

  timerSet(delayUs: number): void {
    const { delaysMs } = this;
    const ms = Math.round(delayUs / 1000);
    if (ms > 1 && !delaysMs.some((known) => isAbout(known, ms))) delaysMs.push(ms);
  }

  begin(activity: Activity): void {
    this.open = plus(this.open, activity);
    if (this.lasting && this.options.saturated()) this.endLastingFault();
  }

  /** Fires what is aimed at the moment at which the activity returns. */
  returned(activity: Activity): void {
    activity.finished = true;
    this.strikeBetweenCalls(activity, "return");
  }

  /** The activity was cut short. It takes its remaining faults with it, but for a power loss at its end. */
  abandon(activity: Activity): void {
    activity.finished = true;
    activity.armed = activity.armed.filter((fault) => kindOf(fault).effect === "powerLoss" && fault.at === "end");
  }

  /**
   * Stops counting for the finished activities of a process, or of all that have nothing under way. A crash whose call
   * never came strikes now. True if there were any.
   */
  closeFinished(process?: Process): boolean {
    if (this.open.length === 0) return false;
    const busy = (activity: Activity): boolean => this.open.some((o) => o.process === activity.process && !o.finished);
    const closing = this.open.filter((one) => one.finished && (process ? one.process === process : !busy(one)));
    for (const activity of closing) this.open = minus(this.open, activity);
    for (const activity of closing) this.strikeBetweenCalls(activity, "end");
    return closing.length > 0;
  }

  /** Ends a fault that lasts, such as a full disk. */
  endLastingFault(): void {
    this.lasting = undefined;
  }

  applyStep(step: FaultStep): AppliedStep<FaultStep> | undefined {
    const { family, effect, apply } = stepKindOf(step);
    const { events } = this.host.sim;
    const host = hostNamed(this.host, step.host);
    events.emit("beforeFault", effect);
    const applied = host && apply(step, host);
    if (!applied) return undefined;
    const { site: call, delayMs, label, detail, path } = applied;
    events.emit("fault", {
      family,
      effect,
      process: undefined,
      hosts: [host],
      site: { call },
      delayMs,
      story: { label, detail, path },
    });
    return applied;
  }

  direct(process: Process, call: Syscall): CallDirective {
    if (isFileCall(call) && (process.host.spared || process.files.touchesNoStoredFile(call))) return QUIET;
    this.calls += 1;
    const shield = this.shieldOf(process);
    let directive: Directive = NO_DIRECTIVE;
    for (const activity of shield ? [shield] : this.open) {
      if (!counts(activity, process)) continue;
      const point = activity.count(call.name);
      activity.record?.calls.push(describeCall(process, call, point));
      for (const fault of activity.armed) {
        if (hits(fault.at, point)) directive = this.withFault(directive, process, { activity, fault });
      }
      for (const made of activity.switches) {
        if (!hits(made.at, point)) continue;
        activity.notePreemption(made);
        directive = withPreemption(directive, made);
      }
    }
    return directive;
  }

  perform(process: Process, call: Syscall, directive: Directive, stack: string | undefined): SyscallResult {
    if (directive.quiet && call.name === "open") this.host.sim.events.emit("readQuietly", call.path, process);
    if (directive.quiet) return process.execute(call);
    const { strike, pieceBytes } = directive;
    const { events } = this.host.sim;
    events.emit("calling", process, call);
    if (strike && this.interrupt(strike, strike.fault.at, process, call, stack)) return undefined;
    const faulty = (strike ?? this.lasting) && !this.shieldOf(process);
    const [outcome, by] = (faulty && this.alter(process, call, directive)) || [];
    const result = outcome ? outcome.result : process.execute(call, { pieceBytes });
    const altered = outcome?.label === undefined ? undefined : { label: outcome.label, detail: outcome.detail };
    events.emit("called", { process, call, result, stack, altered, pieceBytes });
    if (!altered || !by) return result;
    for (const activity of this.open) activity.struck ||= !activity.finished && counts(activity, process);
    const { lasting } = this;
    if (by === lasting && lasting.counted)
      events.emit("fault", { family: kindOf(by.fault).family, effect: "error", process, hosts: [process.host] });
    else this.report(by, process, undefined, call.name);
    if (by === lasting) this.lasting = outcome?.over ? undefined : { ...lasting, counted: true };
    return result;
  }

  /** No error is injected while `observe` or `recover` runs. */
  private shieldOf(process: Process): Activity | undefined {
    return this.open.find((activity) => activity.shielded && !activity.finished && counts(activity, process));
  }

  private withFault(directive: Directive, process: Process, strike: Strike): Directive {
    const { activity, fault } = strike;
    const kind = kindOf(fault);
    if (kind.effect === "cut") return (this.cut(strike, fault.at, process), directive);
    if (kind.effect === "pause" && process.host.spared) return directive;
    if (kind.effect !== "pause" && (directive.strike || (kind.effect !== "powerLoss" && this.options.saturated())))
      return directive;
    activity.disarm(fault);
    if (kind.effect !== "pause") return { ...directive, strike };
    this.report(strike, process);
    return { ...directive, pauseMs: kind.delayMs(fault) };
  }

  /** Offers the call to its own fault, and then to the one that lasts. Nothing, if neither has made it. */
  private alter(process: Process, call: Syscall, { strike, pieceBytes }: Directive): [AlteredCall, Strike] | undefined {
    const pending: PendingCall = {
      process,
      call,
      execute: (delivery) => process.execute(call, { pieceBytes, ...delivery }),
      persist: (alter) => {
        ensure(strike, "only a fault that has just struck begins to last");
        this.lasting = { ...strike, alter, counted: false };
      },
    };
    const kind = strike && kindOf(strike.fault);
    const own = strike && kind?.effect === "error" ? kind.alter(strike.fault, pending) : undefined;
    if (own) return [own, strike as Strike];
    const outcome = this.lasting?.alter(pending);
    return outcome && [outcome, this.lasting as Lasting];
  }

  private strikeBetweenCalls(activity: Activity, moment: "return" | "end"): void {
    const { process } = activity;
    for (const fault of activity.armed) {
      if ((moment === "return" && fault.at !== moment) || !activity.armed.includes(fault)) continue;
      const kind = kindOf(fault);
      if (kind.effect === "cut") this.cut({ activity, fault }, moment, process);
      else if (kind.effect !== "pause") this.interrupt({ activity, fault }, moment, process);
      else if (process?.alive) {
        activity.disarm(fault);
        this.report({ activity, fault: { ...fault, at: moment } as Fault }, process);
        this.host.sim.events.emit("held", process, undefined, { pauseMs: kind.delayMs(fault) }, undefined);
        process.pause(kind.delayMs(fault));
      }
    }
  }

  private cut({ activity, fault }: Strike, at: CrashPoint, process: Process | undefined): void {
    const [kind, { network }] = [kindOf(fault), this.host.sim];
    activity.disarm(fault);
    if (kind.effect !== "cut" || !network || this.options.saturated()) return;
    const { links, struck } = kind.cut(fault, network);
    const detail = `for ${showDuration(kind.delayMs(fault))}; ${kind.describe(fault)}`;
    if (links.length > 0)
      this.report({ activity, fault: { ...struck, at } as Fault }, process, { label: "PARTITION", detail, links });
  }

  /** False if it is no crash, found nobody to strike, or has left the caller alive for now. */
  private interrupt(
    { activity, fault }: Strike,
    at: CrashPoint,
    process: Process | undefined,
    call?: Syscall,
    stack?: string,
  ): boolean {
    const kind = kindOf(fault);
    if (!("interrupt" in kind)) return false;
    const target = process?.host.spared ? { process: activity.process, call: undefined } : { process, call };
    this.host.sim.events.emit("beforeFault", kind.effect);
    const done = kind.interrupt(fault, { host: target.process?.host ?? this.host, at, ...target });
    if (!done) return false;
    const { victim, struck, label, when = "before" } = done;
    const cutsCall = call !== undefined && !process?.alive;
    if (activity.record && done.questions) activity.record.questions = done.questions;
    activity.disarm(fault);
    if (kind.effect === "powerLoss")
      for (const other of this.open) other.armed = done.hosts?.includes(this.host) ? [] : other.armed;
    else if (victim?.main === activity.process && !victim?.alive) this.abandon(activity);
    this.report(
      { activity, fault: struck },
      victim,
      {
        label,
        detail: cutsCall ? when : "",
        atCall: cutsCall,
        stack: victim === process ? stack : undefined,
      },
      undefined,
      done.hosts,
    );
    return cutsCall;
  }

  /** `call` is given where the fault may have lain in wait since the one that it was aimed at, as a full disk does. */
  private report(
    { activity, fault }: Strike,
    process: Process | undefined,
    story?: FaultEvent["story"],
    call?: string,
    hosts: readonly Host[] = [process?.host ?? this.host],
  ): void {
    activity.noteFault(fault);
    const { family, effect, delayMs } = kindOf(fault);
    const site =
      typeof fault.at === "string"
        ? { call: `after ${activity.name}` }
        : { call: call ?? fault.at.syscall, place: this.options.placeOf(new CallStack(process?.callStack)) };
    this.host.sim.events.emit("fault", { family, effect, process, hosts, site, delayMs: delayMs?.(fault), story });
  }
}
