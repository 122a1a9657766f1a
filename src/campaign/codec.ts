/**
 * Arguments as JSON, and back, exactly. What JSON can say stays as it is. The rest becomes `{ "$": type, "value": ... }`,
 * and so does an object that has a "$" key of its own.
 */
import { types } from "node:util";
import { MAX_DEPTH_LEVELS, put } from "../oracle/copy";

const VIEWS = {
  Int8Array,
  Uint8Array,
  Uint8ClampedArray,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
  BigInt64Array,
  BigUint64Array,
  DataView,
} as const;
const NUMBERS: Readonly<Record<string, number>> = { NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };
const MAX_SPARSE_LENGTH = 2 ** 32 - 1;

export class UnreadableValue extends Error {}

const tooDeep = (): Error => new UnreadableValue(`a value is nested more than ${MAX_DEPTH_LEVELS} levels deep`);
const tag = ($: string, value?: unknown): object => (value === undefined ? { $ } : { $, value });
const base64 = (view: ArrayBufferView): string =>
  Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString("base64");
const pairs = (entries: Iterable<[unknown, unknown]>): unknown[] => Array.from(entries, (entry) => entry.map(encode));

export function encode(value: unknown): unknown {
  if (value === undefined) return tag("undefined");
  if (typeof value === "bigint") return tag("bigint", String(value));
  if (typeof value === "number" && Object.is(value, -0)) return tag("number", "-0");
  if (typeof value === "number" && !Number.isFinite(value)) return tag("number", String(value));
  return typeof value === "object" && value !== null ? encodeObject(value) : value;
}

function encodeObject(value: object): unknown {
  if (Array.isArray(value)) {
    const entries = Object.entries(value);
    return entries.length === value.length ? value.map(encode) : tag("sparse", [value.length, pairs(entries)]);
  }
  if (types.isMap(value)) return tag("Map", pairs(value));
  if (types.isSet(value)) return tag("Set", Array.from(value, encode));
  if (types.isDate(value)) return tag("Date", Number.isNaN(value.getTime()) ? "invalid" : value.toISOString());
  if (types.isRegExp(value)) return tag("RegExp", [value.source, value.flags]);
  if (types.isBoxedPrimitive(value)) return tag("boxed", encode(value.valueOf()));
  if (types.isArrayBuffer(value)) return tag("ArrayBuffer", base64(new Uint8Array(value)));
  if (ArrayBuffer.isView(value)) return tag(Buffer.isBuffer(value) ? "Buffer" : value.constructor.name, base64(value));
  const entries = Object.entries(value);
  if (Object.getPrototypeOf(value) === null) return tag("bare", pairs(entries));
  if (Object.hasOwn(value, "$")) return tag("object", pairs(entries));
  return Object.fromEntries(entries.map(([key, item]) => [key, encode(item)]));
}

export function decode(json: unknown): unknown {
  try {
    return decodeAt(json, 0);
  } catch (error) {
    // The stack may run out before the bound is reached.
    throw error instanceof RangeError ? tooDeep() : error;
  }
}

function decodeAt(json: unknown, depth: number): unknown {
  if (typeof json !== "object" || json === null) return json;
  // One level of a Map takes three of JSON.
  if (depth > 3 * MAX_DEPTH_LEVELS) throw tooDeep();
  const inner = (item: unknown): unknown => decodeAt(item, depth + 1);
  if (Array.isArray(json)) return json.map(inner);
  if (!Object.hasOwn(json, "$"))
    return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, inner(item)]));
  const { $: type, value } = json as { $: unknown; value?: unknown };
  if (type === "undefined") return undefined;
  let decoded: unknown;
  try {
    decoded =
      typeof value === "string" && type !== "boxed"
        ? fromText(String(type), value)
        : fromParts(String(type), inner(value));
  } catch (error) {
    if (error instanceof UnreadableValue) throw error;
  }
  if (decoded === undefined) throw new UnreadableValue(`a value of type ${JSON.stringify(type)} cannot be read`);
  return decoded;
}

function fromText(type: string, text: string): unknown {
  if (type === "number") return Object.hasOwn(NUMBERS, text) ? NUMBERS[text] : undefined;
  if (type === "bigint") return /^-?\d+$/.test(text) ? BigInt(text) : undefined;
  if (type === "Date") return text === "invalid" || !Number.isNaN(Date.parse(text)) ? new Date(text) : undefined;
  const bytes = Buffer.from(text, "base64");
  if (bytes.toString("base64") !== text) return undefined;
  if (type === "Buffer") return bytes;
  const { buffer } = new Uint8Array(bytes);
  if (type === "ArrayBuffer") return buffer;
  return Object.hasOwn(VIEWS, type)
    ? new (VIEWS[type as keyof typeof VIEWS] as new (buffer: ArrayBuffer) => object)(buffer)
    : undefined;
}

function fromParts(type: string, parts: unknown): unknown {
  if (type === "boxed") return typeof parts === "object" || parts === undefined ? undefined : Object(parts);
  if (!Array.isArray(parts)) return undefined;
  const fill = (target: object, entries: unknown): object => {
    for (const [key, item] of entries as [unknown, unknown][]) put(target, String(key), item);
    return target;
  };
  if (type === "Map") return new Map(parts as [unknown, unknown][]);
  if (type === "Set") return new Set(parts);
  if (type === "RegExp") return new RegExp(String(parts[0]), String(parts[1]));
  if (type === "bare") return fill(Object.create(null) as object, parts);
  if (type === "object") return fill({}, parts);
  const [length, entries] = parts as unknown[];
  return type === "sparse" && typeof length === "number" && length <= MAX_SPARSE_LENGTH
    ? fill(new Array(length), entries)
    : undefined;
}
