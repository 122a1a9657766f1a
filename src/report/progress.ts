/** A campaign's progress: one line that rewrites itself on a terminal, or a plain line now and then in a log. */
import type { Progress } from "../types/result";
import { counted, fit, printable, showDuration, showNumber } from "./text";

const REDRAW_EVERY_MS = 200;
const PLAIN_LINE_EVERY_MS = 30_000;
/** When the counts have stood still for this long, as they do during a slow run, the line counts the seconds. */
const MAX_STILL_MS = 1000;
const DEFAULT_COLUMNS = 80;
const MAX_NAME_COLUMNS = 24;
const ERASE_LINE = "\r\u001b[2K";
/** With wrapping off, a line of wide characters still takes one row, and so can be erased. */
const [WRAP_OFF, WRAP_ON] = ["\u001b[?7l", "\u001b[?7h"];

export interface Screen {
  write(text: string): unknown;
  isTTY?: boolean;
  columns?: number;
}

export const isLive = (screen: Screen, env: NodeJS.ProcessEnv): boolean =>
  screen.isTTY === true && env.TERM !== "dumb" && (!env.CI || env.CI === "false");

function tellCounts(progress: Progress, elapsedMs: number, sinceMs: number): string {
  const { name, spec, specs, stage, runs, plannedRuns, faults, failures, deadline } = progress;
  const title = `[${spec}/${specs}] ${fit(printable(name), MAX_NAME_COLUMNS)}`;
  if (stage === "loading") return "loading specs";
  if (stage === "replaying") return `${title}: replaying saved counterexamples`;
  if (stage === "shrinking") return `${title}: shrinking a failure, after ${counted(runs, "run")}`;
  const perMs = runs / Math.max(1, elapsedMs);
  const leftMs = Math.min(deadline - Date.now(), runs > 0 ? (plannedRuns - runs) / perMs - sinceMs : Infinity);
  const parts = [
    plannedRuns === Infinity ? counted(runs, "run") : `${showNumber(runs)}/${counted(plannedRuns, "run")}`,
    ...(runs > 0 ? [`${showNumber(perMs * 1000)}/s`, counted(faults, "fault")] : []),
    ...(failures > 0 ? [counted(failures, "failure")] : []),
    ...(leftMs < Infinity ? [`${showDuration(Math.max(1, Math.ceil(leftMs / 1000)) * 1000)} left`] : []),
  ];
  return `${title}: ${parts.join(", ")}`;
}

/** `elapsedMs` is how long the runs that are counted took, and `sinceMs` how long ago that was. */
export function tellProgress(progress: Progress, elapsedMs: number, sinceMs: number): string {
  const busy = sinceMs >= MAX_STILL_MS ? `, busy for ${showDuration(Math.floor(sinceMs / 1000) * 1000)}` : "";
  return `${tellCounts(progress, elapsedMs, sinceMs)}${busy}`;
}

export class ProgressDisplay {
  private latest: { progress: Progress; at: number } | undefined;
  private drawn = false;
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly screen: Screen,
    private readonly live: boolean,
  ) {
    this.timer = setInterval(() => this.draw(), live ? REDRAW_EVERY_MS : PLAIN_LINE_EVERY_MS).unref();
  }

  update(progress: Progress): void {
    this.latest = { progress, at: Date.now() };
  }

  /** Makes room for other output. */
  clear(): void {
    if (this.drawn) this.screen.write(ERASE_LINE);
    this.drawn = false;
  }

  stop(): void {
    clearInterval(this.timer);
    this.clear();
  }

  private draw(): void {
    if (!this.latest) return;
    const { progress, at } = this.latest;
    const line = tellProgress(progress, at - progress.beganAt, Date.now() - at);
    const width = (this.screen.columns || DEFAULT_COLUMNS) - 1;
    this.screen.write(this.live ? `${ERASE_LINE}${WRAP_OFF}${fit(line, width)}${WRAP_ON}` : `${line}\n`);
    this.drawn = this.live;
  }
}
