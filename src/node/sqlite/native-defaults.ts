/** Makes a connection behave as the driver's native build would, where the WebAssembly build was compiled otherwise. */
import type { Library } from "./library";
import { OK } from "./wasm/api";

const NATIVE_PAGE_BYTES = 4096;
const TEMP_SCHEMA_INDEX = 1;

/** After spaces and comments. */
const statementThatBegins = (words: RegExp): RegExp =>
  new RegExp(String.raw`^(?:[\s;]|--[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)*${words.source}`, "i");
const ATTACHES = statementThatBegins(/attach\b/);
const SETS_SYNCHRONOUS = statementThatBegins(
  /pragma\s+(?:["'`[]?([^.]+?)["'`\]]?\s*\.\s*)?["'`[]?synchronous["'`\]]?\s*[=(]/,
);

const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export class NativeDefaults {
  /** It is running a pragma of its own, which the program's authorizer must not hear of. */
  isAtWork = false;
  /** Names of schemas, in lower case. */
  private readonly setByProgram = new Set<string>();
  private readonly lowered = new Set<string>();

  /** `lowersInWalMode` stands for SQLITE_DEFAULT_WAL_SYNCHRONOUS=1. */
  constructor(
    private readonly library: Library,
    private readonly db: number,
    private readonly lowersInWalMode: boolean,
  ) {
    this.setPageSize("main");
  }

  /** SQLite carries out this pragma as it prepares it. */
  prepared(sql: string): void {
    const match = this.lowersInWalMode && SETS_SYNCHRONOUS.exec(sql);
    if (match) this.setByProgram.add((match[1] ?? "main").toLowerCase());
  }

  ran(sql: string): void {
    const name = ATTACHES.test(sql) && this.schemas().at(-1)?.name;
    if (!name) return;
    this.setByProgram.delete(name);
    this.lowered.delete(name);
    this.setPageSize(name);
  }

  /** Until the program sets `synchronous`, it is NORMAL for a database in WAL mode and FULL for any other. */
  followJournalMode(): void {
    const { api, imports } = this.library;
    if (!this.lowersInWalMode || imports.inWalMode.size + this.lowered.size === 0) return;
    // SQLite refuses the change inside a transaction.
    if (!api.sqlite3_get_autocommit(this.db)) return;
    for (const { name, file } of this.schemas()) {
      const isWal = imports.inWalMode.has(file);
      if (this.setByProgram.has(name) || isWal === this.lowered.has(name)) continue;
      if (!this.execute(`PRAGMA ${quoted(name)}.synchronous = ${isWal ? "NORMAL" : "FULL"}`)) continue;
      if (isWal) this.lowered.add(name);
      else this.lowered.delete(name);
    }
  }

  /** It changes only a database that is still empty. The 0 keeps a later VACUUM from converting any other. */
  setPageSize(schema: string): void {
    this.execute(`PRAGMA ${quoted(schema)}.page_size = ${NATIVE_PAGE_BYTES}; PRAGMA page_size = 0`);
  }

  private schemas(): { name: string; file: string }[] {
    const { api, heap } = this.library;
    const found = [];
    for (let index = 0, name; (name = api.sqlite3_db_name(this.db, index)) !== 0; index++) {
      if (index === TEMP_SCHEMA_INDEX) continue;
      const file = heap.textOrNull(api.sqlite3_db_filename(this.db, name)) ?? "";
      found.push({ name: heap.text(name).toLowerCase(), file });
    }
    return found;
  }

  private execute(sql: string): boolean {
    const { library } = this;
    this.isAtWork = true;
    const code = library.withCopy(sql, (text) => library.api.sqlite3_exec(this.db, text, 0, 0, 0));
    this.isAtWork = false;
    return code === OK;
  }
}
