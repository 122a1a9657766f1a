/** The addon's `Backup`, which the package's own JavaScript steps. */
import { Backup } from "../backup";
import type { Progress } from "../backup";
import type { NativeShape } from "../native-class";
import { BUSY, DONE, OK } from "../wasm/api";
import { pathFor } from "./database-state";
import type { DatabaseState } from "./database-state";

export class BackupState {
  private readonly backup: Backup;
  private readonly file: string;

  /** A new file is removed again unless the backup finishes. */
  constructor(
    private readonly database: DatabaseState,
    fromSchema: string,
    filename: string,
    private removesFile: boolean,
  ) {
    const { connection } = database.requireOpen().requireNotBusy();
    const path = pathFor(connection.library, filename);
    this.backup = new Backup(connection, { path, flags: 0, fromSchema, toSchema: "main" });
    this.file = this.backup.target.fileOf("main") ?? "";
    connection.dependents.add(this);
  }

  transfer(pages: number): Progress {
    const { connection } = this.database.requireOpen();
    const code = this.backup.step(pages) & 0xff;
    if (code !== OK && code !== DONE && code !== BUSY) throw connection.errorOf(code);
    if (code === DONE) this.removesFile = false;
    return this.backup.progress;
  }

  close(): void {
    const { connection } = this.database;
    this.backup.close();
    if (connection.dependents.delete(this) && this.removesFile)
      connection.library.kernel.call({ name: "unlink", path: this.file });
  }
}

export const BACKUP: NativeShape<BackupState> = {
  name: "Backup",
  of: BackupState,
  methods: {
    transfer: (state, [pages]) => state.transfer(pages as number),
    close: (state, _args, self) => (state.close(), self),
  },
};
