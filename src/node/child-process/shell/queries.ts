/** The commands that only ask: which machine this is, who the user is, and what a folder holds. */
import { USER } from "../../../types/machine";
import { Errno, type FileStatus } from "../../../types/syscall";
import { CPU_COUNT, GLIBC_VERSION } from "../../process/facts";
import { isDirectory, isLink } from "../../fs/stats";
import { type Builtin, type Call, fail, print, takeFlags, unsupported } from "./call";
import { reasonOf } from "./descriptors";

const LS_ERROR_STATUS = 2;
const BLOCKS_PER_KIB = 2;

const osOf = ({ shell }: Call): typeof import("node:os") => shell.scope.builtin("os") as never;

/** Prints the answer for its arguments, which are joined by blanks. */
const answering =
  (answers: (call: Call) => Record<string, string | number | undefined>): Builtin =>
  (call) =>
    print(call, `${answers(call)[call.args.join(" ")] ?? unsupported(call)}\n`);

function uname(call: Call): number {
  const os = osOf(call);
  const facts = { s: os.type(), n: os.hostname(), r: os.release(), v: os.version(), m: os.machine(), o: "GNU/Linux" };
  const flags = takeFlags(call, "asnrvmo")[0] || "s";
  const shown = Object.entries(facts).filter(([flag]) => flags.includes(flag) || flags.includes("a"));
  return print(call, `${shown.map(([, fact]) => fact).join(" ")}\n`);
}

function longLine(call: Call, path: string, name: string, status: FileStatus): string {
  const { mode, nlink, uid, size, mtimeMs } = status;
  const rights = [..."rwxrwxrwx"].map((letter, at) => (mode & (0o400 >> at) ? letter : "-")).join("");
  const owner = uid === USER.uid ? USER.name : "root";
  const [, day, month, , time = ""] = new Date(mtimeMs).toUTCString().split(" ");
  const target = isLink(status) ? ` -> ${String(call.shell.kernel.call({ name: "readlink", path }))}` : "";
  const type = isDirectory(status) ? "d" : isLink(status) ? "l" : "-";
  return [
    type + rights,
    nlink,
    owner,
    owner,
    size,
    month,
    String(Number(day)).padStart(2),
    time.slice(0, 5),
    name + target,
  ].join(" ");
}

/** Of one folder or file. Columns are not aligned. */
function ls(call: Call): number {
  const { kernel } = call.shell;
  const [flags, [path = ".", ...others]] = takeFlags(call, "1aAl");
  if (others.length > 0) unsupported(call);
  const entries = kernel.call({ name: "readdir", path });
  const isFolder = !(entries instanceof Errno);
  if (!isFolder && (entries.code !== "ENOTDIR" || kernel.call({ name: "lstat", path }) instanceof Errno)) {
    fail(call, `cannot access '${path}': ${reasonOf(entries.code)}`);
    return LS_ERROR_STATUS;
  }
  const listed = isFolder
    ? entries.map(({ name }) => name).filter((name) => /a/i.test(flags) || !name.startsWith("."))
    : [path];
  const names = [...(isFolder && flags.includes("a") ? [".", ".."] : []), ...listed].sort();
  if (!flags.includes("l")) return print(call, names.map((name) => `${name}\n`).join(""));
  let blocks = 0;
  const lines = names.flatMap((name) => {
    const file = isFolder ? `${path}/${name}` : name;
    const status = kernel.call({ name: "lstat", path: file });
    if (status instanceof Errno) return [];
    blocks += status.blocks;
    return `${longLine(call, file, name, status)}\n`;
  });
  return print(call, (isFolder ? `total ${Math.ceil(blocks / BLOCKS_PER_KIB)}\n` : "") + lines.join(""));
}

export const QUERIES: Record<string, Builtin> = {
  ls,
  uname,
  getconf: answering(() => ({
    CLK_TCK: 100,
    GNU_LIBC_VERSION: `glibc ${GLIBC_VERSION}`,
    LONG_BIT: 64,
    PAGESIZE: 4096,
    PAGE_SIZE: 4096,
    _NPROCESSORS_ONLN: CPU_COUNT,
  })),
  hostname: answering((call) => Object.fromEntries(["", "-f", "-s"].map((flag) => [flag, osOf(call).hostname()]))),
  id: answering(() => ({ "-u": USER.uid, "-g": USER.gid, "-un": USER.name, "-gn": USER.name })),
  nproc: answering(() => ({ "": CPU_COUNT })),
  whoami: answering(() => ({ "": USER.name })),
};
