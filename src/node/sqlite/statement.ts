/** A prepared statement, as both drivers need it. */
import type { Connection } from "./connection";
import type { Library } from "./library";
import { bindValue, readColumn } from "./values";
import type { Decoding, SqlValue } from "./values";

export interface ColumnOrigin {
  name: string;
  column: string | null;
  table: string | null;
  database: string | null;
  type: string | null;
}

/** A step, with the row that it gives. */
const STEP_UNITS = 200;
const STATUS_REPREPARED = 5;

export class Statement {
  readonly sql: string;
  private readonly library: Library;
  private names: { preparations: number; list: string[] } | undefined;
  private parameters: (string | null)[] | undefined;

  /** `handle` is zero once it is closed. */
  constructor(
    readonly connection: Connection,
    public handle: number,
  ) {
    const library = (this.library = connection.library);
    this.sql = library.heap.text(library.api.sqlite3_sql(handle));
    connection.dependents.add(this);
    connection.defaults.prepared(this.sql);
  }

  /** The name of each parameter with its prefix, or null for a bare `?`. The first has index 1 in SQLite. */
  get parameterNames(): readonly (string | null)[] {
    const { api, heap } = this.library;
    return (this.parameters ??= Array.from({ length: api.sqlite3_bind_parameter_count(this.handle) }, (_, index) =>
      heap.textOrNull(api.sqlite3_bind_parameter_name(this.handle, index + 1)),
    ));
  }

  get columnCount(): number {
    return this.library.api.sqlite3_column_count(this.handle);
  }

  /** A change of the schema can change them, so ask after a step. */
  get columnNames(): readonly string[] {
    const { api, heap } = this.library;
    const preparations = api.sqlite3_stmt_status(this.handle, STATUS_REPREPARED, 0);
    if (this.names?.preparations !== preparations) {
      const name = (_: unknown, index: number): string => heap.text(api.sqlite3_column_name(this.handle, index));
      this.names = { preparations, list: Array.from({ length: this.columnCount }, name) };
    }
    return this.names.list;
  }

  get origins(): ColumnOrigin[] {
    const { api, heap } = this.library;
    return this.columnNames.map((name, index) => ({
      name,
      column: heap.textOrNull(api.sqlite3_column_origin_name(this.handle, index)),
      table: heap.textOrNull(api.sqlite3_column_table_name(this.handle, index)),
      database: heap.textOrNull(api.sqlite3_column_database_name(this.handle, index)),
      type: heap.textOrNull(api.sqlite3_column_decltype(this.handle, index)),
    }));
  }

  /** With its parameters filled in. Null if that would be too long. */
  get expandedSql(): string | null {
    const { api, heap } = this.library;
    const address = api.sqlite3_expanded_sql(this.handle);
    const text = heap.textOrNull(address);
    api.sqlite3_free(address);
    return text;
  }

  bind(index: number, value: SqlValue): number {
    return bindValue(this.library, this.handle, index, value);
  }

  clearBindings(): void {
    this.library.api.sqlite3_clear_bindings(this.handle);
  }

  /** `work` makes its first step, and perhaps all. */
  execute<T>(work: () => T): T {
    const { connection } = this;
    return connection.perform(
      "statement",
      () => this.expandedSql ?? this.sql,
      () => {
        connection.defaults.followJournalMode();
        const result = work();
        connection.defaults.ran(this.sql);
        return result;
      },
    );
  }

  /** `work` makes a later step, or resets it. */
  resume<T>(work: () => T): T {
    return this.connection.perform("other", () => this.sql, work);
  }

  /** Like `reset`, only inside `execute` or `resume`. Both give SQLite's result code. */
  step(): number {
    this.library.spend(STEP_UNITS);
    return this.library.api.sqlite3_step(this.handle);
  }

  reset(): number {
    return this.library.api.sqlite3_reset(this.handle);
  }

  value(column: number, decoding: Decoding): unknown {
    return readColumn(this.library, this.handle, column, decoding);
  }

  values(decoding: Decoding, count = this.columnCount): unknown[] {
    const values = [];
    for (let column = 0; column < count; column++) values.push(this.value(column, decoding));
    return values;
  }

  close(): void {
    const { library, handle } = this;
    this.handle = 0;
    this.connection.dependents.delete(this);
    library.enter(() => library.api.sqlite3_finalize(handle));
  }
}
