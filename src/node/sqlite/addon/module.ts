/** Stands in for better-sqlite3's native addon, under the package's own JavaScript. The wording of errors is the addon's. */
import { exported, restorable } from "../../../heap/recording";
import type { Members, Scope } from "../../scope";
import { defineConstants, defineNativeClass } from "../native-class";
import type { NativeClass, NativeShape } from "../native-class";
import { BACKUP } from "./backup";
import type { Context } from "./context";
import { DATABASE } from "./database";
import { DatabaseState } from "./database-state";
import type { OpenArguments } from "./database-state";
import { nameOfCode } from "./result-codes";
import { ITERATOR, STATEMENT } from "./statement";

type ErrorClass = new (message: string, code: string) => Error;

export function createAddon(scope: Scope): Members {
  const told = restorable({ SqliteError: Error as unknown as ErrorClass, usesNodeApi: false });
  const classes = new Map<unknown, NativeClass<object>>();
  const define = <State extends object>(shape: NativeShape<State>, refusal: string): object => {
    const defined = defineNativeClass<State>(shape, () => {
      throw new TypeError(refusal);
    });
    classes.set(shape.of, defined);
    return exported(defined.exposed);
  };
  const context: Context = {
    scope,
    driver: {
      error: (_library, code, message) => new told.SqliteError(message, nameOfCode(code)),
      lowersSyncInWalMode: true,
      limitsChanges: true,
    },
    get usesNodeApi() {
      return told.usesNodeApi;
    },
    expose(state, constants) {
      const { wrap } = classes.get(state.constructor) as NativeClass<object>;
      // The order of the keys differs.
      return told.usesNodeApi ? wrap(state, constants) : defineConstants(wrap(state), constants);
    },
  };
  const { exposed: Database } = defineNativeClass(DATABASE, (args, self) => {
    const [, name, memory, readonly] = args as OpenArguments;
    defineConstants(self as object, { memory, readonly, name });
    return new DatabaseState(context, args as OpenArguments);
  });
  return {
    Database,
    Statement: define(STATEMENT, "Statements can only be constructed by the db.prepare() method"),
    StatementIterator: define(ITERATOR, "Disabled constructor"),
    Backup: define(BACKUP, "Disabled constructor"),
    setErrorConstructor: (SqliteError: ErrorClass) => void Object.assign(told, { SqliteError }),
    initialize: (SqliteError: ErrorClass) => void Object.assign(told, { SqliteError, usesNodeApi: true }),
  };
}
