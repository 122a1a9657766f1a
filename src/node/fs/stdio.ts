/** Descriptors 0, 1 and 2 never reach the disk. They behave as pipes: input is empty, and output is printed. */
import type { Kernel } from "../../machine/kernel";
import { Errno, type FileStatus, type FileSyscall, type SyscallResult } from "../../types/syscall";
import { toBuffer } from "./arguments";
import { constants } from "./constants";

const DEVICES = new Map([
  ["/dev/stdin", 0],
  ["/dev/stdout", 1],
  ["/dev/stderr", 2],
]);

const PIPE: FileStatus = {
  dev: 0,
  ino: 1,
  mode: constants.S_IFIFO | 0o600,
  nlink: 1,
  uid: 0,
  gid: 0,
  rdev: 0,
  size: 0,
  blksize: 4096,
  blocks: 0,
  atimeMs: 0,
  mtimeMs: 0,
  ctimeMs: 0,
  birthtimeMs: 0,
};

export function isStdio(call: FileSyscall): boolean {
  return "fd" in call ? call.fd <= 2 : call.name === "open" && DEVICES.has(call.path);
}

export function executeStdio(kernel: Kernel, call: FileSyscall): SyscallResult {
  switch (call.name) {
    case "open":
      return DEVICES.get(call.path);
    case "read":
      return call.fd === 0 ? new Uint8Array(0) : new Errno("EBADF");
    case "write":
      if (call.fd !== 1 && call.fd !== 2) return new Errno("EBADF");
      kernel.print(call.fd, toBuffer(call.data).toString());
      return call.data.length;
    case "fstat":
      return PIPE;
    case "fsync":
    case "fdatasync":
    case "ftruncate":
      return new Errno("EINVAL");
    default:
      return undefined;
  }
}
