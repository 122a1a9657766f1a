/** `StatementSync` and its iterator. */
import type { NativeShape } from "../native-class";
import type { Statement } from "../statement";
import { fitsInt64, isSqlValue } from "../values";
import { DONE, ROW } from "../wasm/api";
import { required } from "./arguments";
import type { Options } from "./arguments";
import { bare, decodingOf, invalidState, invalidType, invalidValue, isObject, sqliteError } from "./context";
import type { Context } from "./context";

export interface StatementSettings {
  readBigInts: boolean;
  returnArrays: boolean;
  allowBareNamedParameters: boolean;
  allowUnknownNamedParameters: boolean;
}

export const DEFAULT_SETTINGS: Readonly<StatementSettings> = {
  readBigInts: false,
  returnArrays: false,
  allowBareNamedParameters: true,
  allowUnknownNamedParameters: false,
};

export function readSettings(options: Options, defaults: StatementSettings): StatementSettings {
  const settings = { ...defaults };
  for (const key of Object.keys(settings) as (keyof StatementSettings)[])
    settings[key] = options.flag(key, defaults[key]);
  return settings;
}

export class StatementState {
  /** How often it has been started. An iterator is good for one start. */
  starts = 0;
  private knownNames: Map<string, string> | undefined;

  /** Text without a statement gives none, which counts as finalized. */
  constructor(
    readonly context: Context,
    private readonly prepared: Statement | undefined,
    readonly settings: StatementSettings,
  ) {}

  get isFinalized(): boolean {
    return !this.prepared?.handle;
  }

  get statement(): Statement {
    if (this.isFinalized) throw invalidState("statement has been finalized");
    return this.prepared as Statement;
  }

  /** Ends what an iterator has left under way. */
  rewind(): this {
    const { statement } = this;
    this.starts += 1;
    statement.resume(() => statement.connection.check(statement.reset()));
    return this;
  }

  bindAll(args: readonly unknown[]): this {
    const { statement } = this;
    statement.clearBindings();
    const [first] = args;
    const hasNames = isObject(first) && !ArrayBuffer.isView(first);
    if (hasNames) this.bindNamed(first);
    const names = statement.parameterNames;
    let index = 0;
    for (const value of hasNames ? args.slice(1) : args) {
      while (names[index] != null && !names[index]?.startsWith("?")) index += 1;
      this.bind(++index, value);
    }
    return this;
  }

  bind(index: number, value: unknown): void {
    if (!isSqlValue(value)) throw invalidType(`Provided value cannot be bound to SQLite parameter ${index}.`);
    if (typeof value === "bigint" && !fitsInt64(value)) throw invalidValue("BigInt value is too large to bind.");
    this.statement.connection.check(this.statement.bind(index, value));
  }

  run(): object {
    const { statement } = this;
    const { connection } = statement;
    statement.execute(() => (statement.step(), connection.check(statement.reset())));
    const { api } = connection.library;
    const convert = this.settings.readBigInts ? BigInt : Number;
    return {
      changes: convert(api.sqlite3_changes(connection.handle)),
      lastInsertRowid: convert(api.sqlite3_last_insert_rowid(connection.handle)),
    };
  }

  get(): unknown {
    return this.runAndReset(() => (this.step() && this.statement.columnCount > 0 ? this.row() : undefined));
  }

  all(): unknown[] {
    return this.runAndReset(() => {
      const rows = [];
      // As in Node, a change of the schema that the first step discovers adds no column.
      const { columnCount } = this.statement;
      while (this.step()) rows.push(this.row(columnCount));
      return rows;
    });
  }

  iterate(): object {
    return this.context.expose(new IteratorState(this));
  }

  /** Whether it has a row. */
  step(): boolean {
    const code = this.statement.step();
    if (code !== ROW && code !== DONE) throw this.statement.connection.error();
    return code === ROW;
  }

  row(columnCount = this.statement.columnCount): object {
    const { statement, settings } = this;
    const values = statement.values(decodingOf(settings.readBigInts), columnCount);
    if (settings.returnArrays) return values;
    const row = Object.create(null) as Record<string, unknown>;
    const names = statement.columnNames;
    if (names.length < columnCount) throw invalidState(`Cannot get name of column ${names.length}`);
    values.forEach((value, index) => (row[names[index] as string] = value));
    return row;
  }

  /** As in Node, an error of the reset is lost, even that of a commit after RETURNING. */
  private runAndReset<T>(work: () => T): T {
    const { statement } = this;
    return statement.execute(() => {
      try {
        return work();
      } finally {
        statement.reset();
      }
    });
  }

  private bindNamed(values: Record<string, unknown>): void {
    const { allowBareNamedParameters, allowUnknownNamedParameters } = this.settings;
    const names = this.statement.parameterNames;
    const keys = Object.keys(values);
    const fullNames = allowBareNamedParameters ? this.fullNames() : undefined;
    for (const key of keys) {
      const index = names.indexOf(names.includes(key) ? key : (fullNames?.get(key) ?? key));
      if (index >= 0) this.bind(index + 1, values[key]);
      else if (!allowUnknownNamedParameters) throw invalidState(`Unknown named parameter '${key}'`);
    }
  }

  /** By their bare names. As in Node, a conflict is reported once, and the names before it are used from then on. */
  private fullNames(): Map<string, string> {
    if (this.knownNames) return this.knownNames;
    const known = (this.knownNames = new Map<string, string>());
    for (const name of this.statement.parameterNames) {
      if (name === null) continue;
      const other = known.get(name.slice(1));
      if (other !== undefined)
        throw invalidState(
          `Cannot create bare named parameter '${name.slice(1)}' because of conflicting names '${other}' and '${name}'.`,
        );
      known.set(name.slice(1), name);
    }
    return known;
  }
}

export class IteratorState {
  private readonly start: number;
  private begun = false;
  private returned = false;

  constructor(private readonly owner: StatementState) {
    this.start = owner.starts;
  }

  next(): object {
    const { owner } = this;
    const { statement } = owner;
    if (this.returned) return bare({ done: true, value: null });
    if (owner.starts !== this.start) throw invalidState("iterator was invalidated");
    const advance = (): object => {
      if (owner.step()) return bare({ done: false, value: owner.row() });
      statement.reset();
      return bare({ done: true, value: null });
    };
    const { begun } = this;
    this.begun = true;
    return begun ? statement.resume(advance) : statement.execute(advance);
  }

  return(): object {
    const { statement } = this.owner;
    statement.resume(() => statement.reset());
    this.returned = true;
    return bare({ done: true, value: null });
  }
}

const setter =
  (key: keyof StatementSettings, name: string = key) =>
  (state: StatementState, [value]: unknown[]): void => {
    void state.statement;
    state.settings[key] = required(value, name, "a boolean");
  };

export const STATEMENT: NativeShape<StatementState> = {
  name: "StatementSync",
  of: StatementState,
  methods: {
    iterate: (state, args) => state.rewind().bindAll(args).iterate(),
    all: (state, args) => state.rewind().bindAll(args).all(),
    get: (state, args) => state.rewind().bindAll(args).get(),
    run: (state, args) => state.rewind().bindAll(args).run(),
    columns: ({ statement }) =>
      statement.origins.map(({ column, database, name, table, type }) => bare({ column, database, name, table, type })),
    setAllowBareNamedParameters: setter("allowBareNamedParameters"),
    setAllowUnknownNamedParameters: setter("allowUnknownNamedParameters", "enabled"),
    setReadBigInts: setter("readBigInts"),
    setReturnArrays: setter("returnArrays"),
  },
  getters: {
    sourceSQL: ({ statement }) => statement.sql,
    expandedSQL({ statement: { expandedSql } }) {
      if (expandedSql === null) throw sqliteError("Expanded SQL text would exceed configured limits");
      return expandedSql;
    },
  },
};

export const ITERATOR: NativeShape<IteratorState> = {
  name: "StatementSyncIterator",
  of: IteratorState,
  methods: { next: (state) => state.next(), return: (state) => state.return() },
};
