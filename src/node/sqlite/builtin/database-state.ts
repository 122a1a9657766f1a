/** What a `DatabaseSync` holds: its options, and its connection while it is open. */
import { NODE_MAJOR } from "../../version";
import { Connection } from "../connection";
import { Library } from "../library";
import * as c from "../wasm/api";
import { Options, required } from "./arguments";
import { DRIVER, invalidState, locationOf, outOfRange } from "./context";
import type { Context } from "./context";
import { DEFAULT_SETTINGS, StatementState, readSettings } from "./statement";
import type { StatementSettings } from "./statement";

/** In the order of SQLite's numbers for them. */
export const LIMITS: readonly string[] =
  "length sqlLength column exprDepth compoundSelect vdbeOp functionArg attach likePatternLength variableNumber triggerDepth".split(
    " ",
  );

function readLimits(given: Record<string, unknown> = {}): (number | undefined)[] {
  return LIMITS.map((key) => {
    if (given[key] === undefined) return undefined;
    const limit = required(given[key], `options.limits.${key}`, "an integer");
    if (limit < 0) throw outOfRange(`The "options.limits.${key}" argument must be non-negative.`);
    return limit;
  });
}

export class DatabaseState {
  readonly allowsExtensions: boolean;
  extensionsEnabled: boolean;
  /** What the `limits` getter gives. */
  limitsObject: object | undefined;
  private opened: Connection | undefined;
  private readonly library: Library;
  private readonly location: string | Uint8Array;
  private readonly settings: StatementSettings;
  private readonly flags: number;
  private readonly switches: [option: number, on: boolean][];
  private readonly timeoutMs: number;
  private readonly limits: (number | undefined)[];

  constructor(
    readonly context: Context,
    args: readonly unknown[],
  ) {
    this.location = locationOf(args[0]);
    const options = Options.at(args, 1);
    const opens = options.flag("open", true);
    this.flags = c.OPEN_URI | (options.flag("readOnly") ? c.OPEN_READONLY : c.OPEN_READWRITE | c.OPEN_CREATE);
    const foreignKeys = options.flag("enableForeignKeyConstraints", true);
    const doubleQuotes = options.flag("enableDoubleQuotedStringLiterals");
    this.allowsExtensions = this.extensionsEnabled = options.flag("allowExtension");
    this.timeoutMs = options.get("timeout", "an integer") ?? 0;
    this.settings = readSettings(options, DEFAULT_SETTINGS);
    this.switches = [
      [c.DBCONFIG_DQS_DML, doubleQuotes],
      [c.DBCONFIG_DQS_DDL, doubleQuotes],
      [c.DBCONFIG_ENABLE_FKEY, foreignKeys],
      [c.DBCONFIG_DEFENSIVE, options.flag("defensive", NODE_MAJOR !== 22)],
    ];
    this.limits = readLimits(options.get("limits", "an object"));
    this.library = Library.of(context.scope, "node:sqlite");
    if (opens) this.open();
  }

  get isOpen(): boolean {
    return Boolean(this.opened?.handle);
  }

  get connection(): Connection {
    if (!this.isOpen) throw invalidState("database is not open");
    return this.opened as Connection;
  }

  open(): void {
    if (this.isOpen) throw invalidState("database is already open");
    const connection = (this.opened = new Connection(this.library, DRIVER, this.location, this.flags));
    const { api } = this.library;
    for (const [option, on] of this.switches) connection.configure(option, on);
    api.sqlite3_busy_timeout(connection.handle, this.timeoutMs);
    this.limits.forEach((limit, id) => api.sqlite3_limit(connection.handle, id, limit ?? -1));
  }

  /** Node frees what SQLite is still working on, and what follows is undefined. */
  get idleConnection(): Connection {
    const { connection } = this;
    if (connection.callbacks > 0) throw invalidState("database cannot be closed while in a callback");
    return connection;
  }

  prepare(sql: string, options = new Options()): StatementState {
    const settings = readSettings(options, this.settings);
    return new StatementState(this.context, this.connection.prepare(sql).statement, settings);
  }
}
