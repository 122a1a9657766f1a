/** The few commands on files that shell lines commonly hold. Each makes the system calls of the real one that change the disk. */
import { posix } from "node:path";
import { Errno, type FileStatus } from "../../../types/syscall";
import { constants } from "../../fs/constants";
import { isDirectory, isFile } from "../../fs/stats";
import { type Call, fail, print, takeFlags, unsupported } from "./call";
import { NEW_FILE_MODE, readSome, reasonOf } from "./descriptors";

const NEW_FOLDER_MODE = 0o777;
const ACCESS: Record<string, number> = { "-r": constants.R_OK, "-w": constants.W_OK, "-x": constants.X_OK };

const FILE_TESTS: Record<string, (status: FileStatus) => boolean> = {
  "-e": () => true,
  "-f": isFile,
  "-d": isDirectory,
  "-s": ({ size }) => size > 0,
};

const NUMBER_TESTS: Record<string, (a: number, b: number) => boolean> = {
  "-eq": (a, b) => a === b,
  "-ne": (a, b) => a !== b,
  "-lt": (a, b) => a < b,
  "-le": (a, b) => a <= b,
  "-gt": (a, b) => a > b,
  "-ge": (a, b) => a >= b,
};

function statusOf({ shell }: Call, path: string): FileStatus | undefined {
  const status = shell.kernel.call({ name: "stat", path });
  return status instanceof Errno ? undefined : status;
}

function isFolder(call: Call, path: string): boolean {
  const status = statusOf(call, path);
  return status !== undefined && isDirectory(status);
}

/** Goes on after an operand has failed. */
function eachOf(call: Call, paths: string[], verb: string, act: (path: string) => Errno | void): number {
  let status = 0;
  for (const path of paths) {
    const error = act(path);
    if (error) status = fail(call, `${verb ? `cannot ${verb} '${path}'` : path}: ${reasonOf(error.code)}`);
  }
  return status;
}

function holds(call: Call, args: string[]): boolean {
  const [first = "", second = "", third = ""] = args;
  if (args.length < 2) return first !== "";
  if (args.length === 3 && (second === "=" || second === "!=")) return (first === third) === (second === "=");
  if (first === "!") return !holds(call, args.slice(1));
  if (args.length === 3 && second.startsWith("-") && /^-?\d+ -?\d+$/.test(`${first} ${third}`))
    return (NUMBER_TESTS[second] ?? unsupported(call))(Number(first), Number(third));
  if (args.length > 2 || !first.startsWith("-")) return unsupported(call);
  if (first === "-n" || first === "-z") return (second === "") === (first === "-z");
  const mode = ACCESS[first];
  if (mode !== undefined) return !(call.shell.kernel.call({ name: "access", path: second, mode }) instanceof Errno);
  const [check, status] = [FILE_TESTS[first] ?? unsupported(call), statusOf(call, second)];
  return status !== undefined && check(status);
}

export const test = (call: Call): number => (holds(call, call.args) ? 0 : 1);

/** Gives `take` the bytes of each file, or of the input, for as long as it returns true. */
export function readFrom(call: Call, paths: string[], take: (bytes: Uint8Array) => boolean): number {
  const { kernel } = call.shell;
  let wanted = true;
  function copy(fd: number | undefined): Errno | void {
    while (wanted) {
      const bytes = readSome(kernel, fd);
      if (bytes instanceof Errno) return bytes;
      if (bytes.length === 0) return;
      wanted = take(bytes);
    }
  }
  return eachOf(call, paths.length > 0 ? paths : ["-"], "", (path) => {
    if (path === "-") return copy(call.fds[0]);
    const fd = kernel.call({ name: "open", path, flags: constants.O_RDONLY, mode: 0 });
    if (fd instanceof Errno) return fd;
    const error = copy(fd);
    return kernel.call({ name: "close", fd }) ?? error;
  });
}

export function cat(call: Call): number {
  let status = 0;
  return readFrom(call, takeFlags(call, "")[1], (bytes) => (status = print(call, bytes)) === 0) || status;
}

export function touch(call: Call): number {
  const { kernel } = call.shell;
  const [, paths] = takeFlags(call, "");
  if (paths.length === 0) unsupported(call);
  return eachOf(call, paths, "touch", (path) => {
    const fd = kernel.call({ name: "open", path, flags: constants.O_WRONLY | constants.O_CREAT, mode: NEW_FILE_MODE });
    if (fd instanceof Errno && fd.code !== "EISDIR") return fd;
    const now = kernel.wallClock();
    const error = kernel.call({ name: "utimes", path, atimeMs: now, mtimeMs: now });
    return (fd instanceof Errno ? undefined : kernel.call({ name: "close", fd })) ?? error;
  });
}

/** Of one file. What is in the way is emptied and written in place. */
export function cp(call: Call): number {
  const { kernel } = call.shell;
  const [, [from = "", target = unsupported(call), ...more]] = takeFlags(call, "");
  const source = statusOf(call, from);
  if (source === undefined) return fail(call, `cannot stat '${from}'`);
  const path = isFolder(call, target) ? `${target}/${posix.basename(from)}` : target;
  if (more.length > 0 || !isFile(source)) unsupported(call);
  if (statusOf(call, path)?.ino === source.ino) return fail(call, `'${from}' and '${path}' are the same file`);
  const flags = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC;
  const fd = kernel.call({ name: "open", path, flags, mode: source.mode & NEW_FOLDER_MODE });
  if (fd instanceof Errno) return fail(call, `cannot create regular file '${path}': ${reasonOf(fd.code)}`);
  const status = cat({ ...call, args: ["--", from], fds: call.fds.with(1, fd) });
  return eachOf(call, [path], "close", () => kernel.call({ name: "close", fd })) || status;
}

export function mv(call: Call): number {
  const [, paths] = takeFlags(call, "f");
  const target = paths.pop() ?? "";
  const intoFolder = isFolder(call, target);
  if (paths.length === 0 || (paths.length > 1 && !intoFolder)) unsupported(call);
  return eachOf(call, paths, "move", (path) => {
    const to = intoFolder ? `${target}/${posix.basename(path)}` : target;
    const error = call.shell.kernel.call({ name: "rename", path, to });
    // The real one would copy.
    return error?.code === "EXDEV" ? unsupported(call) : error;
  });
}

export function rm(call: Call): number {
  const { kernel } = call.shell;
  const [flags, paths] = takeFlags(call, "frR");
  function remove(path: string): Errno | void {
    const status = kernel.call({ name: "lstat", path });
    if (status instanceof Errno) return flags.includes("f") && status.code === "ENOENT" ? undefined : status;
    if (!isDirectory(status)) return kernel.call({ name: "unlink", path });
    if (!/r/i.test(flags)) return new Errno("EISDIR");
    const entries = kernel.call({ name: "readdir", path });
    if (entries instanceof Errno) return entries;
    return entries.map(({ name }) => remove(`${path}/${name}`)).find(Boolean) ?? kernel.call({ name: "rmdir", path });
  }
  if (paths.some((path) => /(?:^|\/)\.\.?\/*$|^\/+$/.test(path))) unsupported(call);
  return eachOf(call, paths, "remove", remove);
}

export function mkdir(call: Call): number {
  const [flags, paths] = takeFlags(call, "p");
  function make(path: string): Errno | void {
    const attempt = (): Errno | void => {
      const error = call.shell.kernel.call({ name: "mkdir", path, mode: NEW_FOLDER_MODE });
      return flags && error?.code === "EEXIST" && isFolder(call, path) ? undefined : error;
    };
    const error = attempt();
    const parent = posix.dirname(path);
    return flags && error?.code === "ENOENT" && parent !== path ? (make(parent) ?? attempt()) : error;
  }
  return eachOf(call, paths, "create directory", make);
}
