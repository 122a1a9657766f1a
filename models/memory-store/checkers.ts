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

/** `at` varies a sample. The finding is its code and its message. */
type Sample = [
  contents: (valid: object, at: number) => string | Uint8Array,
  finding: null | string | ((valid: object, at: number) => string),
];

const json = JSON.stringify;
const fieldAt = (valid: object, at: number): string => Object.keys(valid)[at % (valid === STATE ? 5 : 4)]!;
const nested = (levels: number): unknown => (levels === 0 ? 0 : [nested(levels - 1)]);

const TYPES: Record<string, string> = {
  version: "a positive integer",
  last_updated: "a string",
  current_task: "a task id or null",
  status: "a string",
  current_step: "a whole number or null",
};
const wrongType = (value: string, field: string, type = TYPES[field] ?? "an array"): string =>
  `wrong-type: has ${value} as ${field}, which must be ${type}`;

/** `field` holds one of the `values`, each of which is beside the words for it. */
const holding = (field: string, values: [unknown, string][]): Sample => [
  (valid, at) => json({ ...valid, [field]: values[at % values.length]![0] }),
  (_valid, at) => wrongType(values[at % values.length]![1], field),
];

const CUT_OFF = "cut-off: is cut off before its JSON ends";
const INVALID = "invalid-json: is not valid JSON";

const EITHER_FILE: Record<string, Sample> = {
  valid: [(valid) => json(valid), null],
  "BOM and CRLF": [(valid) => Buffer.from(`\uFEFF${json(valid, null, 2).replaceAll("\n", "\r\n")}`), null],
  "BOMs in a string": [(valid) => `\uFEFF\uFEFF${json(valid)}`, null],
  null: [() => "null", "not-an-object: holds null, not an object"],
  42: [() => "42", "not-an-object: holds 42, not an object"],
  array: [(valid) => json([valid]), "not-an-object: holds an array, not an object"],
  empty: [(_valid, at) => " \n".repeat(at % 2), "empty: is empty"],
  "cut off": [(valid, at) => json(valid).slice(0, 1 + (at % (json(valid).length - 1))), CUT_OFF],
  "cut off in a string": [() => '"a\\"', CUT_OFF],
  "trailing comma": [(valid) => `${json(valid).slice(0, -1)},\n}`, "trailing-comma: has a trailing comma"],
  "garbage after": [(valid) => `${json(valid)}x`, INVALID],
  "torn UTF-8": [(valid) => Buffer.from(json(valid)).filter((byte) => byte !== 0xa9), "torn-utf8: is not valid UTF-8"],
  "missing field": [
    (valid, at) => json({ ...valid, [fieldAt(valid, at)]: undefined }),
    (valid, at) => `missing-field: lacks the field ${fieldAt(valid, at)}`,
  ],
  "wrong type": [
    (valid, at) => json({ ...valid, [fieldAt(valid, at)]: true }),
    (valid, at) => wrongType("true", fieldAt(valid, at)),
  ],
  deep: [(valid) => json({ ...valid, more: nested(63) }), null],
  "too deep": [(valid) => json({ ...valid, more: nested(64) }), "too-deep: is nested more than 64 levels deep"],
};
const SAMPLES: Record<keyof typeof FILES, Record<string, Sample>> = {
  state: {
    ...EITHER_FILE,
    "bad version": holding("version", [
      [0, "0"],
      [1.5, "1.5"],
      ["1", "a string"],
    ]),
    "bad step": holding("current_step", [
      [-1, "-1"],
      [1.5, "1.5"],
      ["1", "a string"],
    ]),
    "empty id": holding("current_task", [["", "an empty string"]]),
    "odd status": [
      (valid) => json({ ...valid, status: "napping" }),
      'unknown-status: has the status "napping", which is none of idle, in_progress, waiting, blocked',
    ],
  },
  tasks: {
    ...EITHER_FILE,
    "no task": [(valid) => json({ ...valid, human: [null] }), wrongType("null", "human[0]", "a task")],
    "no title": [
      (valid) => json({ ...valid, human: [{ id: "T2", status: "done" }] }),
      "missing-field: lacks the field human[0].title",
    ],
    "bad ids": [
      (valid) => json({ ...valid, human: [0, 0].map((id) => ({ ...TASK, id })) }),
      [0, 1].map((index) => wrongType("0", `human[${index}].id`, "a task id")).join("\n"),
    ],
    "same id": [(valid) => json({ ...valid, done_today: [TASK] }), "duplicate-id: repeats the id T1 at done_today[0]"],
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
        const findings = [...result.faults, ...result.warnings].map(({ code, message }) => `${code}: ${message}`);
        return { valid: result.valid, findings, noiseIsValid: validate(noise).valid };
      },
      model: (_memory, { sample: { file, name }, at }) => {
        const finding = SAMPLES[file][name]![1];
        const findings = (typeof finding === "function" ? finding(FILES[file].valid, at) : finding)?.split("\n") ?? [];
        return { valid: findings.every((each) => each.startsWith("unknown-status")), findings, noiseIsValid: false };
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
