/** One call of a command that the shell carries out itself. */
import { posix } from "node:path";
import type { Kernel } from "../../../sim/kernel";
import type { SyscallValue } from "../../../types/syscall";
import type { Scope } from "../../scope";
import { type Descriptors, reasonOf, writeAll } from "./descriptors";
import { refuseInShell } from "./invocation";
import type { ShellState } from "./state";

/** What a command may use of the shell that calls it. */
interface CallingShell {
  readonly scope: Scope;
  readonly kernel: Kernel;
  readonly state: ShellState;
  readonly background: SyscallValue<"spawn">[];
  /** How many loops it is in. */
  readonly loops: number;
  execute(words: string[], env: Call["env"], fds: Descriptors, replaces: boolean): number;
  complain(fds: Descriptors, text: string): void;
  wait(child: SyscallValue<"spawn">): number;
}

export interface Call {
  shell: CallingShell;
  name: string;
  args: string[];
  fds: Descriptors;
  env: Record<string, string>;
  /** The shell has nothing to do afterwards. */
  last: boolean;
}

/** Gives the exit status. */
export type Builtin = (call: Call) => number;

export function fail({ shell, name, fds }: Call, text: string): number {
  writeAll(shell.kernel, fds[2], Buffer.from(`${posix.basename(name)}: ${text}\n`));
  return 1;
}

export function print(call: Call, data: string | Uint8Array): number {
  const error = writeAll(call.shell.kernel, call.fds[1], typeof data === "string" ? Buffer.from(data) : data);
  return error ? fail(call, `write error: ${reasonOf(error.code)}`) : 0;
}

/** For a use of a command that is not simulated. */
export function unsupported({ shell, name, args }: Call): never {
  return refuseInShell(shell.kernel, `the command ${JSON.stringify([name, ...args].join(" "))}`, shell.state);
}

/** The letters of its flags, which must be among `known`, and its other arguments. */
export function takeFlags(call: Call, known: string): [flags: string, operands: string[]] {
  const end = call.args.includes("--") ? call.args.indexOf("--") : call.args.length;
  const [before, after] = [call.args.slice(0, end), call.args.slice(end + 1)];
  const flags = before.flatMap((arg) => (/^-./.test(arg) ? [...arg.slice(1)] : []));
  if (!flags.every((flag) => known.includes(flag))) unsupported(call);
  return [flags.join(""), [...before.filter((arg) => !/^-./.test(arg)), ...after]];
}
