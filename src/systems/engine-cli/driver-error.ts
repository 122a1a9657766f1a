import type { Exit } from "./child";

export type DriverErrorCode = "TIMEOUT" | "PROCESS_DIED" | "SESSION_DEAD" | "REPLY_TOO_LONG";

/** What the process has printed, apart from replies, since the last request settled. */
export interface Output {
  stderr: string;
  /** Lines of standard output that answered no waiting request: a banner, a log line, a late reply. */
  stray: string;
}

const MAX_QUOTED_CHARACTERS = 2000;

/** The end of a stream's text, with control characters escaped: the message may reach a terminal. */
function quote(name: string, text: string): string {
  const escape = (control: string): string => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const shown = text.trim().slice(-MAX_QUOTED_CHARACTERS);
  return shown && `\n${name}: ${shown.replace(/[^\P{Cc}\n\t]/gu, escape)}`;
}

export class DriverError extends Error implements Output {
  override readonly name = "DriverError";
  readonly stderr: string;
  readonly stray: string;
  /** Whether the request was written to the process. If not, it has surely had no effect. */
  readonly sent: boolean;
  /** Set once the process has ended. */
  readonly exit: Exit | undefined;

  constructor(
    readonly code: DriverErrorCode,
    problem: string,
    facts: Output & { sent: boolean; exit: Exit | undefined },
  ) {
    super(problem + quote("stderr", facts.stderr) + quote("stdout", facts.stray));
    this.stderr = facts.stderr;
    this.stray = facts.stray;
    this.sent = facts.sent;
    this.exit = facts.exit;
  }
}
