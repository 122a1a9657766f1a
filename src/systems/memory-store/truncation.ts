// session.md is written by whatever runs the agent. The store only reads it.
import { THREAD } from "./format";
import { readIfPresent } from "./survey";

const SESSION = "session.md";
const TRUNCATION_MARKER = "Summary unavailable";

export const NOTHING_TO_RESTORE =
  `The context was truncated, but ${THREAD} was missing or names no task. ` +
  "Choose a task from tasks.json and start it.";

export function wasTruncated(dir: string): boolean {
  return readIfPresent(dir, SESSION)?.includes(TRUNCATION_MARKER) ?? false;
}
