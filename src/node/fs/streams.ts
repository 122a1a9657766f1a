/**
 * `ReadStream` and `WriteStream` are Node's own. They touch files only through their `fs` option, which is always set
 * here, and they never see a FileHandle, for which they would ignore it.
 */
import nativeFs, { ReadStream, WriteStream } from "node:fs";
import { Readable, Writable } from "node:stream";
import { NO_HIDDEN_STATE } from "../../heap/classify";
import { restorable } from "../../heap/recording";
import { DEAD } from "../../sim/kernel";
import { warnOnce } from "../process/warnings";
import type { Scope } from "../scope";
import { toOptions } from "./arguments";
import { loadUtf8Stream } from "./borrowed";
import type { Callback } from "./drivers";
import { codedError } from "./errors";
import { FileHandle, RELEASE, RETAIN } from "./file-handle";

type FileStream = ReadStream | WriteStream;

/** A function, not a class: graceful-fs calls it with `apply`. */
interface StreamClass<Stream> {
  new (path: unknown, options: unknown): Stream;
  prototype: object;
}

/** The functions that a stream calls, done by a handle. */
function operationsOf(handle: FileHandle): object {
  const relay = (work: Promise<unknown>, callback: Callback): void => {
    work.then(
      (result) => callback(null, ...Object.values(result ?? {})),
      (error: unknown) => {
        if (error === DEAD) throw error;
        callback(error, 0);
      },
    );
  };
  const forward =
    (method: "read" | "write" | "writev" | "sync") =>
    (_fd: number, ...args: unknown[]): void => {
      const callback = args.pop() as Callback;
      relay(handle[method](...args), callback);
    };
  return {
    read: forward("read"),
    write: forward("write"),
    writev: forward("writev"),
    fsync: forward("sync"),
    close: (_fd: number, callback: Callback): void => {
      handle[RELEASE]();
      relay(handle.close(), callback);
    },
  };
}

function construct(
  Native: StreamClass<FileStream>,
  stream: FileStream,
  fs: object,
  path: unknown,
  given: unknown,
): void {
  const source = toOptions(given);
  const options: Record<string, unknown> = {};
  for (const name in source) options[name] = source[name];
  const handle = options.fd;
  if (handle instanceof FileHandle) {
    if (options.fs) throw codedError("ERR_METHOD_NOT_IMPLEMENTED", "The FileHandle with fs method is not implemented");
    options.fd = handle.fd;
    options.fs = operationsOf(handle);
  }
  options.fs ||= fs;
  Reflect.apply(Native, stream, [path, options]);
  if (handle instanceof FileHandle) {
    handle[RETAIN]();
    handle.on("close", () => stream.close());
  }
}

function derive(Own: object & { prototype: object }, Native: { prototype: object }, Base: object): void {
  Own.prototype = Object.create(Native.prototype, {
    constructor: { value: Own, writable: true, configurable: true },
  }) as object;
  Object.setPrototypeOf(Own, Base);
}

const NativeReadStream = ReadStream as unknown as StreamClass<ReadStream>;
const NativeWriteStream = WriteStream as unknown as StreamClass<WriteStream>;

function createReadStreamClass(fs: object): StreamClass<Readable> {
  function ReadStream(this: unknown, path: unknown, options: unknown): unknown {
    if (!(this instanceof ReadStream)) return Reflect.construct(ReadStream, [path, options]);
    return construct(NativeReadStream, this as FileStream, fs, path, options);
  }
  derive(ReadStream, NativeReadStream, Readable);
  return ReadStream as unknown as StreamClass<Readable>;
}

function createWriteStreamClass(fs: object): StreamClass<Writable> {
  function WriteStream(this: unknown, path: unknown, options: unknown): unknown {
    if (!(this instanceof WriteStream)) return Reflect.construct(WriteStream, [path, options]);
    return construct(NativeWriteStream, this as FileStream, fs, path, options);
  }
  derive(WriteStream, NativeWriteStream, Writable);
  return WriteStream as unknown as StreamClass<Writable>;
}

/** The constructors of one process, made on first use. A program may replace them. */
export class StreamClasses {
  readonly #scope: Scope;
  readonly #fs: () => object;
  readonly #made = restorable<{ Reader: StreamClass<Readable> | undefined; Writer: StreamClass<Writable> | undefined }>(
    { Reader: undefined, Writer: undefined },
  );

  constructor(scope: Scope, fs: () => object) {
    this.#scope = scope;
    this.#fs = fs;
  }

  get ReadStream(): StreamClass<Readable> {
    return (this.#made.Reader ??= createReadStreamClass(this.#fs()));
  }
  set ReadStream(value) {
    this.#made.Reader = value;
  }
  get WriteStream(): StreamClass<Writable> {
    return (this.#made.Writer ??= createWriteStreamClass(this.#fs()));
  }
  set WriteStream(value) {
    this.#made.Writer = value;
  }
  /** The other shared accessors of `fs` find their process here too. */
  warn(kind: string, message: string): void {
    warnOnce(this.#scope, kind, message);
  }

  get Utf8Stream(): unknown {
    return this.#scope.get(loadUtf8Stream);
  }

  [NO_HIDDEN_STATE](): void {}
}

type Holder = { _streamClasses: Record<string, unknown> };

/**
 * Shared by every process, because accessors of its own would make each `fs` thirty times dearer to build. They find
 * their process through a property with a plain name, which a clone of `fs` copies too.
 */
export const STREAM_ACCESSORS = ["ReadStream", "WriteStream", "FileReadStream", "FileWriteStream", "Utf8Stream"]
  .filter((name) => name in nativeFs)
  .map((name): [string, PropertyDescriptor] => {
    const kind = name.replace("File", "");
    function get(this: Holder): unknown {
      return this._streamClasses[kind];
    }
    function set(this: Holder, value: unknown): void {
      this._streamClasses[kind] = value;
    }
    return [name, { get, set, enumerable: true, configurable: true }];
  });
