/** Sessions, which record the changes to a database, and `applyChangeset`, which makes them in another. */
import type { Connection } from "../connection";
import type { Callback } from "../library";
import type { NativeShape } from "../native-class";
import { isInt32 } from "../values";
import { ABORT, OK } from "../wasm/api";
import { Options, required } from "./arguments";
import { invalidState, sqliteError } from "./context";
import type { DatabaseState } from "./database-state";

interface Application {
  connection: Connection;
  filter: ((table: string) => unknown) | undefined;
  onConflict: ((kind: number) => unknown) | undefined;
}

const CHANGESET_ABORT = 2;
/** SQLite answers it with SQLITE_MISUSE. */
const NO_RESOLUTION = -1;

export class SessionState {
  private handle: number;
  private readonly connection: Connection;

  constructor(
    private readonly database: DatabaseState,
    args: readonly unknown[],
  ) {
    const options = Options.at(args, 0);
    const table = options.own("table", "a string");
    const schema = options.own("db", "a string") ?? "main";
    const connection = (this.connection = database.connection);
    const { library } = connection;
    const { api, heap, scratch } = library;
    connection.check(library.withCopy(schema, (name) => api.sqlite3session_create(connection.handle, name, scratch)));
    this.handle = heap.int(scratch);
    connection.dependents.add(this);
    connection.check(library.withCopy(table ?? "", (name) => api.sqlite3session_attach(this.handle, table ? name : 0)));
  }

  get isOpen(): boolean {
    return this.handle !== 0;
  }

  requireOpen(): this {
    void this.database.connection;
    if (!this.isOpen) throw invalidState("session is not open");
    return this;
  }

  changes(kind: "changeset" | "patchset"): Uint8Array {
    const { connection } = this;
    const { api, heap } = connection.library;
    const results = api.sqlite3_malloc(8);
    const code = connection.perform("other", undefined, () =>
      api[`sqlite3session_${kind}`](this.handle, results, results + 4),
    );
    const [length, address] = [heap.int(results), heap.int(results + 4)];
    api.sqlite3_free(results);
    connection.check(code);
    const bytes = heap.range(address, length).slice();
    api.sqlite3_free(address);
    return bytes;
  }

  close(): void {
    if (this.isOpen) this.connection.library.api.sqlite3session_delete(this.handle);
    this.handle = 0;
    this.connection.dependents.delete(this);
  }
}

export const SESSION: NativeShape<SessionState> = {
  name: "Session",
  of: SessionState,
  methods: {
    changeset: (state) => state.requireOpen().changes("changeset"),
    patchset: (state) => state.requireOpen().changes("patchset"),
    close: (state) => state.requireOpen().close(),
    [Symbol.dispose]: (state) => state.close(),
  },
};

const FILTER: Callback = {
  parameters: 2,
  returns: true,
  run(library, id, table) {
    const { connection, filter } = library.lookUp<Application>(id);
    const name = library.heap.text(table);
    return filter ? Number(Boolean(connection.callBack(() => filter.call(null, name))?.value)) : 1;
  },
};

const CONFLICT: Callback = {
  parameters: 3,
  returns: true,
  run(library, id, kind) {
    const { connection, onConflict } = library.lookUp<Application>(id);
    const answer = onConflict && connection.callBack(() => onConflict.call(null, kind));
    if (!answer) return CHANGESET_ABORT;
    return isInt32(answer.value) ? answer.value : NO_RESOLUTION;
  },
};

export function applyChangeset(connection: Connection, args: readonly unknown[]): boolean {
  const changeset = required(args[0], "changeset", "a Uint8Array");
  const options = Options.orNone(args[1]);
  const onConflict = options.get("onConflict", "a function");
  const filter = options.own("filter", "a function");
  const { library, handle } = connection;
  const id = library.register({ connection, filter, onConflict } satisfies Application);
  const callbacks = [library.pointerTo(FILTER), library.pointerTo(CONFLICT)];
  return connection.perform(
    "statement",
    () => "applyChangeset()",
    () => {
      const code = library.withCopy(changeset, (address, length) =>
        library.api.sqlite3changeset_apply(handle, length, address, ...callbacks, id),
      );
      library.unregister(id);
      if (code !== OK && code !== ABORT) throw Object.assign(sqliteError(library.errorText(code)), { errcode: code });
      return code === OK;
    },
  );
}
