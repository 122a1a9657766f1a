/** The part of SQLite's C interface that is used, as the WebAssembly build exports it. Pointers and C ints are numbers. */

type CFunction = (...args: number[]) => number;

type Plain =
  | `aggregate_context`
  | `backup_${"init" | "step" | "finish" | "remaining" | "pagecount"}`
  | `bind_${"blob" | "double" | "null" | "text" | `parameter_${"count" | "name" | "index"}`}`
  | `column_${"blob" | "bytes" | "count" | "decltype" | "double" | "name" | "text" | "type"}`
  | `column_${"database" | "origin" | "table"}_name`
  | `create_${"function_v2" | "module_v2" | "window_function"}`
  | `result_${"blob" | "double" | "error" | "null" | "text"}`
  | `value_${"blob" | "bytes" | "double" | "text" | "type"}`
  | `_wasm_${"db_config_ip" | "vtab_config"}`
  | "busy_timeout"
  | "changes"
  | "clear_bindings"
  | "close_v2"
  | "db_filename"
  | "db_name"
  | "declare_vtab"
  | "errmsg"
  | "errstr"
  | "exec"
  | "expanded_sql"
  | "extended_errcode"
  | "extended_result_codes"
  | "finalize"
  | "free"
  | "get_autocommit"
  | "limit"
  | "malloc"
  | "open_v2"
  | "prepare_v3"
  | "progress_handler"
  | "randomness"
  | "reset"
  | "serialize"
  | "set_authorizer"
  | "sql"
  | "step"
  | "stmt_readonly"
  | "stmt_status"
  | "total_changes"
  | "user_data"
  | "vfs_find"
  | "vfs_register";

export interface Api
  extends
    Record<`sqlite3_${Plain}`, CFunction>,
    Record<`sqlite3session_${"attach" | "changeset" | "create" | "delete" | "patchset"}`, CFunction> {
  sqlite3_bind_int64(statement: number, index: number, value: bigint): number;
  sqlite3_column_int64(statement: number, column: number): bigint;
  sqlite3_deserialize(db: number, schema: number, data: number, size: bigint, room: bigint, flags: number): number;
  sqlite3_last_insert_rowid(db: number): bigint;
  sqlite3_result_int64(context: number, value: bigint): void;
  sqlite3_value_int64(value: number): bigint;
  sqlite3changeset_apply: CFunction;

  __indirect_function_table: {
    get(index: number): CFunction;
    set(index: number, value: unknown): void;
    grow(count: number): number;
  };
  __wasm_call_ctors(): void;
  emscripten_stack_get_current(): number;
  _emscripten_stack_restore(pointer: number): void;
}

export const OK = 0;
export const ERROR = 1;
export const ABORT = 4;
export const BUSY = 5;
export const LOCKED = 6;
export const TOOBIG = 18;
export const CONSTRAINT = 19;
export const MISUSE = 21;
export const RANGE = 25;
export const ROW = 100;
export const DONE = 101;

export const OPEN_READONLY = 0x1;
export const OPEN_READWRITE = 0x2;
export const OPEN_CREATE = 0x4;
export const OPEN_URI = 0x40;

export const DBCONFIG_ENABLE_FKEY = 1002;
export const DBCONFIG_DEFENSIVE = 1010;
export const DBCONFIG_DQS_DML = 1013;
export const DBCONFIG_DQS_DDL = 1014;

/** As a destructor: SQLite copies the data at once. */
export const TRANSIENT = -1;
