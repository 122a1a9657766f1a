/** Standard streams are pipes, never terminals. Output is written at once; input is empty. */
import { Readable, Writable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import type { Kernel } from "../../machine/kernel";
import { partlySimulated } from "../fence";
import type { Callback, Scope } from "../scope";

class Output extends Writable {
  readonly #kernel: Kernel;
  readonly #decoder = new StringDecoder();
  readonly _isStdio = true;

  constructor(
    kernel: Kernel,
    readonly fd: 1 | 2,
  ) {
    super({ autoDestroy: false, emitClose: false });
    this.#kernel = kernel;
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.#kernel.print(this.fd, this.#decoder.write(chunk));
    done();
  }

  /** Stays open. Node's `pipe` spares only the host's own standard streams from being ended. */
  override end(...args: unknown[]): this {
    if (typeof args.at(-1) === "function") this.once("finish", args.pop() as Callback);
    if (args[0] != null) this.write(args[0], args[1] as BufferEncoding);
    process.nextTick(() => this.emit("finish"));
    return this;
  }
}

export const createStdout = ({ kernel }: Scope): Writable => new Output(kernel, 1);
export const createStderr = ({ kernel }: Scope): Writable => new Output(kernel, 2);

export function createStdin({ kernel }: Scope): Readable {
  const stdin = new Readable({ read: () => void kernel.setImmediate(() => stdin.push(null)) });
  return Object.assign(stdin, { fd: 0, ref: () => stdin, unref: () => stdin });
}

/** Prints through `process.stdout` or `process.stderr` if the program has touched it, since it may have patched `write`. */
export function print({ kernel, lifecycle }: Scope, fd: 1 | 2, text: string): void {
  const slot = lifecycle.process && Object.getOwnPropertyDescriptor(lifecycle.process, fd === 1 ? "stdout" : "stderr");
  const stream = slot?.value as Writable | undefined;
  if (stream === undefined) kernel.print(fd, text);
  else stream.write(text);
}

export const createTty = partlySimulated("tty", [], () => ({ isatty: () => false }));
