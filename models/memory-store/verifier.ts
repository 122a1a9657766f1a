// The verifier, on whatever the agent's commands have left in the folder.
import { rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fc } from "powercut";
import { verifyMemoryStore } from "../../src/systems/memory-store";
import type { Commands, Define } from "./system";

const MINUTE_MS = 60_000;
const STALE_LOCK_MINUTES = 30;

export function verifierCommands(command: Define): Commands {
  return {
    verify: command({
      args: { lockMinutes: fc.constantFrom(null, 0, 29, 31), truncated: fc.boolean() },
      run: ({ store, dir }, { lockMinutes, truncated }) => {
        // Finishes a save that an error interrupted, which the verifier would rightly report.
        store.read();
        writeFileSync(join(dir, "session.md"), truncated ? "Summary unavailable" : "");
        leaveLock(join(dir, "session.lock"), lockMinutes);
        const { ok, problems } = verifyMemoryStore(dir);
        // The verifier never throws, but to the engine a call that returns despite an injected error has succeeded.
        const unreadable = Object.values(problems)
          .flat()
          .find((problem) => problem.startsWith("Cannot be checked"));
        if (unreadable) throw new Error(unreadable);
        const { checkpointIntegrity, lockAge, truncationRecovery } = problems;
        return { ok, checkpointIntegrity, staleLock: lockAge.length > 0, stranded: truncationRecovery.length > 0 };
      },
      model: ({ activity }, { lockMinutes, truncated }) => {
        const staleLock = lockMinutes !== null && lockMinutes >= STALE_LOCK_MINUTES;
        const stranded = truncated && activity === null;
        return { ok: !staleLock && !stranded, checkpointIntegrity: [], staleLock, stranded };
      },
    }),
  };
}

function leaveLock(path: string, minutesAgo: number | null): void {
  if (minutesAgo === null) return rmSync(path, { force: true });
  const refreshed = new Date(Date.now() - minutesAgo * MINUTE_MS);
  writeFileSync(path, "{}");
  utimesSync(path, refreshed, refreshed);
}
