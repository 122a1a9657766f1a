// The recovery scenarios that concern the memory store, on a real disk.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { validateState, validateTasks, verifyMemoryStore } from "../src/systems/memory-store";
import { busyStore, STATE, storeFolder, TASK, TASKS } from "../src/systems/memory-store/testing/folder";

const TRUNCATED = "# Session\n\nSummary unavailable due to context limits.\n";
const THREAD = "# Active Thread\n\n## Current Task: T004 - Write the report\n## Step: 2 of 5\n## Context: Figures\n";
const json = JSON.stringify;

/** Spoils one file of a working store, and expects the exact message, the bytes kept and the memory whole. */
function expectRestored(name: string, spoil: (text: string) => string | Buffer, fault: string) {
  const { open, read, write, at, dir, errors, memory } = busyStore();
  const spoiled = Buffer.from(spoil(read(name)));
  write(name, spoiled);
  expect(verifyMemoryStore(dir).problems.checkpointIntegrity).toEqual([expect.stringContaining(`${name} ${fault}`)]);

  const store = open();
  const setAsideAs = store.recovery.damaged[0]?.setAsideAs;
  expect(errors).toEqual([`${name} ${fault}. Set aside as ${setAsideAs}. Restored from ${name}.backup.`]);
  expect(fs.readFileSync(at(setAsideAs!))).toEqual(spoiled);
  expect(store.read()).toEqual(memory);
  expect(read(name)).toBe(read(`${name}.backup`));
  expect(verifyMemoryStore(dir).ok).toBe(true);
}

const firstHalf = (text: string) => text.slice(0, text.length / 2);

const corruptionsOf = (valid: object): [name: string, contents: string | Buffer, fault: string][] => [
  ["cut-off JSON", json(valid).slice(0, -5), "is cut off before its JSON ends"],
  ["a trailing comma", `${json(valid).slice(0, -1)},}`, "has a trailing comma"],
  ["no JSON", "hello", "is not valid JSON"],
  ["an empty file", "", "is empty"],
  ["null", "null", "holds null, not an object"],
  ["42", "42", "holds 42, not an object"],
  ["an array", "[]", "holds an array, not an object"],
  ["torn UTF-8", Buffer.from('{"title": "é').subarray(0, -1), "is not valid UTF-8"],
];

test("scenario 1: after the context is truncated, task and step are restored", () => {
  const folder = storeFolder({ "state.json": STATE, "tasks.json": TASKS, "active-thread.md": THREAD });
  const store = folder.open();
  expect(store.recoverFromTruncation()).toEqual({ outcome: "not-truncated" });

  folder.write("session.md", TRUNCATED);
  expect(store.recoverFromTruncation()).toEqual({
    outcome: "restored",
    message: "The context was truncated: restored task T004, step 2.",
    activity: { task: "T004", title: "Write the report", step: 2, totalSteps: 5, context: "Figures" },
  });
  expect(folder.warnings).toEqual(["The context was truncated: restored task T004, step 2."]);
  expect(folder.open().read().state).toMatchObject({ current_task: "T004", current_step: 2, status: "in_progress" });
});

test("scenario 2: a truncation with no active-thread.md logs an error and does not crash", () => {
  const { open, dir, errors } = storeFolder({ "state.json": STATE, "tasks.json": TASKS, "session.md": TRUNCATED });
  expect(verifyMemoryStore(dir).problems.truncationRecovery).toEqual([
    "The context was truncated, but active-thread.md is missing.",
  ]);
  const store = open();
  const message =
    "The context was truncated, but active-thread.md was missing or names no task. Choose a task from tasks.json and start it.";
  expect(store.recoverFromTruncation()).toEqual({ outcome: "failed", message });
  expect(errors).toEqual([message]);
  expect(store.read()).toMatchObject({ state: STATE, tasks: TASKS });
});

test("scenario 3: a half-written state.json is detected, and the backup is restored", () => {
  expectRestored("state.json", firstHalf, "is cut off before its JSON ends");
});

test("scenario 4: a half-written tasks.json is detected, and the backup is restored", () => {
  expectRestored("tasks.json", firstHalf, "is cut off before its JSON ends");
});

test.each([
  ...corruptionsOf(STATE),
  ["a missing field", json({ ...STATE, status: undefined }), "lacks the field status"],
  ["a wrong type", json({ ...STATE, version: true }), "has true as version, which must be a positive integer"],
])("scenario 5: state.json with %s has its own message", (_name, contents, fault) => {
  expect(validateState(contents)).toMatchObject({ valid: false, faults: [{ message: fault }] });
  expectRestored("state.json", () => contents, fault);
});

test.each([
  ...corruptionsOf(TASKS),
  ["a missing lane", json({ ...TASKS, human: undefined }), "lacks the field human"],
  ["a wrong type", json({ ...TASKS, human: "me" }), "has a string as human, which must be an array"],
  ["a task without an id", json({ ...TASKS, human: [{ ...TASK, id: undefined }] }), "lacks the field human[0].id"],
  ["a repeated id", json({ ...TASKS, human: [TASK] }), "repeats the id T004 at human[0]"],
])("scenario 6: tasks.json with %s has its own message", (_name, contents, fault) => {
  expect(validateTasks(contents)).toMatchObject({ valid: false, faults: [{ message: fault }] });
  expectRestored("tasks.json", () => contents, fault);
});

test("scenario 9: a state that names an unknown task is detected, and a repair is suggested", () => {
  const { open, edit, dir, warnings } = busyStore();
  edit("state.json", "T004", "T999");
  const message =
    "state.json names the task T999, which is not in tasks.json: add T999 to a lane, or set current_task to null.";
  expect(verifyMemoryStore(dir)).toMatchObject({ ok: false, problems: { checkpointIntegrity: [message] } });

  const store = open();
  expect(warnings).toEqual([message]);
  store.setStatus("blocked");
  store.addTask({ id: "T999", title: "Found again" });
  expect(verifyMemoryStore(dir).ok).toBe(true);
});

test("scenario 13: of 11 saves the newest 10 are kept, and the oldest is gone", () => {
  const { open, at, errors } = storeFolder();
  const store = open();
  for (let save = 2; save <= 10; save++) store.addTask({ id: `T${save}`, title: "Task" });
  expect(store.checkpoints()).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);

  store.setStatus("waiting");
  expect(store.checkpoints()).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
  expect(fs.readdirSync(at("checkpoints"))).toHaveLength(10);
  expect(fs.existsSync(at("checkpoints/checkpoint-1.json"))).toBe(false);
  expect(errors).toEqual([]);
});

test("scenario 14: an empty state.json is restored from the backup", () => {
  expectRestored("state.json", () => "", "is empty");
});

// Permissions do not bind root, so the child gives root up once it has loaded the store.
const SAVE_WITHOUT_PRIVILEGES = `
  const { MemoryStore } = require(process.argv[1]);
  if (process.getuid() === 0) process.setuid(65534);
  const errors = [];
  const store = MemoryStore.open(process.argv[2], { logger: { error: (text) => errors.push(text), warn() {} } });
  let code;
  try { store.setStep(3); } catch (error) { code = error.code; }
  console.log(JSON.stringify({ code, errors, memory: store.read() }));
`;

test("scenario 15: when permission is denied, an error is logged and nothing is lost", () => {
  const { dir, at, contents, memory, open } = busyStore();
  const before = contents();
  for (const name of Object.keys(before)) fs.chmodSync(at(name), 0o644);
  fs.chmodSync(at("checkpoints"), 0o777);
  fs.chmodSync(dir, 0o555);
  const built = storeFolder().at("store.js");
  const entry = path.resolve(__dirname, "../src/systems/memory-store/index.ts");
  buildSync({ entryPoints: [entry], bundle: true, platform: "node", outfile: built });
  let output: string;
  try {
    output = execFileSync(process.execPath, ["-e", SAVE_WITHOUT_PRIVILEGES, built, dir], { encoding: "utf8" });
  } finally {
    fs.chmodSync(dir, 0o700);
  }
  expect(JSON.parse(output)).toEqual({
    code: "EACCES",
    errors: [expect.stringContaining(`Cannot save the memory in ${dir}: EACCES: permission denied`)],
    memory,
  });
  expect(contents()).toEqual(before);
  expect(open().read()).toEqual(memory);
});
