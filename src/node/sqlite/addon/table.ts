/** `db.table()`: read-only virtual tables whose rows come from a generator. Offsets are those of SQLite's structs on wasm32. */
import type { Callback, Library } from "../library";
import { readArguments } from "../values";
import { CONSTRAINT, ERROR, OK } from "../wasm/api";
import { answer, decodingOf } from "./context";
import type { DatabaseState } from "./database-state";

type Rows = (...args: unknown[]) => Iterator<unknown[]>;
/** As the package's own JavaScript makes it. `safeIntegers` is 2 for the connection's setting. */
type Definition = [sql: string, rows: Rows, parameters: string[], safeIntegers: number, directOnly: boolean];
export type TableFactory = (...args: string[]) => Definition;

interface Module {
  database: DatabaseState;
  name: string;
  factory: TableFactory;
}

interface Table extends Module {
  rows: Rows;
  parameters: string[];
  safeIntegers: boolean;
}

interface Cursor {
  table: Table;
  iterator?: Iterator<unknown[]>;
  row?: unknown[] | undefined;
  rowid: number;
}

/** A `sqlite3_vtab` or a `sqlite3_vtab_cursor`, and then the number of its JavaScript side. */
const ID_OFFSET = 12;
const ERROR_OFFSET = 8;
const MODULE_BYTES = 100;
const INDEX = { count: 0, constraints: 4, usage: 16, number: 20, cost: 40, rows: 48 };
const [CONSTRAINT_BYTES, USAGE_BYTES] = [12, 8];
const [OP_EQUALS, OP_LIMIT, OP_OFFSET] = [2, 73, 74];
const VTAB_DIRECT_ONLY = 3;
/** So high that SQLite avoids running the generator inside a loop. */
const SCAN_COST = 1_000_000_000;

const method = (parameters: number, run: Callback["run"]): Callback => ({ parameters, returns: true, run });
const sideOf = <T>(library: Library, address: number): T => library.lookUp<T>(library.heap.int(address + ID_OFFSET));

function create(library: Library, side: Table | Cursor, result: number): number {
  const { address } = library.allocate(new Uint8Array(ID_OFFSET + 4));
  library.heap.setInt(address + ID_OFFSET, library.register(side));
  library.heap.setInt(result, address);
  return OK;
}

const destroy = method(1, (library, address) => {
  library.unregister(library.heap.int(address + ID_OFFSET));
  library.api.sqlite3_free(address);
  return OK;
});

const connect: Callback["run"] = (library, db, id, count, vector, result, error) => {
  const { api, heap } = library;
  const module = library.lookUp<Module>(id);
  const { database, factory } = module;
  const args = Array.from({ length: count }, (_, index) => heap.text(heap.int(vector + 4 * index)));
  const defined = database.connection.callBack(() => factory(...args));
  if (!defined) return ERROR;
  const [sql, rows, parameters, integers, directOnly] = defined.value;
  if (library.withCopy(sql, (text) => api.sqlite3_declare_vtab(db, text)) !== OK) {
    heap.setInt(error, library.allocate(`failed to declare virtual table "${args[2]}"`).address);
    return ERROR;
  }
  if (directOnly) api.sqlite3__wasm_vtab_config(db, VTAB_DIRECT_ONLY, 0);
  return create(library, { ...module, rows, parameters, safeIntegers: database.wantsSafeIntegers(integers) }, result);
};

/** Has SQLite pass each parameter that the query gives. The plan's number has a bit for each. */
const bestIndex = method(2, (library, address, info) => {
  const { heap } = library;
  const { parameters } = sideOf<Table>(library, address);
  const given = new Map<number, number>();
  for (let index = 0; index < heap.int(info + INDEX.count); index++) {
    const constraint = heap.int(info + INDEX.constraints) + index * CONSTRAINT_BYTES;
    const [column, op, usable] = [heap.int(constraint), heap.bytes[constraint + 4], heap.bytes[constraint + 5]];
    if (op === OP_LIMIT || op === OP_OFFSET || column < 0 || column >= parameters.length) continue;
    if (op !== OP_EQUALS) {
      const message = `virtual table parameter "${parameters[column]}" can only be constrained by the '=' operator`;
      heap.setInt(address + ERROR_OFFSET, library.allocate(message).address);
      return ERROR;
    }
    if (!usable) return CONSTRAINT;
    if (!given.has(column)) given.set(column, index);
  }
  let bits = 0;
  for (const [place, [column, index]] of [...given].sort(([a], [b]) => a - b).entries()) {
    const usage = heap.int(info + INDEX.usage) + index * USAGE_BYTES;
    heap.setInt(usage, place + 1);
    heap.bytes[usage + 4] = 1;
    bits |= 1 << column;
  }
  const cost = Math.floor(SCAN_COST / (given.size + 1));
  heap.setInt(info + INDEX.number, bits);
  heap.view.setFloat64(info + INDEX.cost, cost, true);
  heap.setLong(info + INDEX.rows, cost);
  return OK;
});

function withCursor(library: Library, address: number, work: (cursor: Cursor) => void): number {
  const cursor = sideOf<Cursor>(library, address);
  return cursor.table.database.connection.callBack(() => work(cursor)) ? OK : ERROR;
}

function advance(cursor: Cursor): void {
  const next = cursor.iterator?.next();
  cursor.row = next?.done ? undefined : next?.value;
  cursor.rowid += 1;
}

const filter = method(5, (library, address, bits, _name, count, vector) =>
  withCursor(library, address, (cursor) => {
    const { rows, parameters, safeIntegers } = cursor.table;
    const values = readArguments(library, count, vector, decodingOf(safeIntegers));
    [cursor.row, cursor.rowid] = [undefined, 0];
    // Nothing equals NULL.
    if (values.includes(null)) return;
    cursor.iterator = rows(...parameters.map((_, column) => (bits & (1 << column) ? values.shift() : undefined)));
    advance(cursor);
  }),
);

/** From `xCreate` to `xRowid`. A table whose first two are one function could be used without being created. */
const METHODS: readonly Callback[] = [
  method(6, connect),
  method(6, connect),
  bestIndex,
  destroy,
  destroy,
  method(2, (library, address, result) => create(library, { table: sideOf(library, address), rowid: 0 }, result)),
  destroy,
  filter,
  method(1, (library, address) => withCursor(library, address, advance)),
  method(1, (library, address) => Number(sideOf<Cursor>(library, address).row === undefined)),
  method(3, (library, address, context, column) =>
    withCursor(library, address, ({ table, row }) =>
      answer(library, context, `Virtual table module "${table.name}" yielded`, row?.[column]),
    ),
  ),
  method(2, (library, address, result) => (library.heap.setLong(result, sideOf<Cursor>(library, address).rowid), OK)),
];

/** An `eponymous` table exists under the module's name, and cannot be created. */
export function defineTable(database: DatabaseState, factory: TableFactory, name: string, eponymous: boolean): void {
  const { connection } = database;
  const { library } = connection;
  const { address } = library.allocate(new Uint8Array(MODULE_BYTES));
  METHODS.forEach((callback, index) => {
    if (index > 0 || !eponymous) library.heap.setInt(address + 4 * (index + 1), library.pointerTo(callback));
  });
  const id = library.register({ database, name, factory } satisfies Module);
  connection.check(
    library.withCopy(name, (text) => library.api.sqlite3_create_module_v2(connection.handle, text, address, id, 0)),
  );
}
