/** What a shell knows. It is plain data, so that a subshell can be given a copy. */

/** How a shell is told its state. Its commands do not see that variable. */
const STATE_VARIABLE = "POWERCUT_SHELL_STATE";

export const SHELL_ERROR_STATUS = 2;
export const NOT_FOUND_STATUS = 127;

export interface ShellState {
  /** Those that are exported. */
  env: Record<string, string>;
  locals: Record<string, string>;
  /** From `$0` on. */
  args: string[];
  isBash: boolean;
  status: number;
  /** `$$`, which a subshell inherits, and `$!`. */
  pid?: number;
  backgroundPid?: number;
  options: { errexit?: boolean; nounset?: boolean; pipefail?: boolean };
}

/** Ends a shell, as a failed expansion or `exit` does. */
export class ShellExit {
  constructor(
    readonly status: number,
    readonly complaint?: string,
  ) {}
}

export function variableOf({ env, locals }: ShellState, name: string): string | undefined {
  return Object.hasOwn(env, name) ? env[name] : Object.hasOwn(locals, name) ? locals[name] : undefined;
}

export function assign({ env, locals }: ShellState, name: string, value: string): void {
  (Object.hasOwn(env, name) ? env : locals)[name] = value;
}

export function toEnvironment({ env, ...rest }: ShellState): Record<string, string> {
  return { ...env, [STATE_VARIABLE]: JSON.stringify(rest) };
}

export function fromEnvironment({ [STATE_VARIABLE]: rest, ...env }: Readonly<Record<string, string>>): ShellState {
  return { ...(JSON.parse(rest as string) as Omit<ShellState, "env">), env };
}
