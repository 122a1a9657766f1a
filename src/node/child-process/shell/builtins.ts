/** The commands that a shell carries out itself. Any use that is not simulated stops the run. */
import { posix } from "node:path";
import { Errno } from "../../../types/syscall";
import { locate, SYSTEM_FOLDER } from "../lookup";
import { type Builtin, type Call, fail, print, takeFlags, unsupported } from "./call";
import { readSome } from "./descriptors";
import { cat, cp, mkdir, mv, rm, test, touch } from "./file-commands";
import { LoopJump } from "./loops";
import { kill, ps } from "./process-commands";
import { QUERIES } from "./queries";
import { assign, NOT_FOUND_STATUS, SHELL_ERROR_STATUS, ShellExit, variableOf } from "./state";
import { TEXT_COMMANDS } from "./text-commands";

const NEWLINE = 0x0a;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v", "\\": "\\" };
const OPTIONS: Record<string, "errexit" | "nounset" | "pipefail" | undefined> = {
  e: "errexit",
  u: "nounset",
  errexit: "errexit",
  nounset: "nounset",
  pipefail: "pipefail",
};

const unescape = (call: Call, text: string): string =>
  text.replace(/\\([^])/g, (whole, letter: string) =>
    /[\dcex]/.test(letter) ? unsupported(call) : (ESCAPES[letter] ?? whole),
  );

/** That of sh reads backslashes. That of bash, and the program, do so only with `-e`. */
function echo(call: Call): number {
  const { args, name, shell } = call;
  const isPosix = name === "echo" && !shell.state.isBash;
  const flags = (isPosix ? /^-n$/ : /^-[ne]+$/).test(args[0] ?? "") ? (args[0] as string) : "";
  const text = args.slice(flags ? 1 : 0).join(" ");
  return print(
    call,
    (isPosix || flags.includes("e") ? unescape(call, text) : text) + (flags.includes("n") ? "" : "\n"),
  );
}

function printf(call: Call): number {
  const [format = unsupported(call), ...values] = call.args;
  const convert = (_whole: string, letter: string): string => {
    const value = letter === "%" ? "%" : values.shift();
    if (letter === "d") return /^-?(?:0|[1-9]\d*)$/.test(value ?? "0") ? (value ?? "0") : unsupported(call);
    return letter === "s" || letter === "%" ? (value ?? "") : unsupported(call);
  };
  let text = "";
  // The format is used again for as long as it takes values.
  for (let left = Infinity; left === Infinity || (values.length > 0 && values.length < left);) {
    left = values.length;
    text += unescape(call, format).replace(/%([^]?)/g, convert);
  }
  return print(call, text);
}

function cd(call: Call): number {
  const { shell, fds } = call;
  const [, [path = variableOf(shell.state, "HOME") ?? "."]] = takeFlags(call, "LP");
  if (path === "-") unsupported(call);
  if (shell.kernel.call({ name: "chdir", path: path || "." }) instanceof Errno) {
    shell.complain(fds, `cd: can't cd to ${path}`);
    return SHELL_ERROR_STATUS;
  }
  assign(shell.state, "PWD", shell.kernel.cwd());
  return 0;
}

function exportAll(call: Call): number {
  const { state } = call.shell;
  if (call.args.length === 0) unsupported(call);
  for (const arg of call.args) {
    const [, name = unsupported(call), value = variableOf(state, name)] =
      /^([A-Za-z_]\w*)(?:=([^]*))?$/.exec(arg) ?? [];
    if (value !== undefined) state.env[name] = value;
  }
  return 0;
}

function unset(call: Call): number {
  const { env, locals } = call.shell.state;
  for (const name of takeFlags(call, "v")[1]) for (const variables of [env, locals]) delete variables[name];
  return 0;
}

function set(call: Call): number {
  const args = [...call.args];
  if (args.length === 0) unsupported(call);
  for (let arg = args.shift(); arg !== undefined; arg = args.shift()) {
    if (!/^[-+]\w/.test(arg)) unsupported(call);
    for (const letter of arg.slice(1)) {
      const option = OPTIONS[letter === "o" ? (args.shift() ?? "") : letter] ?? unsupported(call);
      call.shell.state.options[option] = arg.startsWith("-");
    }
  }
  return 0;
}

function exit(call: Call): never {
  const [status = String(call.shell.state.status)] = call.args;
  throw new ShellExit(/^\d+$/.test(status) ? Number(status) & 0xff : unsupported(call));
}

function sleep(call: Call): number {
  const [seconds = "", ...more] = call.args;
  if (!/^\d*\.?\d+$/.test(seconds) || more.length > 0) unsupported(call);
  call.shell.kernel.sleep(Number(seconds) * 1000);
  return 0;
}

function wait(call: Call): number {
  const { shell, args } = call;
  if (args.length > 1) unsupported(call);
  const at = shell.background.findIndex(({ pid }) => String(pid) === args[0]);
  if (args.length === 1 && at < 0) return NOT_FOUND_STATUS;
  const statuses = (at < 0 ? shell.background.splice(0) : shell.background.splice(at, 1)).map((child) =>
    shell.wait(child),
  );
  return at < 0 ? 0 : (statuses[0] as number);
}

function jump(call: Call): number {
  const [levels = "1"] = call.args;
  if (!/^[1-9]\d*$/.test(levels) || call.shell.loops === 0) unsupported(call);
  throw new LoopJump(call.name, Math.min(Number(levels), call.shell.loops));
}

function shift(call: Call): number {
  const [{ args }, [count = "1"]] = [call.shell.state, call.args];
  if (!/^\d+$/.test(count) || Number(count) >= args.length) unsupported(call);
  args.splice(1, Number(count));
  return 0;
}

/** A byte at a time, so that the rest of a file is left for the next command. */
function read(call: Call): number {
  const [flags, names] = takeFlags(call, "r");
  if (names.length === 0) unsupported(call);
  const next = (): number | undefined => {
    const bytes = readSome(call.shell.kernel, call.fds[0], 1);
    return bytes instanceof Errno ? undefined : bytes[0];
  };
  const bytes: number[] = [];
  let byte = next();
  for (; byte !== undefined && byte !== NEWLINE; byte = next()) bytes.push(byte);
  let rest = Buffer.from(bytes).toString();
  if (!flags && rest.includes("\\")) unsupported(call);
  for (const [at, name] of names.entries()) {
    const field = at < names.length - 1 ? /^[ \t]*([^ \t]*)/ : /^[ \t]*(.*?)[ \t]*$/s;
    const [whole = "", value = ""] = call.env.IFS === "" ? [rest, rest] : (field.exec(rest) ?? []);
    assign(call.shell.state, name, value);
    rest = rest.slice(whole.length);
  }
  return byte === undefined ? 1 : 0;
}

function env(call: Call): number {
  const [variables, args] = [{ ...call.env }, [...call.args]];
  while (/^[^-=][^=]*=/.test(args[0] ?? "")) {
    const [name = "", value = ""] = (args.shift() as string).split(/=([^]*)/);
    variables[name] = value;
  }
  const [program] = args;
  if (program === undefined)
    return print(
      call,
      Object.entries(variables)
        .map((pair) => `${pair.join("=")}\n`)
        .join(""),
    );
  if (program.startsWith("-") || Object.hasOwn(OWN, program)) unsupported(call);
  return call.shell.execute(args, variables, call.fds, call.last);
}

/** For a command that takes one path, and prints a part of it. */
const pathPart =
  (part: (path: string) => string): Builtin =>
  (call) => {
    const [, [path = unsupported(call), ...more]] = takeFlags(call, "");
    return more.length > 0 ? unsupported(call) : print(call, `${part(path.replace(/(?<=.)\/+$/, ""))}\n`);
  };

/** Prints where a program is. `status` is for one that is nowhere. */
function tellPlace(call: Call, names: string[], status: number): number {
  const { scope, state, kernel } = call.shell;
  if (names.length !== 1) unsupported(call);
  const path = locate(scope, names[0] as string, kernel.cwd(), state.env);
  return path === undefined ? status : print(call, `${path}\n`);
}

/** These are programs too, so they can be started without a shell, or by their path. */
const UTILITIES: Record<string, Builtin> = {
  true: () => 0,
  false: () => 1,
  pwd: (call) =>
    call.args.some((arg) => /^-[LP]*[^-LP]/.test(arg))
      ? fail(call, "invalid option")
      : print(call, `${call.shell.kernel.cwd()}\n`),
  which: (call) => tellPlace(call, takeFlags(call, "")[1], 1),
  "[": (call) => (call.args.at(-1) === "]" ? test({ ...call, args: call.args.slice(0, -1) }) : unsupported(call)),
  basename: pathPart((path) => posix.basename(path) || path),
  dirname: pathPart((path) => posix.dirname(path)),
  ...{ cat, cp, echo, env, kill, mkdir, mv, printf, ps, rm, sleep, test, touch },
  ...TEXT_COMMANDS,
  ...QUERIES,
};

const OWN: Record<string, Builtin> = {
  ":": () => 0,
  command: (call) =>
    call.args[0] === "-v" ? tellPlace(call, call.args.slice(1), NOT_FOUND_STATUS) : unsupported(call),
  export: exportAll,
  break: jump,
  continue: jump,
  ...{ cd, exit, read, set, shift, unset, wait },
};

/** Every shell has these, so they must not pass for programs that are not installed. */
const NOT_SIMULATED = `. alias bg declare eval fg getopts hash jobs let local popd pushd readonly return
  shopt source times trap type typeset ulimit umask unalias`.split(/\s+/);

export function utilityNamed(file: string): Builtin | undefined {
  const name = SYSTEM_FOLDER.test(posix.dirname(file)) ? posix.basename(file) : file;
  return Object.hasOwn(UTILITIES, name) ? UTILITIES[name] : undefined;
}

export function builtinNamed(file: string): Builtin | undefined {
  if (NOT_SIMULATED.includes(file)) return unsupported;
  return Object.hasOwn(OWN, file) ? OWN[file] : utilityNamed(file);
}
