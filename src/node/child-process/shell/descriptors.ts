/** A shell's descriptors, and the redirections that change them for a command. */
import { getSystemErrorMap } from "node:util";
import type { HereDoc, Redirect } from "unbash";
import type { Kernel } from "../../../sim/kernel";
import { Errno, type FileSyscall, type Stdio, type SyscallResult } from "../../../types/syscall";
import { constants } from "../../fs/constants";
import { executeStdio, isStdio } from "../../fs/stdio";

const { O_RDONLY, O_WRONLY, O_RDWR, O_CREAT, O_TRUNC, O_APPEND } = constants;
export const NEW_FILE_MODE = 0o666;
const READ_BYTES = 65_536;
const FLAGS: Record<string, number> = {
  "<": O_RDONLY,
  ">": O_WRONLY | O_CREAT | O_TRUNC,
  ">|": O_WRONLY | O_CREAT | O_TRUNC,
  ">>": O_WRONLY | O_CREAT | O_APPEND,
  "<>": O_RDWR | O_CREAT,
};
const DEVICES = ["/dev/stdin", "/dev/stdout", "/dev/stderr"];

/** For each descriptor of a command, the shell's own that it stands for. Nothing, if it is closed. */
export type Descriptors = (number | undefined)[];

export const toStdio = (fds: Descriptors): Stdio[] =>
  Array.from(fds, (file) => (file === undefined ? "ignore" : { file }));

/** As `strerror` puts it. */
export function reasonOf(code: string): string {
  const [, text = code] = [...getSystemErrorMap().values()].find(([name]) => name === code) ?? [];
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const perform = (kernel: Kernel, call: FileSyscall): SyscallResult =>
  isStdio(kernel, call) ? executeStdio(kernel, call) : kernel.call(call);

export function writeAll(kernel: Kernel, fd: number | undefined, data: Uint8Array): Errno | undefined {
  if (fd === undefined) return new Errno("EBADF");
  // Standard error is printed, so that the story has it.
  const channel = fd === 2 || data.length === 0 ? undefined : kernel.inherited?.channels[fd];
  if (channel !== undefined) {
    const result = kernel.call({ name: "send", channel, data });
    // This is how a loop ends when its reader has gone.
    return !(result instanceof Errno) ? undefined : result.code === "EPIPE" ? kernel.exit("SIGPIPE") : result;
  }
  for (let at = 0; at < data.length;) {
    const written = perform(kernel, { name: "write", fd, data: data.subarray(at), position: null }) as number | Errno;
    if (written instanceof Errno) return written;
    at += written;
  }
  return undefined;
}

/** Empty at the end. */
export function readSome(kernel: Kernel, fd: number | undefined, length = READ_BYTES): Uint8Array | Errno {
  if (fd === undefined) return new Errno("EBADF");
  return perform(kernel, { name: "read", fd, length, position: null }) as Uint8Array | Errno;
}

export function readScript(kernel: Kernel, path: string): string | Errno {
  const fd = kernel.call({ name: "open", path, flags: O_RDONLY, mode: 0 });
  if (fd instanceof Errno) return fd;
  const chunks: Uint8Array[] = [];
  let bytes = readSome(kernel, fd);
  for (; !(bytes instanceof Errno) && bytes.length > 0; bytes = readSome(kernel, fd)) chunks.push(bytes);
  kernel.call({ name: "close", fd });
  return bytes instanceof Errno ? bytes : Buffer.concat(chunks).toString();
}

/** A nameless file that holds `text`, open at its start. */
function spool(kernel: Kernel, text: string): number | Errno {
  const path = `/tmp/sh-thd.${kernel.pid}`;
  const writer = kernel.call({ name: "open", path, flags: FLAGS[">"] as number, mode: NEW_FILE_MODE });
  if (writer instanceof Errno) return writer;
  const fd =
    writeAll(kernel, writer, Buffer.from(text)) ?? kernel.call({ name: "open", path, flags: O_RDONLY, mode: 0 });
  kernel.call({ name: "unlink", path });
  kernel.call({ name: "close", fd: writer });
  return fd;
}

/** `target` is the text of a here-document. Changes `fds`, and adds any file that it opens to `opened`. Gives the complaint, if it fails. */
export function redirect(
  kernel: Kernel,
  fds: Descriptors,
  { operator, descriptor }: Redirect | HereDoc,
  target: string,
  opened: number[],
): string | undefined {
  const fd = descriptor?.type === "FileDescriptor" ? descriptor.value : operator.startsWith("<") ? 0 : 1;
  if (operator.startsWith("<<")) {
    const file = spool(kernel, target);
    if (file instanceof Errno) return `cannot create temp file for here-document: ${reasonOf(file.code)}`;
    opened.push((fds[fd] = file));
  } else if (operator.endsWith("&")) {
    if (!/^(?:\d|-)$/.test(target)) kernel.refuse(`the shell syntax "${operator}${target}"`, "Write > FILE 2>&1.");
    if (target !== "-" && fds[Number(target)] === undefined) return `${target}: Bad file descriptor`;
    fds[fd] = target === "-" ? undefined : fds[Number(target)];
  } else if (DEVICES.includes(target)) fds[fd] = fds[DEVICES.indexOf(target)];
  else {
    const file = kernel.call({ name: "open", path: target, flags: FLAGS[operator] as number, mode: NEW_FILE_MODE });
    if (file instanceof Errno)
      return `cannot ${operator === "<" ? "open" : "create"} ${target}: ${reasonOf(file.code)}`;
    opened.push((fds[fd] = file));
  }
  return undefined;
}
