/** Checks the arguments of `child_process` functions, with Node's error codes, and fills in their defaults. */
import { posix } from "node:path";
import { withCode } from "../errors";
import { MAX_INT32, toBoolean, toInteger, toObject, toPath } from "../fs/arguments";
import { invalidType, invalidValue, outOfRange } from "../fs/errors";
import { SIGNALS } from "../process/signals";
import type { Members, Scope } from "../scope";
import { SHELL, USER } from "../../types/machine";

const DEFAULT_MAX_BUFFER_BYTES = 1024 * 1024;

/** The program that a request turns out to mean. */
export interface Launchable {
  argv: string[];
  execArgv: string[];
  argv0: string;
  env: Record<string, string>;
}

/** What is to be started. */
export interface Request {
  file: string;
  /** With the program's own name first, as `spawnargs` has it. */
  args: string[];
  cwd: string;
  env: Record<string, string>;
  detached: boolean;
  stdio: unknown;
  serialization: "json" | "advanced";
}

export function toText(value: unknown, name: string): string {
  if (typeof value !== "string") throw invalidType(name, "of type string", value);
  if (value.includes("\0")) throw invalidValue(name, value, "must be a string without null bytes");
  return value;
}

/** `args` may be left out before `options`. The options are a copy. */
export function splitArguments(args: unknown, options: unknown): [unknown[], Members] {
  if (Array.isArray(args) || args == null) return [[...((args ?? []) as unknown[])], { ...toObject(options) }];
  if (typeof args !== "object") throw invalidType("args", "of type object", args);
  return [[], { ...args }];
}

/** A signal's name, from its name in any case or its number. */
export function toSignal(signal: unknown): NodeJS.Signals {
  const number = typeof signal === "string" ? SIGNALS[signal.toUpperCase()] : signal;
  const name = Object.keys(SIGNALS).find((each) => SIGNALS[each] === number);
  if (name === undefined) throw withCode(new TypeError(`Unknown signal: ${String(signal)}`), "ERR_UNKNOWN_SIGNAL");
  return name as NodeJS.Signals;
}

export function killSignalOf({ killSignal }: Members): NodeJS.Signals {
  if (killSignal == null) return "SIGTERM";
  if (typeof killSignal === "string" || typeof killSignal === "number") return toSignal(killSignal);
  throw invalidType("options.killSignal", "one of type string or number", killSignal);
}

/** 0 is no timeout. */
export function timeoutOf({ timeout }: Members): number {
  if (timeout == null) return 0;
  if (Number.isInteger(timeout) && (timeout as number) >= 0) return timeout as number;
  throw outOfRange("timeout", "an unsigned integer", timeout);
}

export function maxBufferOf(options: Members): number {
  const { maxBuffer = "maxBuffer" in options ? null : DEFAULT_MAX_BUFFER_BYTES } = options;
  if (maxBuffer === null) return Infinity;
  if (typeof maxBuffer === "number" && maxBuffer >= 0) return maxBuffer;
  throw outOfRange("options.maxBuffer", "a positive number", maxBuffer);
}

function toEnvironment(given: Members): Record<string, string> {
  const env: Record<string, string> = {};
  // Inherited variables count, so that `Object.create(process.env)` works.
  for (const name in given) {
    const label = `options.env['${name}']`;
    if (given[name] !== undefined) env[toText(name, label)] = toText(`${given[name] as string}`, label);
  }
  return env;
}

function checkOwner({ kernel }: Scope, options: Members): void {
  for (const kind of ["uid", "gid"] as const) {
    if (options[kind] == null || toInteger(options[kind], `options.${kind}`, 0, MAX_INT32) === USER[kind]) continue;
    kernel.refuse(`starting a child process with another ${kind}`, "The simulated machine has one user.");
  }
}

export function toRequest(scope: Scope, given: unknown, givenArgs: readonly unknown[], options: Members): Request {
  let file = toText(given, "file");
  if (file === "") throw invalidValue("file", file, "cannot be empty");
  let args = givenArgs.map((arg, index) => toText(String(arg), `args[${index}]`));
  const { shell, argv0, cwd, serialization = "json" } = options;
  if (shell != null && typeof shell !== "boolean" && typeof shell !== "string") {
    throw invalidType("options.shell", "one of type boolean or string", shell);
  }
  if (serialization !== "json" && serialization !== "advanced") {
    throw invalidValue("options.serialization", serialization, "must be one of: undefined, 'json', 'advanced'");
  }
  checkOwner(scope, options);
  if (shell) {
    args = ["-c", [file, ...args].join(" ")];
    file = shell === true ? SHELL : toText(shell, "options.shell");
  }
  return {
    file,
    args: [argv0 == null ? file : toText(argv0, "options.argv0"), ...args],
    cwd: posix.resolve(scope.kernel.cwd(), cwd == null ? "" : toPath(cwd, "options.cwd")),
    env: toEnvironment((options.env || (scope.builtin("process") as Members).env) as Members),
    detached: toBoolean(options.detached ?? undefined, "options.detached"),
    stdio: options.stdio,
    serialization,
  };
}
