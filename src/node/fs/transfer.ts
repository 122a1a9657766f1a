/** `read`, `write`, `readv` and `writev`: one system call each, whose short count is a success. */
import { Errno } from "../../types/syscall";
import { NODE_MAJOR } from "../version";
import { MAX_INT32, toBuffer, toBytes, toFd, toInteger, toObject, type Encoding } from "./arguments";
import { runLater, takeCallback } from "./drivers";
import { invalidType, invalidValue, outOfRange, systemError } from "./errors";
import { attempt, perform, type Caller, type Operation, type Steps } from "./steps";

const DEFAULT_READ_BYTES = 16384;
const MAX_INT64 = 2n ** 63n - 1n;

/** How many bytes moved, and the caller's buffer, buffers or string. */
export interface Transfer {
  count: number;
  buffer: unknown;
}

/** Anything but a whole number from 0 up means the descriptor's own position. */
function loosePosition(position: unknown): number | null {
  return Number.isSafeInteger(position) && (position as number) >= 0 ? (position as number) : null;
}

function readPosition(caller: Caller, position: unknown, length: number): number | null {
  if (position == null || (caller.form === "promise" && NODE_MAJOR < 22)) return loosePosition(position);
  if (typeof position === "number") return loosePosition(toInteger(position, "position", -1));
  if (typeof position !== "bigint") throw invalidType("position", "of type bigint or integer", position);
  const [min, max] = NODE_MAJOR < 22 ? [-MAX_INT64 - 1n, MAX_INT64] : [-1n, MAX_INT64 - BigInt(length)];
  if (position < min || position > max) throw outOfRange("position", `>= ${min} && <= ${max}`, position);
  return position < 0n ? null : Number(position);
}

export function* read(caller: Caller, descriptor: unknown, ...args: unknown[]): Steps<Transfer> {
  const fd = toFd(descriptor);
  let [buffer, offset, length, position] = args;
  if (caller.form !== "sync" && !ArrayBuffer.isView(buffer) && args.length <= 1) {
    ({ buffer = Buffer.alloc(DEFAULT_READ_BYTES), offset, length, position } = toObject(buffer ?? undefined));
  } else if (typeof offset === "object" ? offset !== null : args.length === 2 && caller.form !== "promise") {
    ({ offset, length, position } = toObject(offset));
  } else if (offset !== null && args.length > 2 && caller.form !== "promise") length ??= 0;
  if (!ArrayBuffer.isView(buffer))
    throw invalidType("buffer", "an instance of Buffer, TypedArray, or DataView", buffer);
  const start = toInteger(offset ?? 0, "offset", 0);
  const room = buffer.byteLength - start;
  const wanted = length === undefined || (length === null && caller.form === "promise") ? room : (length as number) | 0;
  if (NODE_MAJOR >= 24) readPosition(caller, position, wanted);
  if (wanted === 0) return { count: 0, buffer };
  if (buffer.byteLength === 0) throw invalidValue("buffer", buffer, "is empty and cannot be written");
  if (wanted < 0) throw outOfRange("length", ">= 0", wanted);
  if (wanted > room) throw outOfRange("length", `<= ${room}`, wanted);
  const bytes = yield* perform({ name: "read", fd, length: wanted, position: readPosition(caller, position, wanted) });
  toBuffer(buffer).set(bytes, start);
  return { count: bytes.length, buffer };
}

function slice(buffer: ArrayBufferView, offset: unknown, length: unknown): Uint8Array {
  const start = toInteger(offset ?? 0, "offset", 0);
  const room = buffer.byteLength - start;
  if (room < 0) throw outOfRange("offset", `<= ${buffer.byteLength}`, start);
  if (typeof length !== "number") return toBuffer(buffer).subarray(start);
  if (length > room) throw outOfRange("length", `<= ${room}`, length);
  if (length < 0) throw outOfRange("length", ">= 0", length);
  return toBuffer(buffer).subarray(start, start + toInteger(length, "length", 0, MAX_INT32));
}

export function* write(caller: Caller, descriptor: unknown, buffer: unknown, ...args: unknown[]): Steps<Transfer> {
  const fd = toFd(descriptor);
  let data: Uint8Array;
  let position: unknown;
  if (ArrayBuffer.isView(buffer)) {
    if (caller.form === "promise" && buffer.byteLength === 0) return { count: 0, buffer };
    let offset: unknown;
    let length: unknown;
    // As in Node, a null offset is an empty options object: the length and position after it are ignored.
    if (typeof args[0] === "object") ({ offset, length, position } = toObject(args[0] ?? undefined));
    else [offset, length, position] = args;
    data = slice(buffer, offset, length);
  } else {
    position = args[0];
    const encoding: Encoding = Buffer.isEncoding(args[1] as string) ? (args[1] as BufferEncoding) : "utf8";
    data = toBytes(buffer, encoding, "buffer");
    const { length } = buffer as string;
    if (encoding === "hex" && length % 2 !== 0) {
      throw invalidValue("encoding", encoding, `is invalid for data of length ${length}`);
    }
  }
  return { count: yield* perform({ name: "write", fd, data, position: loosePosition(position) }), buffer };
}

function toBuffers(buffers: unknown): Buffer[] {
  if (!Array.isArray(buffers) || !buffers.every((buffer) => ArrayBuffer.isView(buffer))) {
    throw invalidType("buffers", "an ArrayBufferView[]", buffers);
  }
  return buffers.map(toBuffer);
}

export function* readv(_: Caller, descriptor: unknown, buffers: unknown, position: unknown): Steps<Transfer> {
  const fd = toFd(descriptor);
  const parts = toBuffers(buffers);
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  const bytes = yield* attempt({ name: "read", fd, length, position: loosePosition(position) });
  if (bytes instanceof Errno) {
    // Unlike `read`, `readv` returns before it looks at the file if there is no room to fill.
    if (bytes.code === "EISDIR" && length === 0 && parts.length > 1) return { count: 0, buffer: buffers };
    throw systemError(bytes.code, "read");
  }
  let start = 0;
  for (const part of parts) {
    part.set(bytes.subarray(start, start + part.length));
    start += part.length;
  }
  return { count: bytes.length, buffer: buffers };
}

export function* writev(_: Caller, descriptor: unknown, buffers: unknown, position: unknown): Steps<Transfer> {
  const fd = toFd(descriptor);
  const parts = toBuffers(buffers);
  const [first] = parts;
  if (first === undefined) return { count: 0, buffer: buffers };
  const data = parts.length === 1 ? first : Buffer.concat(parts);
  return { count: yield* perform({ name: "write", fd, data, position: loosePosition(position) }), buffer: buffers };
}

/** The callback of a transfer gets the count and the buffer, even after an error. */
export function callBackWithBuffer(caller: Caller, operation: Operation<Transfer>, args: unknown[]): void {
  toFd(args[0]);
  const callback = takeCallback(args);
  runLater(
    caller.kernel,
    operation(caller, ...args),
    ({ count, buffer }) => callback(null, count, buffer),
    (error) => callback(error, 0, args[1]),
  );
}
