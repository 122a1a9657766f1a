/**
 * The part of `ioError` that only Windows has: a virus scanner or an indexer opens a file, which makes some calls fail, and
 * then lets go. It never changes the file, and never stops a read.
 */
import { conflict } from "../sim/os/windows/sharing";
import type { CallRecord } from "../types/outcome";
import type { InjectionPoint } from "../types/plan";
import type { RandomSource } from "../types/random";
import { Errno } from "../types/syscall";
import type { AlteredCall, FaultKind, PendingCall } from "./family";
import { atCall, flag, ms } from "./fields";
import { pointAt } from "./points";

/** A scanner holds the file that the call names. With `target`, an indexer holds the one that a rename replaces, if there is one. */
export interface FileHeld {
  kind: "fileHeld";
  at: InjectionPoint;
  ms: number;
  target?: boolean | undefined;
}

declare module "../types/plan" {
  interface FaultKinds {
    fileHeld: FileHeld;
  }
}

const HOLDS_MS = [1, 5, 20, 50, 200, 1000];
const SWEPT_HOLD_MS = 20;
/** Code that tries again without sleeping would run into `limits.calls` before the time is up. */
const MAX_REFUSED_CALLS = 50;

const heldAt = (call: CallRecord, ms: number, target: boolean): FileHeld => ({
  kind: "fileHeld",
  at: pointAt(call),
  ms,
  ...(target && { target }),
});

export const drawHold = (random: RandomSource, call: CallRecord): FileHeld =>
  heldAt(call, random.pick(HOLDS_MS), call.syscall === "rename" && random.chance(0.6));

export function holdsAt(call: CallRecord, ms = SWEPT_HOLD_MS): FileHeld[] {
  if (!call.holdable) return [];
  return (call.syscall === "rename" ? [true, false] : [false]).map((target) => heldAt(call, ms, target));
}

function hold({ ms, target }: FileHeld, { process: { host, sim, files }, call, persist }: PendingCall): undefined {
  if (!host.os.hasScanners || !("path" in call) || call.spared) return;
  const named = files.placeOf(call.path, call.name === "open");
  const replaced = target && "to" in call ? files.placeOf(call.to) : undefined;
  const shares = replaced?.inode !== undefined && replaced.inode !== named?.inode;
  const { inode, folder } = (shares ? replaced : named) ?? {};
  if (!inode || !folder) return;
  const [untilMs, holder] = [sim.clock.monotonicMs + ms, shares ? "an indexer" : "a virus scanner"];
  const { boots } = host;
  let refused = 0;
  persist(({ process, call: later }): AlteredCall | undefined => {
    const holds = sim.clock.monotonicMs <= untilMs && host.boots === boots;
    const code = holds && conflict(process.files, later, { inode, folder, shares });
    if (!code) return undefined;
    // What is held of a folder is a file in it.
    const result = new Errno(later.name === "rename" && inode.isDirectory() ? "EPERM" : code, holder);
    return { result, label: "FAILED", over: ++refused >= MAX_REFUSED_CALLS };
  });
}

export const fileHeld: FaultKind<FileHeld> = {
  effect: "error",
  fields: { at: atCall, ms, target: flag },
  simplify: (fault) => HOLDS_MS.filter((ms) => ms < fault.ms).map((ms) => ({ ...fault, ms })),
  vary: ({ ms }, calls) => calls.flatMap((call) => holdsAt(call, ms)),
  delayMs: ({ ms }) => ms,
  alter: hold,
};
