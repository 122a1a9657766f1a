import { parseArgs } from "node:util";
import { messageOf } from "./errors";

export class UsageError extends Error {}

/** What a subcommand takes, besides `--dir`. */
export interface Syntax {
  /** Options with a value. */
  values?: readonly string[];
  switches?: readonly string[];
  takesWords?: boolean;
}

export interface Subcommand extends Syntax {
  /** Resolves with the exit code, if that is not 0. */
  run(args: Arguments): Promise<number | void>;
}

export class Arguments {
  readonly words: string[];
  private readonly options: Record<string, unknown>;

  constructor(args: string[], { values = [], switches = [], takesWords = false }: Syntax) {
    const options = Object.fromEntries<{ type: "string" | "boolean" }>([
      ...["dir", ...values].map((name) => [name, { type: "string" }] as const),
      ...switches.map((name) => [name, { type: "boolean" }] as const),
    ]);
    try {
      const parsed = parseArgs({ args, options, allowPositionals: takesWords });
      this.options = parsed.values;
      this.words = parsed.positionals;
    } catch (error) {
      throw new UsageError(messageOf(error));
    }
  }

  get dir(): string {
    return this.required("dir", "MESSAGE_LOG_DIR");
  }

  get agent(): string {
    return this.required("as", "MESSAGE_LOG_AGENT");
  }

  has(name: string): boolean {
    return this.options[name] === true;
  }

  text(name: string): string | undefined {
    return this.options[name] as string | undefined;
  }

  number(name: string): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (!/^\d+$/.test(text) || Number(text) < 1)
      throw new UsageError(`--${name} must be a whole number from 1, but got "${text}"`);
    return Number(text);
  }

  private required(name: string, variable: string): string {
    const value = this.text(name) ?? process.env[variable];
    if (!value) throw new UsageError(`Give --${name}, or set ${variable}`);
    return value;
  }
}
