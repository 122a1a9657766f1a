/** Values on their way between JavaScript and SQLite. Each driver decides what is valid, and how integers and blobs look. */
import type { Library } from "./library";
import { TRANSIENT } from "./wasm/api";

export type SqlValue = null | number | bigint | string | ArrayBufferView;

export interface Decoding {
  integer(value: bigint): unknown;
  /** `bytes` must be copied. */
  blob(bytes: Uint8Array): unknown;
}

const [INTEGER, FLOAT, TEXT, BLOB] = [1, 2, 3, 4];
const COPIED_BYTES_PER_UNIT = 8;

export const fitsInt64 = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

export const isInt32 = (value: unknown): value is number => typeof value === "number" && Object.is(value | 0, value);

/** Apart from a bigint's range. */
export function isSqlValue(value: unknown): value is SqlValue {
  const type = typeof value;
  return value === null || type === "number" || type === "string" || type === "bigint" || ArrayBuffer.isView(value);
}

function decodeBytes(library: Library, type: number, address: number, length: number, decoding: Decoding): unknown {
  library.spend(length / COPIED_BYTES_PER_UNIT);
  if (type === BLOB) return decoding.blob(library.heap.range(address, length));
  return library.heap.text(address, length);
}

export function readColumn(library: Library, statement: number, column: number, decoding: Decoding): unknown {
  const { api } = library;
  const type = api.sqlite3_column_type(statement, column);
  if (type === INTEGER) return decoding.integer(api.sqlite3_column_int64(statement, column));
  if (type === FLOAT) return api.sqlite3_column_double(statement, column);
  if (type !== TEXT && type !== BLOB) return null;
  const address = (type === TEXT ? api.sqlite3_column_text : api.sqlite3_column_blob)(statement, column);
  return decodeBytes(library, type, address, api.sqlite3_column_bytes(statement, column), decoding);
}

export function readArguments(library: Library, count: number, vector: number, decoding: Decoding): unknown[] {
  const { api } = library;
  return Array.from({ length: count }, (_, index) => {
    const value = library.heap.int(vector + 4 * index);
    const type = api.sqlite3_value_type(value);
    if (type === INTEGER) return decoding.integer(api.sqlite3_value_int64(value));
    if (type === FLOAT) return api.sqlite3_value_double(value);
    if (type !== TEXT && type !== BLOB) return null;
    const address = (type === TEXT ? api.sqlite3_value_text : api.sqlite3_value_blob)(value);
    return decodeBytes(library, type, address, api.sqlite3_value_bytes(value), decoding);
  });
}

/** Gives SQLite's result code. */
export function bindValue(library: Library, statement: number, index: number, value: SqlValue): number {
  const { api } = library;
  if (value === null) return api.sqlite3_bind_null(statement, index);
  if (typeof value === "number") return api.sqlite3_bind_double(statement, index, value);
  if (typeof value === "bigint") return api.sqlite3_bind_int64(statement, index, value);
  const bind = typeof value === "string" ? api.sqlite3_bind_text : api.sqlite3_bind_blob;
  return library.withCopy(value, (address, length) => {
    library.spend(length / COPIED_BYTES_PER_UNIT);
    return bind(statement, index, address, length, TRANSIENT);
  });
}

export function setResult(library: Library, context: number, value: SqlValue): void {
  const { api } = library;
  if (value === null) api.sqlite3_result_null(context);
  else if (typeof value === "number") api.sqlite3_result_double(context, value);
  else if (typeof value === "bigint") api.sqlite3_result_int64(context, value);
  else {
    const set = typeof value === "string" ? api.sqlite3_result_text : api.sqlite3_result_blob;
    library.withCopy(value, (address, length) => set(context, address, length, TRANSIENT));
  }
}

export function setError(library: Library, context: number, message: string): void {
  library.withCopy(message, (address, length) => library.api.sqlite3_result_error(context, address, length));
}
