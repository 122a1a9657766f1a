/** Takes notes for the story while a failing run is repeated. Stacks are costly, so no other run has a narrator. */
import path from "node:path";
import type { Disk } from "../machine/disk";
import { captureStack } from "../machine/hooks";
import type { Ticket } from "../machine/hooks";
import type { Ending, Process } from "../machine/process";
import { describeThrown, showError } from "../oracle/show";
import { Errno, isFileCall } from "../types/syscall";
import type { Syscall, SyscallResult } from "../types/syscall";
import type { DiskEntry, Heading, StoredEntry, Story, StoryLine } from "../types/story";
import { DATA_DIR, HOME_DIR } from "../types/world";
import type { Effect } from "./call-faults";
import { changesWorld } from "./call-record";
import { CallSites } from "./call-sites";
import { showDuration } from "./duration";
import { Hints } from "./hints";
import { lossesBetween } from "./losses";
import type { Source } from "./source";

/** Past this many calls in one step, as in an endless loop, only faults are noted. */
const MAX_CALLS_NOTED = 2000;
const MAX_OUTPUT_CHARACTERS = 4000;
const MAX_OUTPUT_LINES = 8;
const SEND_PREVIEW_BYTES = 72;
const FILE_PREVIEW_BYTES = 240;
const MAX_LOSSES_TOLD = 20;

export class Narrator {
  private readonly lines: StoryLine[] = [];
  private readonly lanes = new Map<Process, number>();
  private readonly children = new Map<number, string>();
  private output = "";
  private callsNoted = 0;
  private readonly sites = new CallSites();
  private readonly hints: Hints;
  /** The process of each heading, by its position. */
  private readonly actors = new Map<number, Process>();
  /** The call that is being made, and where its line belongs: before those of a child that it starts. */
  private next: { call: Syscall; position: number } | undefined;
  private diskAtStep: StoredEntry[] = [];
  /** The disk on either side of the latest crash or damage. */
  private crash: { before: StoredEntry[]; after: StoredEntry[] } | undefined;

  constructor(
    private readonly source: Source,
    private readonly disk: Disk,
    private readonly processes: number,
  ) {
    this.hints = new Hints((file) => this.shorten(file), this.paths());
  }

  /** The disk after the last crash or damage, or else as it is. */
  get image(): StoredEntry[] {
    return this.crash?.after ?? this.disk.image();
  }

  /** The number of lines so far. */
  get length(): number {
    return this.lines.length;
  }

  /** Drops the later lines. Their steps must have ended. */
  forgetSince(length: number): void {
    this.lines.length = length;
  }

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
    this.diskAtStep = this.disk.image();
    if (process) this.actors.set(this.lines.length, process);
    return this.lines.push({ kind: "heading", process: this.laneOf(process), number, title, status: "in flight" }) - 1;
  }

  ended(position: number, status: string): void {
    const heading = this.lines[position] as Heading;
    heading.status = status;
    this.lines.push({ kind: "ended", process: heading.process, heading: position });
    const actor = this.actors.get(position);
    if (actor) this.hints.stepEnded(actor.pid, status.startsWith("returned"));
  }

  remark(process: Process | undefined, text: string): void {
    this.lines.push({ kind: "remark", process: this.laneOf(process), text });
  }

  acked(process: Process, count: number): void {
    this.remark(process, `ack ${count}`);
    this.hints.stepEnded(process.pid, true);
  }

  /** The call is about to be made, or to be the last of its process. Gives what it acts on. */
  approaching(process: Process, call: Syscall): string {
    this.next = { call, position: this.lines.length };
    return this.targetOf(process, call);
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
    const place = this.sites.choose(this.source.placesIn(site));
    const at = place ? ` at ${path.relative(".", place.file)}:${place.line}` : "";
    if (isFileCall(call)) this.hints.called({ pid: process.pid, at }, process.files.cwd, call, result);
    if (harm) this.mark("fault", process, harm.label, `${call.name} ${target}: ${harm.detail ?? outcome}`, site);
    else if (pieceBytes)
      this.mark("switch", process, "SPLIT", `${call.name} ${target}: in pieces of ${pieceBytes} B`, site);
    else if (++this.callsNoted <= MAX_CALLS_NOTED) {
      const line = { process: this.laneOf(process), name: call.name, target, result: outcome, place };
      const position = call.name === "spawn" ? this.next?.position : undefined;
      this.lines.splice(position ?? this.lines.length, 0, { kind: "call", ...line });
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
    if (detail && this.next) this.hints.cutOff(process.pid, this.next.call);
    this.mark("fault", process, "KILLED", detail, site);
    this.crash = { before: this.diskAtStep, after: this.disk.image() };
  }

  /** Call what it returns once the power is off. */
  losingPower(process: Process | undefined, detail: string, site: string | undefined): () => void {
    if (process && detail && this.next) this.hints.cutOff(process.pid, this.next.call);
    this.mark("fault", process, "POWER LOST", detail, site);
    const before = this.disk.image();
    return () => {
      this.crash = { before, after: this.disk.image() };
      const losses = lossesBetween(before, this.crash.after);
      this.hints.powerLost(losses, this.paths());
      for (const { path: file, text } of losses.slice(0, MAX_LOSSES_TOLD))
        this.remark(process, `${this.shorten(file)} ${text}`);
      if (losses.length > MAX_LOSSES_TOLD) this.remark(process, `and ${losses.length - MAX_LOSSES_TOLD} more`);
    };
  }

  /** Call what it returns once a file has been damaged. */
  damaging(): (file: string, detail: string) => void {
    const before = this.disk.image();
    return (file, detail) => {
      this.mark("fault", undefined, "DAMAGED", `${this.shorten(file)}: ${detail}`, undefined);
      this.crash = { before, after: this.disk.image() };
    };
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
      disk: this.list(this.image),
      diskBefore: this.crash && this.list(this.crash.before),
      hints: this.hints.found,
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
    const place = this.sites.choose(this.source.placesIn(site));
    this.lines.push({ kind, process: this.laneOf(process), label, detail: detail.trim(), place });
  }

  private laneOf(process: Process | undefined): number | undefined {
    return process && this.lanes.get(process);
  }

  private targetOf(process: Process, call: Syscall): string {
    if (call.name === "kill") return `${call.pid} ${call.signal}`;
    if (call.name === "spawn")
      return [...call.execArgv, ...call.argv.slice(1)].map((word) => this.shorten(word)).join(" ");
    if (call.name === "send") return firstLineOf(call.data);
    if ("channel" in call) return process.channels.get(call.channel)?.isSocket ? "a socket" : "";
    if ("address" in call)
      return "path" in call.address ? this.shorten(call.address.path) : `port ${call.address.port}`;
    if ("fd" in call) return this.shorten(process.files.pathOf(call.fd) ?? `descriptor ${call.fd}`);
    const second = "to" in call ? call.to : "target" in call ? call.target : undefined;
    return this.shorten(call.path) + (second === undefined ? "" : ` -> ${this.shorten(second)}`);
  }

  private paths(): string[] {
    return this.disk.list().map((entry) => entry.path);
  }

  private list(image: readonly StoredEntry[]): DiskEntry[] {
    return image.map(({ path: file, type, bytes }) => ({
      path: this.shorten(file),
      type,
      size: bytes.length,
      ...(type === "file" && { preview: bytes.toString("utf8", 0, FILE_PREVIEW_BYTES) }),
    }));
  }

  private shorten(file: string): string {
    const base = [DATA_DIR, this.source.root, HOME_DIR].find(
      (folder) => file === folder || file.startsWith(`${folder}/`),
    );
    if (base === undefined) return file;
    const relative = path.posix.relative(base, file) || ".";
    return base === DATA_DIR ? relative : `${base === HOME_DIR ? "~" : "."}/${relative}`;
  }
}

function describeResult(call: Syscall, result: SyscallResult): string {
  if (result instanceof Errno) return result.code;
  if (call.name === "write")
    return result === call.data.length ? `${call.data.length} B` : `${String(result)} of ${call.data.length} B`;
  if (result instanceof Uint8Array) return `${result.length} B`;
  return call.name === "open" && changesWorld(call) ? "to write" : "";
}

function firstLineOf(data: Uint8Array): string {
  const text = Buffer.from(data.subarray(0, SEND_PREVIEW_BYTES)).toString();
  const [line = ""] = text.split(/\r?\n/, 1);
  return line === text && data.length > SEND_PREVIEW_BYTES ? `${line}...` : line;
}
