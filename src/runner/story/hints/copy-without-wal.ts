import type { Pattern } from "./pattern";

/** The program read or moved a database as a plain file, while commits were only in its WAL, and left the WAL behind. */
export const copyWithoutWal: Pattern = (show) => {
  /** The databases whose WAL holds commits that no checkpoint has copied. */
  const behind = new Set<string>();
  let copied: { path: string; what: string } | undefined;
  return (event) => {
    if (event.kind === "sqlRan") {
      for (const { name, path } of event.statement.calls) {
        if (name === "write" && path.endsWith("-wal")) behind.add(path.slice(0, -"-wal".length));
        else if (name === "write") behind.delete(path);
      }
    } else if (event.kind === "read" || event.kind === "renamed") {
      const path = event.kind === "renamed" ? event.from : event.file.path;
      if (behind.has(path)) copied = { path, what: `${event.kind === "read" ? "copied" : "moved"}${event.at}` };
      // Either may come first.
      else if (path.endsWith("-wal")) behind.delete(path.slice(0, -"-wal".length));
      if (path === `${copied?.path}-wal`) copied = undefined;
    }
    if (event.kind !== "stepEnded" || !copied) return undefined;
    const { path, what } = copied;
    copied = undefined;
    return `Database without its WAL: ${show(path)} was ${what} while commits were only in ${show(path)}-wal. Use the driver's backup(), or VACUUM INTO.`;
  };
};
