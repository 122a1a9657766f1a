// One writing command at a time: a rival's lock, its lease, the refresh, a takeover, and what a killed command left.
import { statSync, utimesSync } from "node:fs";
import { COMPLETED, PLAN_LINE, QUEUED } from "./canned-planner";
import { A_DAY, failed, NOW_MS, printed, type Case, type Printed } from "./desk";
import { LOCK, POLLING, STATE } from "./stored";

const RIVAL = JSON.stringify({ name: "tuning-loop", pid: 7, host: "another-host", id: "rival", token: 1 });
const DISCARDED = printed("No plan or job is left.");

function againstLockAged(seconds: number, result: Printed, lockAfter: string | null): Case {
  return {
    files: { [LOCK]: RIVAL },
    run: async (desk) => {
      const refreshed = NOW_MS / 1000 - seconds;
      utimesSync(desk.path(LOCK), refreshed, refreshed);
      return [await desk.run("discard"), desk.read(LOCK)];
    },
    gives: [result, lockAfter],
  };
}

const LOCKING: Case[] = [
  againstLockAged(
    299,
    failed(
      `ELOCKED: Another command is running in this project: ROOT/${LOCK} is held by tuning-loop (pid 7 on another-host). ` +
        "Try again when it is released, or in 1 s if it is not refreshed.",
    ),
    RIVAL,
  ),
  againstLockAged(300, DISCARDED, null),
  {
    files: POLLING,
    run: async (desk) => {
      let seen: unknown;
      desk.planner.replies = [
        () => (utimesSync(desk.path(LOCK), 0, 0), QUEUED),
        () => {
          seen = { name: JSON.parse(desk.read(LOCK)!).name, refreshed: statSync(desk.path(LOCK)).mtimeMs > 0 };
          return COMPLETED;
        },
      ];
      return [(await desk.run("plan", "--poll", "61", "--deadline", A_DAY)).stdout, seen, desk.read(LOCK)];
    },
    gives: [[PLAN_LINE], { name: "tuning-loop", refreshed: true }, null],
  },
  {
    files: POLLING,
    run: async (desk) => {
      desk.planner.replies = [() => (desk.write({ [LOCK]: RIVAL }), COMPLETED)];
      return [await desk.run("plan", "--deadline", A_DAY), JSON.parse(desk.read(STATE)!).plan, desk.read(LOCK)];
    },
    gives: [failed("ELOCKED: Another command has taken this project over. See status."), null, RIVAL],
  },
  {
    // No rival is to blame, so the lock's own error must come through.
    files: { [`${LOCK}.token`]: "many" },
    run: (desk) => desk.run("discard").catch((error: NodeJS.ErrnoException) => error.code),
    gives: "EDAMAGED",
  },
  {
    files: {
      [`${STATE}.7-0123456789ab.tmp`]: "",
      "experiments/log.jsonl.7-0123456789ab.tmp": "",
      "experiments/notes.tmp": "",
    },
    run: async (desk) => [await desk.run("discard"), desk.list(".advisor"), desk.list("experiments")],
    gives: [DISCARDED, ["session.lock.token", "state.json"], ["notes.tmp"]],
  },
];

export const LOCK_TOPICS = { locking: LOCKING };
