/** The commands that a shell carries out itself. Any use that is not simulated stops the run. */
import { posix } from "node:path";
import { Errno } from "../../../types/syscall";
import { locate, SYSTEM_FOLDER } from "../lookup";
import { type Builtin, type Call, fail, print, takeFlags, unsupported } from "./call";
import { cat, mkdir, mv, rm, test } from "./file-commands";
import { kill, ps } from "./process-commands";
import { QUERIES } from "./queries";
import { assign, NOT_FOUND_STATUS, SHELL_ERROR_STATUS, ShellExit, variableOf } from "./state";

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
  ...{ cat, echo, kill, mkdir, mv, printf, ps, rm, sleep, test },
  ...QUERIES,
};

const OWN: Record<string, Builtin> = {
  ":": () => 0,
  command: (call) =>
    call.args[0] === "-v" ? tellPlace(call, call.args.slice(1), NOT_FOUND_STATUS) : unsupported(call),
  export: exportAll,
  ...{ cd, exit, set, unset, wait },
};

/** Every shell has these, so they must not pass for programs that are not installed. */
const NOT_SIMULATED =
  `. alias bg break continue declare eval fg getopts hash jobs let local popd pushd read readonly return shift
  shopt source times trap type typeset ulimit umask unalias`.split(/\s+/);

export function utilityNamed(file: string): Builtin | undefined {
  const name = SYSTEM_FOLDER.test(posix.dirname(file)) ? posix.basename(file) : file;
  return Object.hasOwn(UTILITIES, name) ? UTILITIES[name] : undefined;
}

export function builtinNamed(file: string): Builtin | undefined {
  if (NOT_SIMULATED.includes(file)) return unsupported;
  return Object.hasOwn(OWN, file) ? OWN[file] : utilityNamed(file);
}
