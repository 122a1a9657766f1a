/** The methods of the addon's `Database`. The package's own JavaScript calls them, and has checked most arguments. */
import { defineAggregate, defineFunction } from "../functions";
import type { Signature } from "../functions";
import { refuseExtension } from "../lacking";
import type { NativeShape } from "../native-class";
import { DBCONFIG_DEFENSIVE } from "../wasm/api";
import { BackupState } from "./backup";
import { answer, decodingOf, requireString, toggleIn } from "./context";
import { DatabaseState } from "./database-state";
import { StatementState } from "./statement";
import { defineTable } from "./table";
import type { TableFactory } from "./table";

type UserFunction = (...args: unknown[]) => unknown;
type SignatureArguments = [
  string,
  parameters: number,
  safeIntegers: number,
  deterministic: boolean,
  directOnly: boolean,
];

const SEPARATORS_AND_COMMENTS = /[ ;\t-\r]+|--[^\n]*|\/\*[^]*?(?:\*\/|$)/gy;

const isSeparator = (byte: number): boolean => byte === 0x20 || byte === 0x3b || (byte >= 0x09 && byte <= 0x0d);

function prepare(database: DatabaseState, [given, owner, isPragma, isExplained]: unknown[]): object {
  const source = requireString(given);
  const { connection, context } = isPragma ? database.requireWritable() : database.requireOpen().requireNotBusy();
  const { statement, rest } = connection.prepare(source);
  if (!statement) throw new RangeError("The supplied SQL string contains no statements");
  if (rest.replace(SEPARATORS_AND_COMMENTS, "") !== "") {
    statement.close();
    throw new RangeError("The supplied SQL string contains more than one statement");
  }
  const reader = statement.columnCount > 0 || isPragma === true;
  const readonly = connection.library.api.sqlite3_stmt_readonly(statement.handle) !== 0;
  const state = new StatementState(database, statement, source, reader, isExplained === true);
  return context.expose(state, { reader, readonly, source, database: owner });
}

function signatureOf(database: DatabaseState, args: unknown[]): Signature {
  const [name, parameters, safeIntegers, deterministic, directOnly] = args as SignatureArguments;
  const { library } = database.requireIdle().connection;
  return {
    name,
    parameters,
    deterministic,
    directOnly,
    decoding: decodingOf(database.wantsSafeIntegers(safeIntegers)),
    answer: (context, value) => answer(library, context, `User-defined function ${name}() returned`, value),
  };
}

/** A step that returns nothing has changed the total in place. */
const stepWith =
  (step: UserFunction) =>
  (total: unknown, values: unknown[]): unknown => {
    const next = step(total, ...values);
    return next === undefined ? total : next;
  };

export const DATABASE: NativeShape<DatabaseState> = {
  name: "Database",
  of: DatabaseState,
  methods: {
    prepare,
    exec(database, [source]) {
      const sql = requireString(source);
      const { connection } = database.requireWritable();
      database.whileBusy(() => connection.exec(sql, isSeparator, (statement) => database.log(statement)));
    },
    backup: (database, [owner, schema, filename, isNew]) =>
      database.context.expose(new BackupState(database, schema as string, filename as string, isNew === true), {
        database: owner,
      }),
    serialize(database, [schema]) {
      const bytes = database.requireIdle().connection.serialize(schema as string, decodingOf(false).blob);
      if (!bytes) throw new Error("Out of memory");
      return bytes;
    },
    function: (database, [body, ...rest]) =>
      defineFunction(database.connection, signatureOf(database, rest), (values) => (body as UserFunction)(...values)),
    aggregate: (database, [start, step, inverse, result, ...rest]) =>
      defineAggregate(database.connection, signatureOf(database, rest), {
        start: () => (typeof start === "function" ? start() : start),
        step: stepWith(step as UserFunction),
        inverse: typeof inverse === "function" ? stepWith(inverse as UserFunction) : undefined,
        result: (total) => (typeof result === "function" ? result(total) : total),
      }),
    table: (database, [factory, name, eponymous]) =>
      defineTable(database.requireIdle(), factory as TableFactory, name as string, eponymous === true),
    loadExtension(database, args) {
      const path = requireString(args[0]);
      if (args.length > 1) requireString(args[1], "second");
      refuseExtension(database.requireIdle().connection.library.kernel, path);
    },
    close: (database) => void (database.isOpen && database.requireIdle().connection.close()),
    defaultSafeIntegers: (database, args) => void (database.safeIntegers = toggleIn(args)),
    unsafeMode(database, args) {
      if (database.context.usesNodeApi) database.requireOpen();
      database.unsafeMode = toggleIn(args);
      if (database.isOpen) database.connection.configure(DBCONFIG_DEFENSIVE, !database.unsafeMode);
    },
  },
  getters: { open: ({ isOpen }) => isOpen, inTransaction: ({ connection }) => connection.inTransaction },
};
