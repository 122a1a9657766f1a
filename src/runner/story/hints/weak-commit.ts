import type { Pattern, SqlStatement } from "./pattern";

/** By the calls that a commit made, which tell its pragmas whichever way they were set. */
type Weakness = "unsynced WAL" | "no fsync" | "unsynced removal";

const ADVICE: Record<Weakness, string> = {
  "unsynced WAL":
    "In WAL mode a commit is synced only with PRAGMA synchronous = FULL, and better-sqlite3's default there is NORMAL. Set it on every connection",
  "no fsync": "With PRAGMA synchronous = OFF nothing is synced, and the database can be corrupted. Set it to EXTRA",
  "unsynced removal":
    "A commit removes the journal, and only PRAGMA synchronous = EXTRA syncs that. Set it, or use WAL with FULL",
};

function weaknessOf({ calls }: SqlStatement): Weakness | undefined {
  const logged = calls.findLastIndex(({ name, path }) => name === "write" && path.endsWith("-wal"));
  const isSyncedAfter = (index: number): boolean => calls.slice(index + 1).some(({ name }) => name === "fsync");
  if (logged >= 0) return isSyncedAfter(logged) ? undefined : "unsynced WAL";
  if (!isSyncedAfter(-1)) return "no fsync";
  const removed = calls.findLastIndex(({ name }) => name === "unlink");
  return removed >= 0 && !isSyncedAfter(removed) ? "unsynced removal" : undefined;
}

/** A fault undid or tore a commit, which other pragmas would have prevented. */
export const weakCommit: Pattern = (show) => {
  /** For each database, the latest weak commit, and the latest that its program has since relied on. */
  const latest = new Map<string, SqlStatement>();
  const reliedOn = new Map<string, SqlStatement>();
  const journaled = new Set<string>();
  return (event) => {
    if (event.kind === "sqlRan" || event.kind === "sqlStopped") {
      const { file, calls, effect, sql, at } = event.statement;
      if (calls.some(({ path }) => path.startsWith(`${file}-`))) journaled.add(file);
      if (event.kind === "sqlRan" && event.committed && weaknessOf(event.statement)) latest.set(file, event.statement);
      const isWriting = effect !== "none" && calls.some(({ name, path }) => name === "write" && path === file);
      if (event.kind === "sqlStopped" && isWriting && !journaled.has(file))
        return `No journal: "${sql}"${at} was stopped as it overwrote ${show(file)}, and nothing can roll that back. Do not set PRAGMA journal_mode to MEMORY or OFF.`;
    }
    if (event.kind === "stepEnded" && event.acknowledged)
      for (const [file, commit] of latest) if (commit.pid === event.pid) reliedOn.set(file, commit);
    if (event.kind !== "powerLost") return undefined;
    const lost = new Set(event.losses.map(({ path }) => path));
    const commits = [...reliedOn.values(), ...[...latest.values()].filter((each) => weaknessOf(each) === "no fsync")];
    for (const notes of [latest, reliedOn]) notes.clear();
    const undone = commits.find(({ file }) => ["", "-wal", "-journal"].some((suffix) => lost.has(file + suffix)));
    const weakness = undone && weaknessOf(undone);
    if (!weakness) return undefined;
    const otherwise = weakness === "no fsync" ? "" : ', or promise powerLoss: "prefix"';
    return `Commit not durable: "${undone.sql}"${undone.at} returned before ${show(undone.file)} was safe. ${ADVICE[weakness]}${otherwise}.`;
  };
};
