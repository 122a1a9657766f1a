/** A digest of a run's system calls and their results. Two runs of one plan that differ here did not repeat themselves. */
import { crc32 } from "node:zlib";
import type { TraceHash } from "../types/outcome";
import { Errno } from "../types/syscall";
import type { Syscall, SyscallResult } from "../types/syscall";

/** Below this, a loop is faster than the call into zlib. */
const MIN_CHECKSUMMED_BYTES = 128;
const FNV_PRIME = 0x01000193;

function digestOfText(text: string, from = 0): number {
  let digest = text.length - from;
  for (let index = from; index < text.length; index++) digest = Math.imul(digest ^ text.charCodeAt(index), FNV_PRIME);
  return digest;
}

function digestOfBytes(bytes: Uint8Array): number {
  if (bytes.length >= MIN_CHECKSUMMED_BYTES) return crc32(bytes);
  let digest = bytes.length;
  for (let index = 0; index < bytes.length; index++) digest = Math.imul(digest ^ (bytes[index] as number), FNV_PRIME);
  return digest;
}

export class Trace {
  private high = 0x811c9dc5 | 0;
  private low = FNV_PRIME;

  /** Paths under `root` count from there, so that the place of a checkout makes no difference. */
  constructor(private readonly root: string) {}

  get hash(): TraceHash {
    return [this.high >>> 0, this.low >>> 0];
  }

  /** Goes on from where another run's digest stood. */
  resume([high, low]: TraceHash): void {
    [this.high, this.low] = [high | 0, low | 0];
  }

  addCall(pid: number, call: Syscall, result: SyscallResult): void {
    const { name, fd, data, path, to } = call as { name: string } & Partial<
      Omit<Syscall<"write">, "name"> & Omit<Syscall<"rename">, "name">
    >;
    this.addNumber(pid);
    this.addText(name);
    if (fd !== undefined) this.addNumber(fd);
    if (path !== undefined) this.addPath(path);
    if (to !== undefined) this.addPath(to);
    if (data !== undefined) this.addNumber(digestOfBytes(data));
    if (result === undefined) return;
    if (typeof result === "number") this.addNumber(result);
    else if (typeof result === "string") this.addPath(result);
    else if (result instanceof Errno) this.addText(result.code);
    else if (result instanceof Uint8Array) this.addNumber(digestOfBytes(result));
    else if ("found" in result) this.addNumber(digestOfBytes(result.found));
    else this.addNumber("size" in result ? result.size : "length" in result ? result.length : 0);
  }

  addText(text: string): void {
    this.addNumber(digestOfText(text));
  }

  private addNumber(value: number): void {
    this.high = Math.imul(this.high ^ value, FNV_PRIME);
    this.low = Math.imul((this.low << 5) | (this.low >>> 27), 0x9e3779b1) ^ this.high;
  }

  private addPath(path: string): void {
    const { root } = this;
    this.addNumber(digestOfText(path, path.startsWith(root) ? root.length : 0));
  }
}
