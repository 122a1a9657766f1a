/** `node:sqlite` for one process, with the interface of Node 24 on every version of Node. */
import { exported } from "../../../heap/recording";
import type { Members, Scope } from "../../scope";
import { defineNativeClass } from "../native-class";
import type { NativeClass, NativeShape } from "../native-class";
import { backUp } from "./backup";
import { typeError } from "./context";
import type { Context } from "./context";
import { DATABASE } from "./database";
import { DatabaseState } from "./database-state";
import { SESSION } from "./session";
import { ITERATOR, STATEMENT } from "./statement";
import { TAG_STORE } from "./tag-store";

const numbered = (prefix: string, first: number, names: string): [string, number][] =>
  names.split(" ").map((name, index) => [`SQLITE_${prefix}${name}`, first + index]);

const CONSTANTS = [
  ...numbered("CHANGESET_", 0, "OMIT REPLACE ABORT"),
  ...numbered("CHANGESET_", 1, "DATA NOTFOUND CONFLICT CONSTRAINT FOREIGN_KEY"),
  ...numbered("", 0, "OK DENY IGNORE"),
  ...numbered("CREATE_", 1, "INDEX TABLE TEMP_INDEX TEMP_TABLE TEMP_TRIGGER TEMP_VIEW TRIGGER VIEW"),
  ...numbered("", 9, "DELETE"),
  ...numbered("DROP_", 10, "INDEX TABLE TEMP_INDEX TEMP_TABLE TEMP_TRIGGER TEMP_VIEW TRIGGER VIEW"),
  ...numbered("", 18, "INSERT PRAGMA READ SELECT TRANSACTION UPDATE ATTACH DETACH ALTER_TABLE REINDEX ANALYZE"),
  ...numbered("", 29, "CREATE_VTABLE DROP_VTABLE FUNCTION SAVEPOINT"),
  ...numbered("", 0, "COPY"),
  ...numbered("", 33, "RECURSIVE"),
];

const ITERATOR_PROTOTYPE = Object.getPrototypeOf(Object.getPrototypeOf([].values())) as object;

function illegal(): never {
  throw Object.assign(new Error("Illegal constructor"), { code: "ERR_ILLEGAL_CONSTRUCTOR" });
}

export function createModule(scope: Scope): Members {
  const classes = new Map<unknown, NativeClass<object>>();
  const define = <State extends object>(shape: NativeShape<State>): { prototype: object } => {
    const defined = defineNativeClass(shape, illegal);
    classes.set(shape.of, defined);
    return exported(defined.exposed);
  };
  const context: Context = { scope, expose: (state) => classes.get(state.constructor)?.wrap(state) as object };
  const { exposed: DatabaseSync } = defineNativeClass(DATABASE, (args, self) => {
    if (!self) throw typeError("Cannot call constructor without `new`", "ERR_CONSTRUCT_CALL_REQUIRED");
    Object.assign(self, { [Symbol.for("sqlite-type")]: "node:sqlite" });
    return new DatabaseState(context, args);
  });
  Object.setPrototypeOf(define(ITERATOR).prototype, ITERATOR_PROTOTYPE);
  define(TAG_STORE);
  return {
    DatabaseSync,
    StatementSync: define(STATEMENT),
    Session: define(SESSION),
    constants: Object.fromEntries(CONSTANTS),
    backup: Object.defineProperty(
      function backup(...args: unknown[]): Promise<number> {
        return backUp(args);
      },
      "length",
      { value: 2 },
    ),
  };
}
