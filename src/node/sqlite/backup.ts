/** SQLite's online backup of one database into another file, a few pages at a time. */
import { Connection } from "./connection";
import { OPEN_CREATE, OPEN_READWRITE } from "./wasm/api";

export interface BackupOptions {
  path: string | Uint8Array;
  /** Beside those that open it for writing. */
  flags: number;
  fromSchema: string;
  toSchema: string;
}

export interface Progress {
  totalPages: number;
  remainingPages: number;
}

export class Backup {
  readonly target: Connection;
  /** Zero once it is closed. */
  handle: number;

  constructor(
    readonly source: Connection,
    { path, flags, fromSchema, toSchema }: BackupOptions,
  ) {
    const { library, driver } = source;
    const target = (this.target = new Connection(library, driver, path, OPEN_READWRITE | OPEN_CREATE | flags));
    this.handle = library.withCopy(toSchema, (to) =>
      library.withCopy(fromSchema, (from) => library.api.sqlite3_backup_init(target.handle, to, source.handle, from)),
    );
    if (this.handle === 0) {
      const error = target.error();
      target.close();
      throw error;
    }
    source.dependents.add(this);
  }

  get progress(): Progress {
    const { api } = this.source.library;
    return {
      totalPages: api.sqlite3_backup_pagecount(this.handle),
      remainingPages: api.sqlite3_backup_remaining(this.handle),
    };
  }

  /** Gives SQLite's result code. */
  step(pages: number): number {
    const { target } = this;
    return target.perform("backup", undefined, () => target.library.api.sqlite3_backup_step(this.handle, pages));
  }

  close(): void {
    const { target, handle } = this;
    if (handle === 0) return;
    this.handle = 0;
    this.source.dependents.delete(this);
    target.perform("other", undefined, () => target.library.api.sqlite3_backup_finish(handle));
    target.close();
  }
}
