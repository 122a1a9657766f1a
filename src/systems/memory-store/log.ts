import { describeFaults } from "./faults";
import { SET_ASIDE, STATE } from "./format";
import type { Recovery } from "./recover";

/** `console` is one. */
export interface Logger {
  warn(message: string): void;
  error(message: string): void;
}

export function logRecovery(logger: Logger, { damaged, rollback, warnings }: Recovery): void {
  for (const { file, faults, setAsideAs, restoredFrom } of damaged) {
    const kept = setAsideAs === null ? "" : ` Set aside as ${setAsideAs}.`;
    const restored = restoredFrom === null ? "" : ` Restored from ${restoredFrom}.`;
    logger.error(`${describeFaults(file, faults)}.${kept}${restored}`);
  }
  if (rollback) {
    const target = rollback.to === null ? "the files that were left" : `version ${rollback.to}`;
    logger.error(`Version ${rollback.from} is not whole: rolled back to ${target}. See ${SET_ASIDE}/ for its remains.`);
  }
  for (const warning of warnings) logger.warn(`${describeFaults(STATE, [warning])}.`);
}
