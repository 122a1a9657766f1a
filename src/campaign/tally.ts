/** Counters over runs. They add up in any order, so neither blocks nor workers change the sum. */
import type { Doubt, RunOutcome, TraceHash } from "../types/outcome";
import { FAMILIES, isCommand } from "../types/plan";
import type { Family } from "../types/plan";

export interface Tally {
  runs: number;
  commands: number;
  calls: number;
  compared: number;
  fired: Partial<Record<Family, number>>;
  hash: TraceHash;
  /** How often each command of a model ended in each way, by "status name". */
  endings: Map<string, number>;
  viewsDiffer: boolean;
  /** Runs that could not be judged, and why the first of them could not. */
  doubtful: number;
  doubt: Doubt | undefined;
}

export const emptyTally = (): Tally => ({
  runs: 0,
  commands: 0,
  calls: 0,
  compared: 0,
  fired: {},
  hash: [0, 0],
  endings: new Map(),
  viewsDiffer: false,
  doubtful: 0,
  doubt: undefined,
});

export const endingsOf = (tally: Tally, command: string, status: string): number =>
  tally.endings.get(`${status} ${command}`) ?? 0;

function addShared(
  tally: Tally,
  more: Pick<RunOutcome, "calls" | "compared" | "fired" | "hash" | "viewsDiffer" | "doubt">,
): void {
  tally.calls += more.calls;
  tally.compared += more.compared;
  tally.viewsDiffer ||= more.viewsDiffer ?? false;
  tally.doubt ??= more.doubt;
  for (const family of FAMILIES) {
    const count = more.fired[family];
    if (count) tally.fired[family] = (tally.fired[family] ?? 0) + count;
  }
  const low = tally.hash[1] + more.hash[1];
  tally.hash = [(tally.hash[0] + more.hash[0] + Math.floor(low / 2 ** 32)) >>> 0, low >>> 0];
}

export function addRun(tally: Tally, outcome: RunOutcome): void {
  addShared(tally, outcome);
  tally.runs += 1;
  if (outcome.doubt) tally.doubtful += 1;
  for (const { step, status } of outcome.steps) {
    if (isCommand(step) && status !== "unreached" && status !== "skipped") tally.commands += 1;
    if (step.op === "command") tally.endings.set(`${status} ${step.name}`, endingsOf(tally, step.name, status) + 1);
  }
}

export function addTally(tally: Tally, more: Tally): void {
  addShared(tally, more);
  tally.runs += more.runs;
  tally.commands += more.commands;
  tally.doubtful += more.doubtful;
  for (const [key, count] of more.endings) tally.endings.set(key, (tally.endings.get(key) ?? 0) + count);
}

export const showHash = (hash: TraceHash): string => hash.map((half) => half.toString(16).padStart(8, "0")).join("");
