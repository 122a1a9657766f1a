/** Finds the Node program that a request means. No real program is ever run. */
import { posix } from "node:path";
import type { Kernel } from "../../sim/kernel";
import { Errno } from "../../types/syscall";
import { toBuffer } from "../fs/arguments";
import { constants } from "../fs/constants";
import { isFile } from "../fs/stats";
import { EXEC_PATH } from "../process/facts";
import { parseFlags } from "../process/flags";
import type { Scope } from "../scope";
import type { Request } from "./options";
import { parseCommandLine } from "./shell";
import { isUtility } from "./utilities";

export interface NodeCommand {
  argv: string[];
  execArgv: string[];
  argv0: string;
  env: Record<string, string>;
}

const SCRIPT = /\.(?:[cm]?[jt]s|[jt]sx)$/;
const NODE_SHEBANG = /^#!\s*(?:\S*\/env\s+(?:-S\s*)?)?(?:\S*\/)?node(?:js)?(?=\s|$)(.*)/;
/** Where a real machine has programs that the simulated one lacks. */
const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin$/;
const INSTALLED_SOFTWARE = /^\/(?:usr|opt|snap)\//;
const PROBE = /^(?:--?version|-[vV]|version|--help|-h)$/;
const SHELLS = new Set(["sh", "bash", "dash"]);
const MAX_SHEBANG_BYTES = 256;
const ANY_EXECUTE_BIT = 0o111;
const SHELL_FAILURES = { ENOENT: [127, "not found"], EACCES: [126, "Permission denied"] } as const;

function nodeWith(kernel: Kernel, { cwd, env }: Request, argv0: string, args: readonly string[]): NodeCommand {
  const { count, source } = parseFlags(kernel, args);
  const rest = args.slice(args[count] === "--" ? count + 1 : count);
  if (source === undefined && rest[0] !== undefined && rest[0] !== "-") rest[0] = posix.resolve(cwd, rest[0]);
  return { argv: [EXEC_PATH, ...rest], execArgv: args.slice(0, count), argv0, env };
}

function refuseProgram(kernel: Kernel, file: string): never {
  const name = posix.basename(file);
  const key = /^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name);
  return kernel.refuse(
    `running ${JSON.stringify(file)}, which is not a Node program,`,
    `Write a script that stands in for it, and add programs: { ${key}: "./stand-in.js" } to the spec.`,
  );
}

function notInstalled(kernel: Kernel, { file, args }: Request): Errno {
  if (isUtility(posix.basename(file))) refuseProgram(kernel, file);
  kernel.noteMissing({ kind: "program", name: file, probe: args.length === 2 && PROBE.test(args[1] as string) });
  return new Errno("ENOENT");
}

function firstLine(kernel: Kernel, path: string): string | Errno {
  const fd = kernel.call({ name: "open", path, flags: constants.O_RDONLY, mode: 0 });
  if (fd instanceof Errno) return fd;
  const bytes = kernel.call({ name: "read", fd, length: MAX_SHEBANG_BYTES, position: 0 });
  kernel.call({ name: "close", fd });
  return bytes instanceof Errno ? bytes : (toBuffer(bytes).toString().split("\n")[0] as string);
}

function fileAt(kernel: Kernel, request: Request, path: string): NodeCommand | Errno {
  const status = kernel.call({ name: "stat", path });
  if (status instanceof Errno) return status;
  if (!isFile(status)) return new Errno("EACCES");
  const args = [path, ...request.args.slice(1)];
  if (SCRIPT.test(path)) return nodeWith(kernel, request, "node", args);
  if ((status.mode & ANY_EXECUTE_BIT) === 0) return new Errno("EACCES");
  const line = firstLine(kernel, path);
  if (line instanceof Errno) return line;
  const flags = NODE_SHEBANG.exec(line)?.[1] ?? refuseProgram(kernel, request.file);
  return nodeWith(kernel, request, "node", [...flags.split(/\s+/).filter(Boolean), ...args]);
}

function onPath(kernel: Kernel, request: Request): NodeCommand | Errno {
  for (const folder of request.env.PATH?.split(":") ?? []) {
    if (SYSTEM_FOLDER.test(folder)) continue;
    const found = fileAt(kernel, request, posix.resolve(request.cwd, folder, request.file));
    if (!(found instanceof Errno) || !["ENOENT", "ENOTDIR"].includes(found.code)) return found;
  }
  return notInstalled(kernel, request);
}

/** The shell replaces itself with its one command, so there is no process between parent and child. */
function throughShell(scope: Scope, request: Request, line: string): NodeCommand | Errno {
  const { kernel } = scope;
  const parsed = parseCommandLine(line, request.env);
  if ("unsupported" in parsed) {
    return kernel.refuse(
      `the shell syntax ${JSON.stringify(parsed.unsupported)} in ${JSON.stringify(line)}`,
      `Run one plain command, or add programs: { ${posix.basename(request.file)}: "./stand-in.js" } to the spec.`,
    );
  }
  const [file] = parsed.words;
  if (file === undefined) return nodeWith(kernel, request, "node", ["-e", ""]);
  const env = { ...request.env, ...parsed.assigned };
  const found = findProgram(scope, { ...request, file, args: parsed.words, env });
  if (!(found instanceof Errno) || (found.code !== "ENOENT" && found.code !== "EACCES")) return found;
  const [status, reason] = SHELL_FAILURES[found.code];
  const complaint = JSON.stringify(`${request.file}: 1: ${file}: ${reason}`);
  return nodeWith(kernel, request, "node", ["-e", `console.error("%s", ${complaint}); process.exitCode = ${status}`]);
}

export function findProgram(scope: Scope, request: Request): NodeCommand | Errno {
  const { kernel, programs } = scope;
  const { file, cwd } = request;
  const [argv0 = file, ...args] = request.args;
  const name = posix.basename(file);
  const key = [file, name].find((each) => Object.hasOwn(programs, each));
  if (key !== undefined) return nodeWith(kernel, request, argv0, [programs[key] as string, ...args]);

  const path = file.includes("/") ? posix.resolve(cwd, file) : undefined;
  if (path !== undefined && !SYSTEM_FOLDER.test(posix.dirname(path))) {
    const found = fileAt(kernel, request, path);
    const isMissing = found instanceof Errno && found.code === "ENOENT";
    return isMissing && INSTALLED_SOFTWARE.test(file) && !SCRIPT.test(file) ? notInstalled(kernel, request) : found;
  }
  if (name === "node" || name === "nodejs") return nodeWith(kernel, request, argv0, args);
  if (SHELLS.has(name) && args[0] === "-c" && args.length === 2) return throughShell(scope, request, args[1] as string);
  return path === undefined ? onPath(kernel, request) : notInstalled(kernel, request);
}
