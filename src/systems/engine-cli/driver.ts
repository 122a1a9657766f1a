// Drives any program that answers each line of input with a line of JSON. Such lines carry no ids, so order is all
// that ties a reply to its request. A request is therefore written only when the one before it has been answered,
// even if that one's caller has stopped waiting.
import { LineSplitter, TOO_LONG, parseLine, type Line } from "../message-log/lines";
import { Child, describeExit, type Exit } from "./child";
import { DriverError, type DriverErrorCode, type Output } from "./driver-error";

export interface RequestOptions {
  /** How long a request may wait, once those before it have settled (default: 30 s). */
  timeoutMs?: number;
}

export interface DriverOptions extends RequestOptions {
  cwd?: string;
  /** The whole environment (default: this process's). */
  env?: NodeJS.ProcessEnv;
  /** How long `close` waits before SIGTERM, and again before SIGKILL (default: 2 s). */
  graceMs?: number;
  /** The longest line that is read (default: 256 MiB). */
  maxReplyBytes?: number;
  /** Tells replies from other JSON that the program prints, such as logs (default: all JSON is a reply). */
  isReply?: (value: unknown) => boolean;
}

export interface Reply<Body = unknown> extends Output {
  /** The line that answered, parsed. */
  body: Body;
}

interface Waiter {
  readonly line: string;
  sent: boolean;
  resolve(body: unknown): void;
  reject(code: DriverErrorCode, problem: string): void;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const DEFAULT_GRACE_MS = 2000;
const DEFAULT_MAX_REPLY_BYTES = 256 * 2 ** 20;
/** Of each kind of output between two replies, the end is kept. */
const MAX_OUTPUT_CHARACTERS = 65_536;
/** The longest delay that a timer takes. */
const MAX_SETTING = 2 ** 31 - 1;

function checked(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 1 && value <= MAX_SETTING) return value;
  throw new RangeError(`${name} must be a whole number from 1 to ${MAX_SETTING}, not ${value}`);
}

/**
 * One process for a whole session. It starts at once, and is never restarted.
 *
 * @example
 * const cli = new CliDriver(process.execPath, ["my-cli.js"]);
 * const { body, stderr } = await cli.send("add", { a: 1, b: 2 });
 * await cli.close();
 */
export class CliDriver {
  private readonly child: Child;
  private readonly timeoutMs: number;
  private readonly graceMs: number;
  private readonly isReply: (value: unknown) => boolean;
  private output: Output = { stderr: "", stray: "" };
  private queue: Promise<unknown> = Promise.resolve();
  private waiter: Waiter | undefined;
  /** Whether a request has been written and not yet answered. */
  private replyOwed = false;
  private exit: Exit | undefined;
  private closing: Promise<Exit> | undefined;

  constructor(command: string, args: readonly string[] = [], options: DriverOptions = {}) {
    this.timeoutMs = checked("timeoutMs", options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
    this.graceMs = checked("graceMs", options.graceMs ?? DEFAULT_GRACE_MS);
    this.isReply = options.isReply ?? (() => true);
    const lines = new LineSplitter(checked("maxReplyBytes", options.maxReplyBytes ?? DEFAULT_MAX_REPLY_BYTES));
    this.child = new Child(command, args, { cwd: options.cwd, env: options.env });
    const { stdout, stderr } = this.child.process;
    stdout.on("data", (chunk: Buffer) => lines.push(chunk).forEach((line) => this.hear(line)));
    stderr.setEncoding("utf8").on("data", (text: string) => this.keep("stderr", text));
    void this.child.ended.then((exit) => {
      this.exit = exit;
      if (lines.rest.length > 0) this.hear(lines.rest);
      this.waiter?.reject("PROCESS_DIED", `the process ${describeExit(exit)} before it replied`);
    });
  }

  /** Undefined if the process could not be started. */
  get pid(): number | undefined {
    return this.child.process.pid;
  }

  /** Sends `{ command, params }`. */
  send<Body = unknown>(command: string, params?: unknown, options?: RequestOptions): Promise<Reply<Body>> {
    return this.request({ command, params }, options);
  }

  /** Sends any value as JSON. */
  async request<Body = unknown>(value: unknown, options?: RequestOptions): Promise<Reply<Body>> {
    return this.sendLine(JSON.stringify(value), options);
  }

  /** Sends a line as it is, JSON or not. Requests take turns, in the order of the calls. Rejects with a `DriverError`. */
  async sendLine<Body = unknown>(
    line: string,
    { timeoutMs = this.timeoutMs }: RequestOptions = {},
  ): Promise<Reply<Body>> {
    checked("timeoutMs", timeoutMs);
    if (typeof line !== "string" || line.includes("\n")) throw new TypeError("a request must be one line of text");
    const turn = this.queue.then(() => this.exchange(line, timeoutMs));
    this.queue = turn.catch(() => {});
    return turn as Promise<Reply<Body>>;
  }

  /** Stops the process, and resolves once it is gone. It does not wait for requests that have not settled. */
  close(): Promise<Exit> {
    return (this.closing ??= this.child.stop(this.graceMs));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }

  private exchange(line: string, timeoutMs: number): Promise<Reply> {
    if (this.exit !== undefined || this.closing !== undefined) {
      const why = this.closing ? "the driver was closed" : `the process ${describeExit(this.exit!)}`;
      throw this.failure("SESSION_DEAD", `${why}: make a new driver`, false);
    }
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        clearTimeout(timer);
        this.waiter = undefined;
      };
      const waiter: Waiter = {
        line,
        sent: false,
        resolve: (body) => {
          leave();
          // What was written to stderr before the reply is in another pipe, which may be read second.
          setImmediate(() => resolve({ body, ...this.takeOutput() }));
        },
        reject: (code, problem) => {
          leave();
          reject(this.failure(code, problem, waiter.sent));
        },
      };
      const timer = setTimeout(() => {
        const cause = waiter.sent ? "no reply" : "not sent, since an earlier request got no reply,";
        waiter.reject("TIMEOUT", `${cause} within ${timeoutMs} ms`);
      }, timeoutMs);
      this.waiter = waiter;
      this.writeIfFree();
    });
  }

  private writeIfFree(): void {
    const { stdin } = this.child.process;
    if (this.waiter === undefined || this.replyOwed || this.pid === undefined || !stdin.writable) return;
    this.replyOwed = this.waiter.sent = true;
    stdin.write(`${this.waiter.line}\n`);
  }

  private hear(line: Line): void {
    const body = line === TOO_LONG ? line : this.replyIn(line);
    if (body === undefined || !this.waiter?.sent) this.keep("stray", line === TOO_LONG ? "(too long)\n" : `${line}\n`);
    else if (body === TOO_LONG) this.waiter.reject("REPLY_TOO_LONG", "the reply is longer than maxReplyBytes");
    else this.waiter.resolve(body);
    if (body === undefined) return;
    this.replyOwed = false;
    this.writeIfFree();
  }

  /** Undefined if the line is no reply. One that `isReply` cannot judge is none. */
  private replyIn(line: Buffer): unknown {
    try {
      const value = parseLine(line);
      return value !== undefined && this.isReply(value) ? value : undefined;
    } catch {
      return undefined;
    }
  }

  private keep(kind: keyof Output, text: string): void {
    this.output[kind] = (this.output[kind] + text).slice(-MAX_OUTPUT_CHARACTERS);
  }

  private takeOutput(): Output {
    const { output } = this;
    this.output = { stderr: "", stray: "" };
    return output;
  }

  private failure(code: DriverErrorCode, problem: string, sent: boolean): DriverError {
    return new DriverError(code, problem, { ...this.takeOutput(), sent, exit: this.exit });
  }
}
