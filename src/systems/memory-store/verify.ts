// A health check for production. It only reads and never throws. Run during a save, it may report that save's files.
import { statSync } from "node:fs";
import { join } from "node:path";
import { describeFaults } from "./faults";
import { checkpointName, STATE, THREAD } from "./format";
import { allFiles, readStoredFile, survey, type Survey } from "./survey";
import { activityOf } from "./thread";
import { NOTHING_TO_RESTORE, wasTruncated } from "./truncation";
import { referenceFaults } from "./validate";

export interface Verification {
  ok: boolean;
  /** For each check, its problems and their remedies. An empty list is a pass. */
  problems: { truncationRecovery: string[]; checkpointIntegrity: string[]; lockAge: string[] };
}

const LOCK = "session.lock";
const MINUTE_MS = 60_000;
const STALE_LOCK_MS = 30 * MINUTE_MS;
const REMEDY = "Open the store to repair this.";

/** Checks the store in `dir` without opening it, so without repairing anything. */
export function verifyMemoryStore(dir: string): Verification {
  const run = (check: (dir: string) => string[]): string[] => {
    try {
      return check(dir);
    } catch (error) {
      return [`Cannot be checked: ${(error as Error).message}`];
    }
  };
  const problems = {
    truncationRecovery: run(checkTruncationRecovery),
    checkpointIntegrity: run(checkIntegrity),
    lockAge: run(checkLockAge),
  };
  return { ok: Object.values(problems).every((list) => list.length === 0), problems };
}

function checkTruncationRecovery(dir: string): string[] {
  if (!wasTruncated(dir)) return [];
  const { documents, faults } = readStoredFile(dir, THREAD);
  if (documents.thread === undefined) return [`The context was truncated, but ${describeFaults(THREAD, faults)}.`];
  return activityOf(documents.thread) === null ? [NOTHING_TO_RESTORE] : [];
}

function checkIntegrity(dir: string): string[] {
  const found = survey(dir);
  const everSaved = allFiles(found).some((file) => file.version !== null);
  const [stateFile, tasksFile] = found.primaries;
  // A hand-written folder needs only the two JSON files.
  const required = allFiles(found).filter(
    (file) => everSaved || file.bytes || file === stateFile || file === tasksFile,
  );
  const state = stateFile?.documents.state;
  const tasks = tasksFile?.documents.tasks;
  return [
    ...required
      .filter((file) => file.faults.length > 0)
      .map((file) => `${describeFaults(file.name, file.faults)}. ${REMEDY}`),
    ...(state && tasks ? referenceFaults(state, tasks) : []).map((fault) => `${describeFaults(STATE, [fault])}.`),
    ...unfinishedSave(found),
    ...found.orphans.map((name) => `${name} was left by an interrupted save. ${REMEDY}`),
  ];
}

function unfinishedSave(found: Survey): string[] {
  const newest = Math.max(0, ...allFiles(found).map((file) => file.version ?? 0));
  const problems = [...found.primaries, ...found.backups]
    .filter((file) => file.version !== null && file.version < newest)
    .map((file) => `${file.name} is of version ${file.version}, not ${newest}. ${REMEDY}`);
  if (newest > 0 && !found.checkpoints.some((file) => file.name === checkpointName(newest))) {
    problems.push(`${checkpointName(newest)} is missing. ${REMEDY}`);
  }
  return problems;
}

function checkLockAge(dir: string): string[] {
  const lock = statSync(join(dir, LOCK), { throwIfNoEntry: false });
  const ageMs = lock ? Date.now() - lock.mtimeMs : 0;
  if (ageMs < STALE_LOCK_MS) return [];
  const minutes = Math.floor(ageMs / MINUTE_MS);
  return [`${LOCK} is stale: it was last refreshed ${minutes} minutes ago. The next agent to ask will take it over.`];
}
