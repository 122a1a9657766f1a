/** Takes notes for the story while a failing run is repeated. Stacks are costly, so no other run has a narrator. */
import path from "node:path";
import type { Disk } from "../machine/disk";
import { captureStack } from "../machine/hooks";
import type { Ticket } from "../machine/hooks";
import type { Ending, Process } from "../machine/process";
import { describeThrown, showError } from "../oracle/show";
import { Errno } from "../types/syscall";
import type { Syscall, SyscallResult } from "../types/syscall";
import type { DiskEntry, Heading, Story, StoryLine } from "../types/story";
import { DATA_DIR } from "../types/world";
import type { Effect } from "./call-faults";
import { changesWorld } from "./call-record";
import { showDuration } from "./duration";
import type { Source } from "./source";

/** Past this many calls in one step, as in an endless loop, only faults are noted. */
const MAX_CALLS_NOTED = 2000;
const MAX_OUTPUT_CHARACTERS = 4000;
const MAX_OUTPUT_LINES = 8;
const PREVIEW_BYTES = 28;
const MAX_FILES_COMPARED = 500;

export class Narrator {
  private readonly lines: StoryLine[] = [];
  private readonly lanes = new Map<Process, number>();
  private readonly children = new Map<number, string>();
  private output = "";
  private callsNoted = 0;
  private diskAtStep: DiskEntry[] = [];
  private diskBeforeFault: DiskEntry[] | undefined;
  private diskAfterFault: DiskEntry[] | undefined;

  constructor(
    private readonly source: Source,
    private readonly disk: Disk,
    private readonly processes: number,
  ) {}

  readonly locate = (): string | undefined => {
    if (this.callsNoted > MAX_CALLS_NOTED) return undefined;
    const stack = captureStack();
    return this.source.placesIn(stack).length > 0 ? stack : undefined;
  };

  readonly printed = (_process: Process, text: string): void => {
    this.output = (this.output + text).slice(-MAX_OUTPUT_CHARACTERS);
  };

  readonly held = (process: Process, call: Syscall | undefined, ticket: Ticket, site: string | undefined): void => {
    const what = call ? `${call.name} ${this.targetOf(process, call)}` : "";
    const before = call ? `before ${what}` : "";
    if (ticket.pauseMs !== undefined)
      this.mark("fault", process, "PAUSED", `${showDuration(ticket.pauseMs)} ${before}`, site);
    else if (ticket.switchAway) this.mark("switch", process, "SWITCH", before, site);
    else if (ticket.delayEffect) this.mark("switch", process, "DELAYED", what, site);
    else if (ticket.delayResult) this.mark("switch", process, "DELAYED", `the result of ${what}`, site);
    else this.remark(process, "its time slice ends");
  };

  started(process: Process, index: number): void {
    this.lanes.set(process, index);
  }

  /** Gives the line's position, for `ended`. */
  began(process: Process | undefined, title: string, number?: number): number {
    this.callsNoted = 0;
    this.diskAtStep = this.files();
    return this.lines.push({ kind: "heading", process: this.laneOf(process), number, title, status: "in flight" }) - 1;
  }

  ended(position: number, status: string): void {
    const heading = this.lines[position] as Heading;
    heading.status = status;
    this.lines.push({ kind: "ended", process: heading.process, heading: position });
  }

  remark(process: Process | undefined, text: string): void {
    this.lines.push({ kind: "remark", process: this.laneOf(process), text });
  }

  targetOf(process: Process, call: Syscall): string {
    if (call.name === "kill") return `${call.pid} ${call.signal}`;
    if (call.name === "spawn")
      return [...call.execArgv, ...call.argv.slice(1)].map((word) => this.shorten(word)).join(" ");
    if (call.name === "send")
      return JSON.stringify(Buffer.from(call.data.subarray(0, PREVIEW_BYTES)).toString().split(/\r?\n/, 1)[0]);
    if ("channel" in call) return "";
    if ("address" in call)
      return "path" in call.address ? this.shorten(call.address.path) : `port ${call.address.port}`;
    if ("fd" in call) return this.shorten(process.files.pathOf(call.fd) ?? `descriptor ${call.fd}`);
    const second = "to" in call ? call.to : "target" in call ? call.target : undefined;
    return this.shorten(call.path) + (second === undefined ? "" : ` -> ${this.shorten(second)}`);
  }

  called(
    process: Process,
    call: Syscall,
    target: string,
    result: SyscallResult,
    site: string | undefined,
    harm: Effect["harm"],
    pieceBytes: number | undefined,
  ): void {
    const outcome = describeResult(call, result);
    if (harm) this.mark("fault", process, harm.label, `${call.name} ${target}: ${harm.detail ?? outcome}`, site);
    else if (pieceBytes)
      this.mark("switch", process, "SPLIT", `${call.name} ${target}: in pieces of ${pieceBytes} B`, site);
    else if (++this.callsNoted <= MAX_CALLS_NOTED) {
      const [place] = this.source.placesIn(site);
      this.lines.push({ kind: "call", process: this.laneOf(process), name: call.name, target, result: outcome, place });
    } else if (this.callsNoted === MAX_CALLS_NOTED + 1) this.remark(process, "and so on");
  }

  /** A program that is started again gets the lane that it had. */
  childStarted(child: Process): void {
    const name = path.basename(child.argv[1] ?? "node");
    const taken = child.machine.processes.map((process) => this.lanes.get(process));
    const old = [...this.children].find(([lane, known]) => known === name && !taken.includes(lane));
    const lane = old?.[0] ?? this.processes + this.children.size;
    this.children.set(lane, name);
    this.lanes.set(child, lane);
    this.remark(child, `starts as pid ${child.pid}`);
  }

  childEnded(child: Process, ending: Ending): void {
    if (ending.cause === "crash") this.remark(child, `dies of ${showError(describeThrown(ending.error))}`);
    else if ("status" in ending) this.remark(child, `ends with ${ending.status}`);
  }

  killed(process: Process, detail: string, site: string | undefined): void {
    this.mark("fault", process, "KILLED", detail, site);
    this.diskBeforeFault = this.diskAtStep;
    this.diskAfterFault = this.files();
  }

  /** Call what it returns once the power is off. */
  losingPower(process: Process | undefined, detail: string, site: string | undefined): () => void {
    this.mark("fault", process, "POWER LOST", detail, site);
    const before = this.contents();
    this.diskBeforeFault = this.files();
    return () => {
      const after = this.contents();
      for (const file of new Set([...before.keys(), ...after.keys()])) {
        const change = describeChange(before.get(file), after.get(file));
        if (change) this.remark(process, `${this.shorten(file)} ${change}`);
      }
      this.diskAfterFault = this.files();
    };
  }

  damaged(file: string, detail: string): void {
    this.mark("fault", undefined, "DAMAGED", `${this.shorten(file)}: ${detail}`, undefined);
    this.diskAfterFault = this.files();
  }

  jumped(ms: number): void {
    this.mark(
      "fault",
      undefined,
      "CLOCK",
      `jumps ${ms < 0 ? "back" : "ahead"} by ${showDuration(Math.abs(ms))}`,
      undefined,
    );
  }

  story(stack: string | undefined): Story {
    return {
      processes: this.processes + this.children.size,
      children: Object.fromEntries(this.children),
      lines: this.lines,
      disk: this.diskAfterFault ?? this.files(),
      diskBefore: this.diskBeforeFault,
      hints: [],
      output: this.output.split("\n").filter(Boolean).slice(-MAX_OUTPUT_LINES),
      thrownAt: this.source.placesIn(stack),
    };
  }

  private mark(
    kind: "fault" | "switch",
    process: Process | undefined,
    label: string,
    detail: string,
    site?: string,
  ): void {
    const [place] = this.source.placesIn(site);
    this.lines.push({ kind, process: this.laneOf(process), label, detail: detail.trim(), place });
  }

  private laneOf(process: Process | undefined): number | undefined {
    return process && this.lanes.get(process);
  }

  private files(): Story["disk"] {
    return this.disk.list().map((file) => ({ ...file, path: this.shorten(file.path) }));
  }

  private contents(): Map<string, Buffer> {
    const files = this.disk.list().slice(0, MAX_FILES_COMPARED);
    return new Map(files.map((file) => [file.path, Buffer.from(this.disk.contents(file.path) ?? [])]));
  }

  private shorten(file: string): string {
    const base = [DATA_DIR, this.source.root].find((folder) => file === folder || file.startsWith(`${folder}/`));
    if (base === undefined) return file;
    const relative = path.posix.relative(base, file) || ".";
    return base === DATA_DIR ? relative : `./${relative}`;
  }
}

function describeResult(call: Syscall, result: SyscallResult): string {
  if (result instanceof Errno) return result.code;
  if (call.name === "write")
    return result === call.data.length ? `${call.data.length} B` : `${String(result)} of ${call.data.length} B`;
  if (result instanceof Uint8Array) return `${result.length} B`;
  return call.name === "open" && changesWorld(call) ? "to write" : "";
}

function describeChange(before: Buffer | undefined, after: Buffer | undefined): string | undefined {
  if (!after) return "is gone";
  if (!before) return "is back";
  if (before.equals(after)) return undefined;
  if (after.length === 0) return `is empty, and had ${before.length} B`;
  if (after.equals(before.subarray(0, after.length))) return `is cut to ${after.length} of its ${before.length} B`;
  const zeroed = after.some((byte, index) => byte === 0 && before[index] !== 0);
  return zeroed ? "has zeros in place of data" : "has older data";
}
