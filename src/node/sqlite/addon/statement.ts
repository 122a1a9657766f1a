/** The addon's `Statement` and `StatementIterator`, which programs use directly. */
import type { NativeShape } from "../native-class";
import type { Statement } from "../statement";
import { DONE, ROW } from "../wasm/api";
import { bindArguments } from "./binder";
import { decodingOf, toggleIn } from "./context";
import type { DatabaseState } from "./database-state";

type Mode = "flat" | "pluck" | "expand" | "raw";
type Row = Record<string, unknown>;

export class StatementState {
  mode: Mode = "flat";
  safeIntegers: boolean;
  /** An iterator is using it. */
  locked = false;

  /** `bound` is whether its parameters are set for good. */
  constructor(
    readonly database: DatabaseState,
    readonly statement: Statement,
    readonly source: string,
    readonly returnsData: boolean,
    public bound: boolean,
  ) {
    this.safeIntegers = database.safeIntegers;
  }

  requireUnlocked(): this {
    this.database.requireNotBusy();
    if (this.locked) throw new TypeError("This statement is busy executing a query");
    return this;
  }

  requireData(method: string): this {
    if (!this.returnsData) throw new TypeError(`The ${method}() method is only for statements that return data`);
    return this;
  }

  bind(args: readonly unknown[]): void {
    try {
      bindArguments(this.statement, args, this.database.context.usesNodeApi);
    } catch (error) {
      this.statement.clearBindings();
      throw error;
    }
  }

  /** Checks that it may run, and binds its parameters for once. */
  begin(args: readonly unknown[], purpose: "read" | "write"): void {
    const { database } = this;
    if (purpose === "read" && !this.returnsData)
      throw new TypeError("This statement does not return data. Use run() instead");
    database.requireOpen();
    this.requireUnlocked();
    if (purpose === "write") database.requireWritable();
    if (!this.bound) this.bind(args);
    else if (args.length > 0) throw new TypeError("This statement already has bound parameters");
  }

  end(): void {
    if (!this.bound) this.statement.clearBindings();
  }

  execute<T>(args: readonly unknown[], purpose: "read" | "write", work: (statement: Statement) => T): T {
    const { database, statement } = this;
    this.begin(args, purpose);
    try {
      return database.whileBusy(() => {
        database.log(statement);
        return statement.execute(() => work(statement));
      });
    } finally {
      this.end();
    }
  }

  row(): unknown {
    const { statement, mode } = this;
    const decoding = decodingOf(this.safeIntegers);
    if (mode === "pluck") return statement.value(0, decoding);
    const values = statement.values(decoding);
    if (mode === "raw") return values;
    const row: Row = {};
    if (mode === "flat") statement.columnNames.forEach((name, index) => (row[name] = values[index]));
    else
      statement.origins.forEach(({ name, table }, index) => {
        if (!Object.hasOwn(row, (table ??= "$"))) row[table] = {};
        (row[table] as Row)[name] = values[index];
      });
    return row;
  }
}

export class IteratorState {
  private alive = true;
  private begun = false;

  constructor(private readonly owner: StatementState) {
    owner.locked = true;
    owner.database.iterators += 1;
  }

  next(): IteratorResult<unknown> {
    const { database, statement } = this.owner;
    database.requireNotBusy();
    if (!this.alive) return this.return();
    const { begun } = this;
    this.begun = true;
    const advance = (): boolean => {
      const code = statement.step();
      if (code !== ROW && code !== DONE) throw statement.connection.error();
      return code === ROW;
    };
    let hasRow = false;
    try {
      hasRow = database.whileBusy(() =>
        begun ? statement.resume(advance) : (database.log(statement), statement.execute(advance)),
      );
    } finally {
      if (!hasRow) this.return();
    }
    return hasRow ? { value: this.owner.row(), done: false } : this.return();
  }

  return(): IteratorResult<unknown> {
    const { owner } = this;
    const { database, statement } = owner;
    database.requireNotBusy();
    if (this.alive) {
      this.alive = owner.locked = false;
      database.iterators -= 1;
      statement.resume(() => statement.reset());
      owner.end();
    }
    return { value: undefined, done: true };
  }
}

function run(state: StatementState, statement: Statement): object {
  const { connection } = statement;
  const { api } = connection.library;
  const before = api.sqlite3_total_changes(connection.handle);
  statement.step();
  connection.check(statement.reset());
  const id = api.sqlite3_last_insert_rowid(connection.handle);
  return {
    changes: api.sqlite3_total_changes(connection.handle) === before ? 0 : api.sqlite3_changes(connection.handle),
    lastInsertRowid: state.safeIntegers ? id : Number(id),
  };
}

/** As in the real addon, an error of the reset after a row is lost, even that of a commit after RETURNING. */
function get(state: StatementState, statement: Statement): unknown {
  const code = statement.step();
  const row = code === ROW ? state.row() : undefined;
  statement.reset();
  if (code !== ROW && code !== DONE) throw statement.connection.error();
  return row;
}

function all(state: StatementState, statement: Statement): unknown[] {
  const rows = [];
  while (statement.step() === ROW) rows.push(state.row());
  statement.connection.check(statement.reset());
  return rows;
}

const modeSetter =
  (mode: Mode) =>
  (state: StatementState, args: unknown[], self: object): object => {
    state.requireData(mode).requireUnlocked();
    if (toggleIn(args)) state.mode = mode;
    else if (state.mode === mode) state.mode = "flat";
    return self;
  };

export const STATEMENT: NativeShape<StatementState> = {
  name: "Statement",
  of: StatementState,
  methods: {
    run: (state, args) => state.execute(args, "write", (statement) => run(state, statement)),
    get: (state, args) => state.execute(args, "read", (statement) => get(state, statement)),
    all: (state, args) => state.execute(args, "read", (statement) => all(state, statement)),
    iterate(state, args, self) {
      state.begin(args, "read");
      return state.database.context.expose(new IteratorState(state), { statement: self });
    },
    bind(state, args, self) {
      if (state.bound) throw new TypeError("The bind() method can only be invoked once per statement object");
      state.database.requireOpen();
      state.requireUnlocked().bind(args);
      state.bound = true;
      return self;
    },
    pluck: modeSetter("pluck"),
    expand: modeSetter("expand"),
    raw: modeSetter("raw"),
    safeIntegers(state, args, self) {
      state.requireUnlocked().safeIntegers = toggleIn(args);
      return self;
    },
    columns(state) {
      state.requireData("columns").database.requireOpen().requireNotBusy();
      return state.statement.origins;
    },
    toString({ database, statement, bound, source }: StatementState, _: unknown[], self: object) {
      if (!database.context.usesNodeApi) return Object.prototype.toString.call(self);
      return (bound && statement.handle !== 0 ? statement.expandedSql : null) ?? source;
    },
  },
  getters: { busy: ({ statement, locked }) => statement.handle !== 0 && locked },
};

export const ITERATOR: NativeShape<IteratorState> = {
  name: "StatementIterator",
  of: IteratorState,
  methods: {
    next: (state) => state.next(),
    return: (state) => state.return(),
    [Symbol.iterator]: (_state, _args, self) => self,
  },
};
