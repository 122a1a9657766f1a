/** `Worker`: a parent's view of a thread. It gets "online", the thread's messages, perhaps "error", and then "exit". */
import { EventEmitter } from "node:events";
import { posix } from "node:path";
import { Readable, Writable } from "node:stream";
import { SHARE_ENV, type WorkerOptions } from "node:worker_threads";
import { restorable } from "../../heap/recording";
import type { Subscription } from "../../sim/kernel";
import { EXEC_PATH } from "../../types/machine";
import { type ChannelEvent, Errno } from "../../types/syscall";
import { pathOfUrl } from "../fs/arguments";
import { codedError, invalidType, invalidValue } from "../fs/errors";
import { createNextTick } from "../microtasks";
import type { Scope } from "../scope";
import { refusing } from "../unsupported";
import { MessagePort, openPorts } from "./ports";
import { type Briefing, type Entry, letterOf, type Report, unpackThrown } from "./protocol";
import { shareEnv } from "./shared-env";

/** Turns of the event loop for which the news of a thread's end waits behind its last messages, on any port. */
const TURNS_BEFORE_EXIT = 2;
const DEFAULT_LIMITS = {
  maxYoungGenerationSizeMb: 48,
  maxOldGenerationSizeMb: 2048,
  codeRangeSizeMb: 0,
  stackSizeMb: 4,
};
const UNSUPPORTED_METHODS = ["getHeapSnapshot", "startCpuProfile", "startHeapProfile"];

export const createEnvironmentData = (): Map<unknown, unknown> => restorable(new Map<unknown, unknown>());

function entryOf({ kernel }: Scope, given: unknown, evaluates: unknown): Entry {
  if (evaluates) {
    if (typeof given === "string") return { source: given };
    throw invalidValue("options.eval", evaluates, "must be false when 'filename' is not a string");
  }
  const { module, inward } = kernel.os.paths;
  if (given instanceof URL)
    return given.protocol === "data:" ? { url: given.href } : { file: inward(pathOfUrl(given)) };
  if (typeof given !== "string") throw invalidType("filename", "of type string or an instance of URL", given);
  const isRelative = /^\.{1,2}\//.test(given.replace(module.sep, "/"));
  if (isRelative || module.isAbsolute(given)) return { file: posix.resolve(kernel.cwd(), inward(given)) };
  const message =
    "The worker script or module filename must be an absolute path or a relative path starting with './' or '../'.";
  throw codedError("ERR_WORKER_PATH", `${message} Received "${given}"`, TypeError);
}

function wordsOf(name: string, given: unknown): string[] {
  if (!Array.isArray(given)) throw invalidType(`options.${name}`, "an instance of Array", given);
  return given.map(String);
}

function variablesOf(given: unknown): Record<string, string> {
  if (typeof given !== "object")
    throw invalidType("options.env", "of type object or one of undefined, null, or worker_threads.SHARE_ENV", given);
  return Object.fromEntries(Object.entries(given as object).map(([name, value]) => [name, `${value}`]));
}

class Thread extends EventEmitter {
  readonly #scope: Scope;
  readonly #port: MessagePort;
  readonly #control: number;
  readonly #subscription: Subscription;
  readonly #briefing: Briefing;
  readonly #streams: { stdin?: Writable; stdout?: Readable; stderr?: Readable } = {};
  #id: number;
  /** What has happened and is yet to be told. */
  #errors: unknown[] = [];
  readonly performance = { eventLoopUtilization: () => ({ idle: 0, active: 0, utilization: 0 }) };

  constructor(scope: Scope, filename: unknown, options: WorkerOptions) {
    super();
    const { kernel } = (this.#scope = scope);
    const process = scope.builtin("process") as NodeJS.Process;
    const execArgv = wordsOf("execArgv", options.execArgv || process.execArgv);
    const args = wordsOf("argv", options.argv || []);
    const entry = entryOf(scope, filename, options.eval);
    const sharesEnv = options.env === SHARE_ENV;
    const env = variablesOf(sharesEnv ? process.env : (options.env ?? process.env));
    const [port, parentPort] = openPorts(scope);
    const briefing = (this.#briefing = {
      entry,
      workerData: options.workerData,
      parentPort,
      environmentData: scope.get(createEnvironmentData),
      name: options.name?.trim() ?? "",
      resourceLimits: { ...DEFAULT_LIMITS, ...options.resourceLimits },
      sharesEnv,
      streams: { stdin: Boolean(options.stdin), stdout: Boolean(options.stdout), stderr: Boolean(options.stderr) },
    });
    const letter = MessagePort.toLetter(scope, briefing, [parentPort, ...(options.transferList ?? [])]);
    if (sharesEnv) shareEnv(scope);
    const script = "file" in entry ? [entry.file] : "source" in entry ? ["[worker eval]"] : [];
    const started = kernel.call({
      name: "clone",
      title: briefing.name || ("file" in entry ? posix.basename(entry.file) : "inline code"),
      argv: [EXEC_PATH, ...script, ...args],
      execArgv,
      env,
      sharesEnv,
      closesFiles: options.trackUnmanagedFds ?? true,
      letter,
    });
    if (started instanceof Errno)
      throw codedError("ERR_WORKER_INIT_FAILED", `Worker initialization failure: ${started.code}`);
    ({ thread: this.#id, channel: this.#control } = started);
    this.#subscription = kernel.subscribe(started.channel, (event) => this.#hear(event));

    this.#port = port.on("message", (value) => this.emit("message", value));
    port.unref();
    // As in Node, a listener for messages keeps the parent alive even after `unref`.
    this.on("newListener", (name) => name === "message" && this.listenerCount(name) === 0 && this.#listen(true));
    this.on("removeListener", (name) => name === "message" && this.listenerCount(name) === 0 && this.#listen(false));
    scope.get(createNextTick)(() => process.emit("worker", this as never));
  }

  get threadId(): number {
    return this.#id;
  }

  get threadName(): string | null {
    return this.#exited ? null : this.#briefing.name;
  }

  get resourceLimits(): object {
    return this.#exited ? {} : { ...this.#briefing.resourceLimits };
  }

  get stdin(): Writable | null {
    if (!this.#briefing.streams.stdin) return null;
    const send = (chunk: Uint8Array | null, done: () => void): void => {
      this.#scope.kernel.threads.tell(this.#control, letterOf(chunk && new Uint8Array(chunk)));
      done();
    };
    return (this.#streams.stdin ??= new Writable({
      write: (chunk: Buffer, _encoding, done) => send(chunk, done),
      final: (done) => send(null, done),
    }));
  }

  get stdout(): Readable {
    return this.#output("stdout");
  }

  get stderr(): Readable {
    return this.#output("stderr");
  }

  postMessage(...args: [value?: unknown, transferred?: unknown]): void {
    if (!this.#exited) this.#port.postMessage(...args);
  }

  terminate(): Promise<number | undefined> {
    if (this.#exited) return Promise.resolve(undefined);
    this.ref();
    this.#scope.kernel.call({ name: "terminate", thread: this.#id });
    return new Promise((resolve) => this.once("exit", resolve));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.terminate();
  }

  ref(): void {
    this.#subscription.referenced = true;
    this.#port.ref();
  }

  unref(): void {
    this.#subscription.referenced = false;
    this.#port.unref();
  }

  cpuUsage(): Promise<object> {
    return Promise.resolve({ user: 0, system: 0 });
  }

  getHeapStatistics(): Promise<object> {
    return Promise.resolve((this.#scope.builtin("v8") as typeof import("node:v8")).getHeapStatistics());
  }

  get #exited(): boolean {
    return this.#id < 0;
  }

  #listen(any: boolean): void {
    if (any) this.#port.ref();
    else this.#port.unref();
    MessagePort.setStarted(this.#port, any);
  }

  #output(name: "stdout" | "stderr"): Readable {
    if (this.#streams[name]) return this.#streams[name];
    const stream = (this.#streams[name] = new Readable({ read() {} }));
    if (this.#exited) stream.push(null);
    return stream;
  }

  #hear(event: ChannelEvent): void {
    if (event.type === "exit") return this.#end(event.code as number, TURNS_BEFORE_EXIT);
    const report = (event as ChannelEvent & { type: "message" }).body.value as Report;
    if (report === "online") this.emit("online");
    else if ("thrown" in report) this.#errors.push(unpackThrown(report.thrown));
    else this.#output(report.stream).push(Buffer.from(report.chunk));
  }

  #end(code: number, turns: number): void {
    const { kernel } = this.#scope;
    if (turns > 0) return void kernel.setImmediate(() => this.#end(code, turns - 1));
    if (this.#errors.length > 0) {
      // First, since an error that nobody listens for is thrown.
      kernel.setImmediate(() => this.#end(code, 0));
      return void this.emit("error", this.#errors.shift());
    }
    this.#id = -1;
    this.#port.close();
    kernel.threads.close(this.#control);
    this.#streams.stdout?.push(null);
    this.#streams.stderr?.push(null);
    this.emit("exit", code);
    this.removeAllListeners();
  }
}

/** Each process has a class of its own, so that a patch to the prototype ends with it. */
export function createWorkerClass(scope: Scope): unknown {
  class Worker extends Thread {
    constructor(filename: unknown, options: WorkerOptions = {}) {
      super(scope, filename, options);
    }
  }
  for (const name of UNSUPPORTED_METHODS)
    Object.defineProperty(Worker.prototype, name, { value: refusing(scope.kernel, `Worker.prototype.${name}`) });
  return Worker;
}
