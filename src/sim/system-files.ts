/**
 * What one process finds in /proc, /dev and /etc, and where programs are installed.
 *
 * Locks read /proc to tell their owner from a later process with the same pid. So no two processes have the same start
 * time, and each power loss brings a new boot id.
 */
import { createHash, hash } from "node:crypto";
import { posix } from "node:path";
import { EXEC_PATH, PAGE_BYTES, RESIDENT_BYTES, USER } from "../types/machine";
import type { HostIdentity } from "../types/hosts";
import { Errno, type DirectoryEntry } from "../types/syscall";
import { S_IFCHR, S_IFDIR, S_IFLNK, S_IFMT, S_IFREG } from "./disk/linux";
import type { SpecialFile, SpecialFiles } from "./disk/special-files";
import { FIXED_FILES, HOST_FILES } from "./fixed-files";
import type { Hooks } from "./hooks";

/** What /proc shows of a process. */
interface Shown {
  readonly pid: number;
  readonly ppid: number;
  readonly group: number;
  readonly argv: readonly string[];
  readonly inherited: { execArgv: readonly string[] } | undefined;
  readonly title: string | undefined;
  readonly startTicks: number;
}

interface Reader extends Shown {
  readonly seed: string;
  readonly sim: { hooks: Pick<Hooks, "sensed"> };
  readonly host: {
    identity: HostIdentity;
    os: { hasProc: boolean };
    processes: readonly Shown[];
    boots: number;
    starts: number;
    programs: readonly string[];
    readUptime(): number;
  };
}

export const TICKS_PER_SECOND = 100;
const MAX_NAME_CHARS = 15;
const STAT_FIELDS = 52;
const [THREADS_FIELD, START_TIME_FIELD, RESIDENT_FIELD] = [20, 22, 24];
const ROOTS = /^\/+(?:proc|dev|usr|bin|etc)(?:\/|$)/;
const PID_FOLDER = /^\/proc\/(\d+)(?:\/|$)/;
const PROGRAM_FOLDERS = ["/bin", "/usr/bin"];
const BOOT_ID = "/proc/sys/kernel/random/boot_id";

export const nameOf = ({ title, argv }: Shown): string =>
  (title ?? posix.basename(argv[0] ?? "")).slice(0, MAX_NAME_CHARS);

export const wordsOf = ({ title, argv: [program = "", ...args], inherited }: Shown): string[] =>
  title === undefined ? [program, ...(inherited?.execArgv ?? []), ...args] : [title];

const cmdline = (process: Shown): string => `${wordsOf(process).join("\0")}\0`;

function stat(process: Shown): string {
  const { pid, ppid, group, startTicks } = process;
  const known = [pid, `(${nameOf(process)})`, "S", ppid, group, group];
  const fields = known.concat(Array<number>(STAT_FIELDS - known.length).fill(0));
  [fields[THREADS_FIELD - 1], fields[START_TIME_FIELD - 1]] = [1, startTicks];
  fields[RESIDENT_FIELD - 1] = RESIDENT_BYTES / PAGE_BYTES;
  return `${fields.join(" ")}\n`;
}

function status(process: Shown): string {
  const { pid, ppid } = process;
  const [uids, gids] = [USER.uid, USER.gid].map((id) => Array(4).fill(id).join("\t"));
  const lines = { Name: nameOf(process), State: "S (sleeping)", Tgid: pid, Pid: pid, PPid: ppid, Uid: uids, Gid: gids };
  return Object.entries(lines).reduce((text, [name, value]) => `${text}${name}:\t${value}\n`, "");
}

const PROCESS_FILES = { cmdline, comm: (process: Shown): string => `${nameOf(process)}\n`, stat, status };

const bootId = ({ boots, identity: { address = "" } }: Reader["host"]): string =>
  `${hash("md5", `boot ${boots}${address}`).replace(/(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-")}\n`;

const textFile = (path: string, text: () => string, owner?: SpecialFile["owner"]): SpecialFile => ({
  path,
  mode: S_IFREG | 0o444,
  text,
  owner,
});

const FIXED = Object.entries(FIXED_FILES).map(([path, text]) => textFile(path, () => text));

const fixedFiles = ({ identity }: Reader["host"]): SpecialFile[] => [
  ...FIXED,
  ...Object.entries(HOST_FILES).map(([path, text]) => textFile(path, () => text(identity))),
];

/** None is a real file, so each can be run but not read. */
function programFiles({ host }: Reader): SpecialFile[] {
  const paths = PROGRAM_FOLDERS.flatMap((folder) => host.programs.map((name) => `${folder}/${name}`));
  return [EXEC_PATH, ...paths].map((path) => ({ path, mode: S_IFREG | 0o711 }));
}

/** Those that may be at or below `path`. */
function procFiles({ host }: Reader, path: string): SpecialFile[] {
  const ofProcess = (process: Shown): SpecialFile[] =>
    Object.entries(PROCESS_FILES).map(([name, text]) =>
      textFile(`/proc/${process.pid}/${name}`, () => text(process), USER),
    );
  const pid = PID_FOLDER.exec(path)?.[1];
  if (pid) return host.processes.filter((process) => `${process.pid}` === pid).flatMap(ofProcess);
  return [
    ...fixedFiles(host),
    textFile(BOOT_ID, () => bootId(host)),
    textFile("/proc/uptime", () => `${(host.readUptime() / 1000 + host.starts / TICKS_PER_SECOND).toFixed(2)} 0.00\n`),
    ...(path === "/proc" ? host.processes.flatMap(ofProcess) : []),
  ];
}

/** One of `files`, or a folder that leads to some. */
function find(files: readonly SpecialFile[], path: string): SpecialFile | undefined {
  const exact = files.find((file) => file.path === path);
  const below = exact ? [] : files.filter((file) => file.path.startsWith(`${path}/`));
  if (below.length === 0) return exact;
  const types = new Map<string, number>(path === "/proc" ? [["self", S_IFLNK]] : []);
  for (const file of below) {
    const [name = "", deeper] = file.path.slice(path.length + 1).split("/");
    types.set(name, deeper === undefined ? file.mode & S_IFMT : S_IFDIR);
  }
  const list = (): DirectoryEntry[] => [...types].map(([name, type]) => ({ name, type }));
  return { path, mode: S_IFDIR | 0o555, list, ...(/^\/proc\/\d+$/.test(path) && { owner: USER }) };
}

/** `missed` hears of each program that is looked for in vain. */
export function systemFilesOf(reader: Reader, missed: (name: string) => void): SpecialFiles {
  let draws = 0;
  const random = (outputLength: number): Uint8Array => {
    reader.sim.hooks.sensed?.("randomness");
    return createHash("shake256", { outputLength }).update(`${reader.seed} ${draws++}`).digest();
  };
  return (given) => {
    if (!ROOTS.test(given)) return undefined;
    const path = posix.resolve(given);
    const device = S_IFCHR | 0o666;
    if (path === "/dev/urandom" || path === "/dev/random") return { path, mode: device, generate: random };
    if (/^\/dev\/std(?:in|out|err)$/.test(path)) return { path, mode: device };
    if (path === "/dev/zero") return { path, mode: device, generate: (length) => new Uint8Array(length) };
    if (!/^\/proc(?:\/|$)/.test(path)) {
      // A project may live in /usr/src, and each look for a file of it would cost a search.
      if (path.split("/").length > EXEC_PATH.split("/").length) return undefined;
      const file = find([...fixedFiles(reader.host), ...programFiles(reader)], path);
      if (!file && posix.dirname(path) === "/usr/bin") missed(posix.basename(path));
      return file;
    }
    if (!reader.host.os.hasProc) return undefined;
    // Like the time, what /proc says is not a function of the disk.
    reader.sim.hooks.sensed?.("the clock");
    const real = path.replace(/^\/proc\/self(?=\/|$)/, `/proc/${reader.pid}`);
    const file = find(procFiles(reader, real), real);
    return file && path === "/proc/self" ? { ...file, link: `${reader.pid}` } : (file ?? new Errno("ENOENT"));
  };
}
