// The validator and the verifier. Each input is built to have a known fault, so the model need not parse anything.
import { rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fc } from "powercut";
import { validateState, validateTasks, verifyMemoryStore } from "../../src/systems/memory-store";
import type { Commands, Define } from "./system";

const MINUTE_MS = 60_000;
const STALE_LOCK_MINUTES = 30;

const TASK = { id: "T1", title: 'a "},]" \\ é', status: "pending" };
const STATE = { version: 1, last_updated: "today", current_task: "T1", status: "idle", current_step: 0, note: TASK };
const TASKS = { bot_current: [TASK], bot_queue: [], human: [{ ...TASK, id: "T2" }], done_today: [] };
const FILES = { state: { validate: validateState, valid: STATE }, tasks: { validate: validateTasks, valid: TASKS } };

type Sample = [contents: (valid: object, at: number) => string | Uint8Array, finding: string | null];

const json = JSON.stringify;
const fieldAt = (valid: object, at: number): string => Object.keys(valid)[at % (valid === STATE ? 5 : 4)]!;
const nested = (levels: number): unknown => (levels === 0 ? 0 : [nested(levels - 1)]);

const EITHER_FILE: Record<string, Sample> = {
  valid: [(valid) => json(valid), null],
  "BOM and CRLF": [(valid) => Buffer.from(`\uFEFF${json(valid, null, 2).replaceAll("\n", "\r\n")}`), null],
  null: [() => "null", "not-an-object"],
  42: [() => "42", "not-an-object"],
  array: [(valid) => json([valid]), "not-an-object"],
  empty: [(_valid, at) => " \n".repeat(at % 2), "empty"],
  "cut off": [(valid, at) => json(valid).slice(0, 1 + (at % (json(valid).length - 1))), "cut-off"],
  "trailing comma": [(valid) => `${json(valid).slice(0, -1)},\n}`, "trailing-comma"],
  "garbage after": [(valid) => `${json(valid)}x`, "invalid-json"],
  "torn UTF-8": [(valid) => Buffer.from(json(valid)).filter((byte) => byte !== 0xa9), "torn-utf8"],
  "missing field": [(valid, at) => json({ ...valid, [fieldAt(valid, at)]: undefined }), "missing-field"],
  "wrong type": [(valid, at) => json({ ...valid, [fieldAt(valid, at)]: true }), "wrong-type"],
  deep: [(valid) => json({ ...valid, more: nested(63) }), null],
  "too deep": [(valid) => json({ ...valid, more: nested(64) }), "too-deep"],
};
const SAMPLES: Record<keyof typeof FILES, Record<string, Sample>> = {
  state: {
    ...EITHER_FILE,
    "bad version": [(valid, at) => json({ ...valid, version: [0, -1, 1.5, "1"][at % 4] }), "wrong-type"],
    "bad step": [(valid, at) => json({ ...valid, current_step: [-1, 1.5, "1"][at % 3] }), "wrong-type"],
    "empty id": [(valid) => json({ ...valid, current_task: "" }), "wrong-type"],
    "odd status": [(valid) => json({ ...valid, status: "napping" }), "unknown-status"],
  },
  tasks: {
    ...EITHER_FILE,
    "no task": [(valid, at) => json({ ...valid, human: [[null, 7, []][at % 3]] }), "wrong-type"],
    "no title": [(valid) => json({ ...valid, human: [{ id: "T2", status: "done" }] }), "missing-field"],
    "same id": [(valid) => json({ ...valid, done_today: [TASK] }), "duplicate-id"],
  },
};

const sample = fc.constantFrom(
  ...(["state", "tasks"] as const).flatMap((file) => Object.keys(SAMPLES[file]).map((name) => ({ file, name }))),
);

export function checkerCommands(command: Define): Commands {
  return {
    validate: command({
      args: { sample, at: fc.nat(200), noise: fc.uint8Array({ maxLength: 8 }) },
      run: (_system, { sample: { file, name }, at, noise }) => {
        const { validate, valid } = FILES[file];
        const result = validate(SAMPLES[file][name]![0](valid, at));
        const findings = [...result.faults, ...result.warnings].map(({ code }): string => code);
        return { valid: result.valid, findings, noiseIsValid: validate(noise).valid };
      },
      model: (_memory, { sample: { file, name } }) => {
        const finding = SAMPLES[file][name]![1];
        const valid = finding === null || finding === "unknown-status";
        return { valid, findings: finding === null ? [] : [finding], noiseIsValid: false };
      },
    }),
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
