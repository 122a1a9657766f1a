/** A digest of a run's system calls and their results. Two runs of one plan that differ here did not repeat themselves. */
import { crc32 } from "node:zlib";
import type { TraceHash } from "../types/outcome";
import { Errno } from "../types/syscall";
import type { Syscall, SyscallResult } from "../types/syscall";

export class Trace {
  private high = 0x811c9dc5;
  private low = 0x01000193;

  /** Paths under `root` count from there, so that the place of a checkout makes no difference. */
  constructor(private readonly root: string) {}

  get hash(): TraceHash {
    return [this.high >>> 0, this.low >>> 0];
  }

  addCall(pid: number, call: Syscall, result: SyscallResult): void {
    this.addNumber(pid);
    this.addText(call.name);
    if ("path" in call) this.addPath(call.path);
    if ("to" in call) this.addPath(call.to);
    if ("fd" in call) this.addNumber(call.fd);
    if ("data" in call) this.addNumber(crc32(call.data));
    if (result instanceof Errno) this.addText(result.code);
    else if (typeof result === "number") this.addNumber(result);
    else if (typeof result === "string") this.addPath(result);
    else if (result instanceof Uint8Array) this.addNumber(crc32(result));
    else if (result) this.addNumber("size" in result ? result.size : "length" in result ? result.length : 0);
  }

  addText(text: string, from = 0): void {
    for (let index = from; index < text.length; index++) this.addNumber(text.charCodeAt(index));
  }

  addNumber(value: number): void {
    this.high = Math.imul(this.high ^ value, 0x01000193);
    this.low = Math.imul((this.low << 5) | (this.low >>> 27), 0x9e3779b1) ^ this.high;
  }

  private addPath(path: string): void {
    this.addText(path, path.startsWith(this.root) ? this.root.length : 0);
  }
}
