/** `readFile`, `writeFile`, `appendFile` and `truncate`: several system calls each, so a fault can land inside. */
import { Errno } from "../../types/syscall";
import * as parse from "./arguments";
import type { Options } from "./arguments";
import { codedError, systemError, throwIfAborted } from "./errors";
import { type Flush, flushOf, flushOfHandle } from "./flush";
import { ftruncate, open } from "./metadata";
import { isFile } from "./stats";
import { attempt, perform, thenClose, type Caller, type Operation, type Steps } from "./steps";

/** The most that the async forms read, and the promise form writes, in one call. */
const CHUNK_BYTES = 512 * 1024;
const UNKNOWN_SIZE_SYNC_BYTES = 8192;
const UNKNOWN_SIZE_ASYNC_BYTES = 64 * 1024;

/** The promise forms take a FileHandle instead. */
const takesFd = (caller: Caller, file: unknown): file is number => caller.form !== "promise" && parse.isFd(file);

/** The sync forms have no signal. */
const signalOf = (caller: Caller, options: Options): AbortSignal | undefined =>
  caller.form === "sync" ? undefined : options.signal;

function* readToEnd(caller: Caller, fd: number, options: Options, endsAtError = false): Steps<string | Buffer> {
  const { encoding } = options;
  const signal = signalOf(caller, options);
  const sync = caller.form === "sync";
  let size = 0;
  if (caller.form === "promise") throwIfAborted(signal);
  if (!sync || (encoding !== "utf8" && encoding !== "utf-8")) {
    const status = yield* perform({ name: "fstat", fd });
    if (isFile(status)) size = status.size;
  }
  if (size > parse.MAX_INT32) {
    throw codedError("ERR_FS_FILE_TOO_LARGE", `File size (${size}) is greater than 2 GiB`, RangeError);
  }
  const unknownSizeBytes = sync ? UNKNOWN_SIZE_SYNC_BYTES : UNKNOWN_SIZE_ASYNC_BYTES;
  const chunks: Uint8Array[] = [];
  let total = 0;
  while (size === 0 || total < size) {
    throwIfAborted(signal);
    const length = size === 0 ? unknownSizeBytes : Math.min(size - total, sync ? size : CHUNK_BYTES);
    const chunk = yield* attempt({ name: "read", fd, length, position: null });
    if (chunk instanceof Errno && !endsAtError) throw systemError(chunk.code, "read");
    if (chunk instanceof Errno || chunk.length === 0) break;
    chunks.push(chunk);
    total += chunk.length;
  }
  if (!encoding) return ownCopy(chunks, total);
  const bytes = chunks.length === 1 ? parse.toBuffer(chunks[0] as Uint8Array) : Buffer.concat(chunks, total);
  return bytes.toString(encoding as BufferEncoding);
}

/** Not from Buffer's pool, whose offsets and other bytes depend on earlier runs. */
function ownCopy(chunks: readonly Uint8Array[], total: number): Buffer {
  const bytes = Buffer.alloc(total);
  let start = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, start);
    start += chunk.length;
  }
  return bytes;
}

export const readHandle: Operation = (caller, fd, options) =>
  readToEnd(caller, parse.toFd(fd), parse.toOptions(options));

export function* readFile(caller: Caller, file: unknown, given: unknown): Steps<string | Buffer> {
  const options = parse.toOptions(given);
  // Given a descriptor, Node's callback form drops the error of a read and returns what it has so far.
  if (takesFd(caller, file)) return yield* readToEnd(caller, parse.toFd(file), options, caller.form === "callback");
  throwIfAborted(signalOf(caller, options));
  const fd = yield* open(caller, file, options.flag);
  return yield* thenClose(caller, fd, readToEnd(caller, fd, options));
}

function* writeBytes(
  caller: Caller,
  fd: number,
  bytes: Uint8Array,
  signal: AbortSignal | undefined,
  flush: Flush,
): Steps<void> {
  // Only the callback form makes a call for no bytes.
  if (bytes.length === 0 && caller.form !== "callback") return;
  const limit = caller.form === "promise" ? CHUNK_BYTES : Infinity;
  const ignoredFlush = flush === "yes" || flush === "no" ? undefined : flush;
  let written = 0;
  do {
    throwIfAborted(signal);
    const data = written === 0 && bytes.length <= limit ? bytes : bytes.subarray(written, written + limit);
    written += yield* perform({ name: "write", fd, data, position: null, ignoredFlush });
  } while (written < bytes.length);
}

type Source = Iterable<unknown> | AsyncIterable<unknown>;

function isSource(data: unknown): data is Source {
  if (typeof data !== "object" || data === null || ArrayBuffer.isView(data)) return false;
  return Symbol.asyncIterator in data || Symbol.iterator in data;
}

/** Gives sync and async sources one shape, and ends the source if the writing stops early. */
async function* chunksOf(source: Source): AsyncGenerator<unknown, void> {
  for await (const chunk of source) yield chunk;
}

function* writeSource(
  caller: Caller,
  fd: number,
  source: Source,
  { encoding, signal }: Options,
  flush: Flush,
): Steps<void> {
  const chunks = chunksOf(source);
  const next = (): { name: "await"; value: unknown } => ({ name: "await", value: chunks.next() });
  try {
    for (let step = (yield next()) as IteratorResult<unknown>; !step.done; step = (yield next()) as typeof step) {
      throwIfAborted(signal);
      const chunk = step.value as string;
      const bytes = ArrayBuffer.isView(chunk)
        ? parse.toBuffer(chunk)
        : Buffer.from(chunk, (encoding || "utf8") as "utf8");
      yield* writeBytes(caller, fd, bytes, signal, flush);
      throwIfAborted(signal);
    }
  } catch (error) {
    yield { name: "await", value: chunks.throw(error).catch(() => undefined) };
    throw error;
  }
}

function toContent(caller: Caller, data: unknown, options: Options): Uint8Array | Source {
  return caller.form === "promise" && isSource(data) ? data : parse.toBytes(data, options.encoding);
}

function* writeContent(
  caller: Caller,
  fd: number,
  content: Uint8Array | Source,
  options: Options,
  flush: Flush,
): Steps<void> {
  const signal = signalOf(caller, options);
  throwIfAborted(signal);
  if (ArrayBuffer.isView(content)) yield* writeBytes(caller, fd, content as Uint8Array, signal, flush);
  else yield* writeSource(caller, fd, content, options, flush);
  if (flush === "yes") yield* perform({ name: "fsync", fd });
}

export const writeHandle: Operation = (caller, fd, data, given) => {
  const options = parse.toOptions(given);
  const flush = flushOfHandle(options);
  return writeContent(caller, parse.toFd(fd), toContent(caller, data, options), options, flush);
};

function* store(caller: Caller, file: unknown, data: unknown, given: unknown, defaultFlag: string): Steps<void> {
  const options = parse.toOptions(given);
  const flush = flushOf(caller, data, options);
  const content = toContent(caller, data, options);
  if (takesFd(caller, file)) return yield* writeContent(caller, parse.toFd(file), content, options, flush);
  throwIfAborted(signalOf(caller, options));
  const fd = yield* open(caller, file, options.flag || defaultFlag, options.mode);
  yield* thenClose(caller, fd, writeContent(caller, fd, content, options, flush));
}

export const writeFile: Operation = (caller, file, data, options) => store(caller, file, data, options, "w");
export const appendFile: Operation = (caller, file, data, options) => store(caller, file, data, options, "a");

export function* truncate(caller: Caller, file: unknown, length: unknown = 0): Steps<unknown> {
  if (takesFd(caller, file)) return yield* ftruncate(caller, file, length);
  if (caller.form === "callback") parse.toInteger(length, "len");
  const fd = yield* open(caller, file, "r+");
  return yield* thenClose(caller, fd, ftruncate(caller, fd, length));
}

/** Reads the file at once, where Node would read it when the Blob is used. */
export function* openAsBlob(caller: Caller, path: unknown, given: unknown): Steps<Blob> {
  const type = String(parse.toObject(given).type || "");
  const file = parse.toPath(path);
  try {
    yield* perform({ name: "stat", path: file });
  } catch {
    throw codedError("ERR_INVALID_ARG_VALUE", "Unable to open file as blob", TypeError);
  }
  return new Blob([yield* readFile(caller, file, undefined)], { type });
}
