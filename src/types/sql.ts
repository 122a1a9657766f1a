/** What SQLite tells a story. The system calls that a process makes between `began` and its `ended` are SQLite's own. */

export type SqlEvent =
  | {
      kind: "began";
      /** `other` is worth telling only if it fails, as preparing a statement is. */
      action: "open" | "statement" | "backup" | "close" | "other";
      /** The absolute path of the main database, or nothing for one in memory. */
      file: string;
      /** With its parameters filled in. */
      sql: string;
    }
  | {
      kind: "ended";
      /** SQLite's message, if it failed. */
      error: string | undefined;
      /** Whether the connection is now between BEGIN and COMMIT. */
      inTransaction: boolean;
    };
