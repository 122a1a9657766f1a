/** The faults that change what one call does and let its process live: errors, a full disk, and a bad network. */
import { toMicroseconds } from "../machine/clock";
import type { Process } from "../machine/process";
import type { Fault } from "../types/plan";
import { Errno, isFileCall } from "../types/syscall";
import type { FileSyscall, Syscall, SyscallResult } from "../types/syscall";
import { PAGE_BYTES } from "../types/world";
import type { Activity } from "./activity";
import { showDuration } from "./duration";

export interface Strike {
  activity: Activity;
  fault: Fault;
}

export interface Effect {
  result: SyscallResult;
  /** What befell the call, in the story's words. `first` is the fault, when this is the first call that it has touched. */
  harm?: { family: "ioError" | "network"; label: string; detail?: string; first: Strike | undefined };
}

/** Writes up to a page boundary, as a write that is killed may. Gives the bytes written. */
export function tear(process: Process, call: Syscall, pages: number | undefined): number | undefined {
  if (!pages || call.name !== "write") return undefined;
  const offset = process.files.writeOffset(call);
  if (offset === undefined) return undefined;
  const bytes = (Math.floor(offset / PAGE_BYTES) + pages) * PAGE_BYTES - offset;
  if (bytes >= call.data.length) return undefined;
  process.execute({ ...call, data: call.data.subarray(0, bytes) });
  return bytes;
}

export class CallFaults {
  private fullDisk: { strike: Strike | undefined; room: number; shortages: number; preallocated: boolean } | undefined;

  get diskIsFull(): boolean {
    return this.fullDisk !== undefined;
  }

  freeDisk(): void {
    this.fullDisk = undefined;
  }

  execute(process: Process, call: Syscall, strike: Strike | undefined, pieceBytes: number | undefined): Effect {
    if (isFileCall(call)) return this.onDisk(process, call, strike);
    const socket = call.name === "send" ? process.channels.get(call.channel) : undefined;
    const fault = socket?.isSocket ? strike?.fault : undefined;
    if (fault?.kind === "reset") {
      const result = fault.delivered ? process.execute(call, { pieceBytes }) : undefined;
      socket?.reset();
      const detail = fault.delivered ? "the bytes get through first" : "the bytes are lost";
      return { result, harm: { family: "network", label: "RESET", detail, first: strike } };
    }
    if (fault?.kind !== "delay") return { result: process.execute(call, { pieceBytes }) };
    const result = process.execute(call, { pieceBytes, dueUs: process.machine.clock.nowUs + toMicroseconds(fault.ms) });
    return {
      result,
      harm: { family: "network", label: "LATE", detail: `by ${showDuration(fault.ms)}`, first: strike },
    };
  }

  private onDisk(process: Process, call: FileSyscall, strike: Strike | undefined): Effect {
    const fault = strike?.fault;
    if (fault?.kind === "ioError") {
      return {
        result: process.files.fail(call, fault.code),
        harm: { family: "ioError", label: "FAILED", first: strike },
      };
    }
    if (fault?.kind === "diskFull") {
      const { room, shortages, preallocated = false } = fault;
      this.fullDisk = { strike, room, shortages, preallocated };
    }
    const full = this.fullDisk;
    if (!full) return { result: process.execute(call) };

    // The disk is full for this call alone, so that calls which are shielded from errors never meet it.
    const { disk } = process.machine;
    const before = disk.shortages;
    disk.room = full.room;
    disk.preallocated = full.preallocated;
    const result = process.execute(call);
    [full.room, disk.room] = [disk.room, Infinity];
    if (disk.shortages === before) return { result };
    const first = full.strike;
    full.strike = undefined;
    if (--full.shortages <= 0) this.fullDisk = undefined;
    return { result, harm: { family: "ioError", label: result instanceof Errno ? "FAILED" : "SHORT", first } };
  }
}
