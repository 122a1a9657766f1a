// A project of a case's own, and the loop as a person sees it there: in text, without --json.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runCommandLine } from "../../../src/systems/tuning-loop";
import { BASE_URL } from "../planner";
import { KEY } from "../script";
import { CannedPlanner } from "./canned-planner";

export interface Printed {
  exitCode: number;
  stdout: string[];
  stderr: string[];
}

export type Files = Record<string, string>;

export interface Case {
  files?: Files;
  run(desk: Desk): unknown;
  /** With ROOT for the project, and TIME, UUID and "in N s" for what differs from run to run. */
  gives: unknown;
}

/** Where the wall clock stands during a case, so that no jump moves a lease or a date. */
export const NOW_MS = Date.UTC(2030, 0, 1);
/** The longest timeout or deadline. No pause reaches it. */
export const A_DAY = "86400";

export class Desk {
  readonly planner = new CannedPlanner();
  readonly env: NodeJS.ProcessEnv = { ...process.env, OPENAI_API_KEY: KEY, OPENAI_BASE_URL: BASE_URL };
  /** Called with each line of standard error, as it is printed. */
  onProgress?: (line: string) => void;
  /** git or the tests did not run to their end, which may be an injected kill's doing. */
  childFailed = false;

  constructor(readonly root: string) {
    mkdirSync(root);
  }

  path(file: string): string {
    return join(this.root, file);
  }

  write(files: Files): void {
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), text);
    }
  }

  read(file: string): string | null {
    return existsSync(this.path(file)) ? readFileSync(this.path(file), "utf8") : null;
  }

  list(folder: string): string[] {
    return readdirSync(this.path(folder)).sort();
  }

  run(command: string, ...args: string[]): Promise<Printed> {
    return this.runExactly([command, "--root", this.root, ...args]);
  }

  async runExactly(args: string[]): Promise<Printed> {
    const [stdout, stderr]: [string[], string[]] = [[], []];
    const error = (line: string): void => {
      stderr.push(line);
      this.onProgress?.(line);
    };
    const exitCode = await runCommandLine(args, this.env, { log: (text) => stdout.push(...text.split("\n")), error });
    this.childFailed ||= /EGIT|ETESTS/.test(stderr.at(-1) ?? "");
    return { exitCode, stdout, stderr };
  }
}

export const printed = (...stdout: string[]): Printed => ({ exitCode: 0, stdout, stderr: [] });

export const failed = (message: string): Printed => ({ exitCode: 1, stdout: [], stderr: [`tuning-loop: ${message}`] });

export function misused(message: string): Printed {
  return { ...failed(`EUSAGE: ${message}\nSee tuning-loop --help.`), exitCode: 2 };
}

export function after(progress: string[], result: Printed): Printed {
  return { ...result, stderr: [...progress, ...result.stderr] };
}

/** The case of one command. */
export function running([command, ...args]: string[], files: Files, gives: Printed): Case {
  return { files, run: (desk) => desk.run(command!, ...args), gives };
}

/** Gives `object` these members in place of its own, until the result is called. */
export function replace<Target extends object>(
  object: Target,
  members: Partial<Record<keyof Target, unknown>>,
): () => void {
  const own = Object.fromEntries(Object.keys(members).map((name) => [name, object[name as keyof Target]]));
  Object.assign(object, members);
  return () => void Object.assign(object, own);
}
