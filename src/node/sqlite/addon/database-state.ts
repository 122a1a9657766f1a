/** What the addon's `Database` holds, and its rules on what may be done while a query is under way. */
import { Connection } from "../connection";
import { Library } from "../library";
import type { Statement } from "../statement";
import * as c from "../wasm/api";
import type { Context } from "./context";

/** The package's own JavaScript has checked them. */
export type OpenArguments = [
  filename: string,
  filenameGiven: string,
  inMemory: boolean,
  readonly: boolean,
  mustExist: boolean,
  timeoutMs: number,
  logger: ((sql: string) => unknown) | null,
  buffer: Buffer | null,
  fd?: number | null,
];

const MAX_STRING_BYTES = 2 ** 29 - 24;
const [LIMIT_LENGTH, LIMIT_SQL_LENGTH] = [0, 1];
const BUSY_MESSAGE = "This database connection is busy executing a query";

export class DatabaseState {
  readonly connection: Connection;
  safeIntegers = false;
  unsafeMode = false;
  iterators = 0;
  private busy = false;
  private readonly logger: OpenArguments[6];

  constructor(
    readonly context: Context,
    [filename, , , readonly, mustExist, timeoutMs, logger, buffer, fd]: OpenArguments,
  ) {
    const library = Library.of(context.scope, "better-sqlite3");
    if (fd != null) library.kernel.refuse("opening a SQLite database by a descriptor", "Open it by its path.");
    const flags = readonly ? c.OPEN_READONLY : c.OPEN_READWRITE | (mustExist ? 0 : c.OPEN_CREATE);
    const connection = (this.connection = new Connection(library, context.driver, pathFor(library, filename), flags));
    const { api } = library;
    api.sqlite3_extended_result_codes(connection.handle, 1);
    api.sqlite3_busy_timeout(connection.handle, timeoutMs);
    for (const id of [LIMIT_LENGTH, LIMIT_SQL_LENGTH]) api.sqlite3_limit(connection.handle, id, MAX_STRING_BYTES);
    connection.configure(c.DBCONFIG_ENABLE_FKEY, true);
    connection.configure(c.DBCONFIG_DEFENSIVE, true);
    this.logger = logger;
    const code = buffer ? connection.deserialize("main", buffer, readonly) : c.OK;
    if (code === c.OK) return;
    connection.close();
    throw code === c.ERROR
      ? context.driver.error(library, code, "unable to deserialize database")
      : connection.errorOf(code);
  }

  get isOpen(): boolean {
    return this.connection.handle !== 0;
  }

  requireOpen(): this {
    if (!this.isOpen) throw new TypeError("The database connection is not open");
    return this;
  }

  requireNotBusy(): this {
    if (this.busy) throw new TypeError(BUSY_MESSAGE);
    return this;
  }

  /** Open, and with no query or iterator under way. */
  requireIdle(): this {
    this.requireOpen().requireNotBusy();
    if (this.iterators > 0) throw new TypeError(BUSY_MESSAGE);
    return this;
  }

  requireWritable(): this {
    return this.unsafeMode ? this.requireOpen().requireNotBusy() : this.requireIdle();
  }

  /** The package passes 0 or 1 for an option that was given, and 2 for the connection's setting. */
  wantsSafeIntegers(option: number): boolean {
    return option < 2 ? option === 1 : this.safeIntegers;
  }

  whileBusy<T>(work: () => T): T {
    this.busy = true;
    try {
      return work();
    } finally {
      this.busy = false;
    }
  }

  /** Tells the `verbose` function. */
  log(statement: Statement): void {
    const { logger } = this;
    logger?.(statement.expandedSql ?? statement.sql);
  }
}

/** The native build takes no URIs unless told to, and the WebAssembly build always does. */
export function pathFor({ kernel }: Library, filename: string): string {
  return filename.startsWith("file:") && kernel.env.SQLITE_USE_URI !== "1" ? `./${filename}` : filename;
}
