// What the store says to bad input, and what it makes of files that people wrote.
import { statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { Lane, Memory, MemoryStore } from "../../src/systems/memory-store";
import { outcomeOf, replacing, type Case } from "../cases";
import { CHECKPOINT, given, save, STATE, TASKS, type Desk } from "./desk";

const MINUTE_MS = 60_000;
const json = JSON.stringify;
const TRUNCATED = { "session.md": "Summary unavailable" };
const NO_LANE = "EINVALID: There is no lane fast. The lanes are bot_current, bot_queue, human, done_today.";
const NOTHING_TO_RESTORE =
  "The context was truncated, but active-thread.md was missing or names no task. Choose a task from tasks.json and start it.";

const dangling = (id: string): string =>
  `state.json names the task ${id}, which is not in tasks.json: add ${id} to a lane, or set current_task to null.`;
const setting = (fields: object) => (store: MemoryStore) =>
  store.update(({ state }) => void Object.assign(state, fields));
const nested = (levels: number): unknown => (levels === 0 ? 0 : [nested(levels - 1)]);

const REFUSALS: [(store: MemoryStore) => void, string][] = [
  [(store) => store.addTask({ id: "T2", title: "" }, "fast" as Lane), NO_LANE],
  [(store) => store.moveTask("T1", "fast" as Lane), NO_LANE],
  [(store) => store.addTask({ id: "T 2", title: "" }), 'EINVALID: A task id is one word, such as T004, not "T 2".'],
  [(store) => store.addTask({ id: "T1", title: "" }), "EDUPLICATETASK: There is already a task T1. Choose another id."],
  [
    (store) => store.addTask(null as never),
    'EINVALID: A task is an object, such as { id: "T004", title: "Write the report" }.',
  ],
  [(store) => store.startTask("T1", 3 as never), "EINVALID: A plan is an object, such as { totalSteps: 3 }."],
  [(store) => store.startTask("T2"), "EUNKNOWNTASK: There is no task T2. Add it first."],
  [(store) => store.startTask("T1", { totalSteps: 0 }), "EINVALID: totalSteps must be a positive integer, not 0."],
  [(store) => store.setStep(1.5), "EINVALID: step must be a positive integer, not 1.5."],
  [(store) => store.setStep(1), "ENOCURRENTTASK: There is no current task. Start one first."],
  [
    (store) => store.update((draft) => void (draft.thread = 5 as never)),
    "EINVALID: Nothing was saved: thread must be a string.",
  ],
  [setting({ current_task: "T2" }), `EUNKNOWNTASK: Nothing was saved: the new ${dangling("T2")}`],
  [
    setting({ status: {}, current_step: undefined }),
    "EINVALID: Nothing was saved: the new state.json has an object as status, which must be a string, and lacks the field current_step.",
  ],
];

/** Resumes from a thread that a person wrote, about a task that no lane has. */
function resuming(
  thread: string,
  activity: { task: string; title: string; step: number | null; totalSteps?: number },
): Case {
  const { task, title, step } = activity;
  const message = `The context was truncated: restored task ${task}, step ${step ?? "unknown"}.`;
  return given(
    () => ({ ...TRUNCATED, "active-thread.md": thread }),
    (desk) => {
      const store = desk.open();
      return [store.recoverFromTruncation(), desk.log, store.read().tasks.bot_current];
    },
    [
      { outcome: "restored", message, activity: { totalSteps: null, context: "", ...activity } },
      [`warn: ${message}`],
      [{ id: task, title, status: "in_progress" }],
    ],
  );
}

/** Edits files under an open store. Gives what it took for edits, and the version and the status that came of each. */
const editing = (edits: Record<string, string>[]) => (desk: Desk) => {
  const store = desk.open();
  return edits.map((files) => {
    desk.write(files);
    const { version, status }: Memory["state"] = store.read().state;
    return `${store.recovery.edited.join()} ${version} ${status}`;
  });
};

export const USE_CASES: Record<string, Case> = {
  refusals: given(
    save,
    (desk) => {
      const store = desk.open();
      const answers = REFUSALS.map(([call]) => outcomeOf(() => call(store)));
      return [...answers, store.recovery, Object.entries(save()).filter(([name, text]) => desk.read(name) !== text)];
    },
    [
      ...REFUSALS.map(([, answer]) => `MemoryStoreError ${answer}`),
      { damaged: [], edited: [], rollback: null, warnings: [] },
      [],
    ],
  ),
  "a thread with every line": resuming("## Step: 12 of 34\r\n## Current Task: T-9  -  Lost - found\r", {
    task: "T-9",
    title: "Lost - found",
    step: 12,
    totalSteps: 34,
  }),
  "a thread with no title and no step": resuming("## Current Task: T9 -\n## Step: about 3", {
    task: "T9",
    title: "",
    step: null,
  }),
  "a thread about another task": given(
    () => ({
      "state.json": json({ ...STATE, current_task: "T1" }),
      "tasks.json": json(TASKS),
      "active-thread.md": "\uFEFF## Step: 4 of 5\r\n## Context: old\r## Current Task: T9 - Nine\r\nnote\uFEFF",
    }),
    (desk) => {
      const store = desk.open();
      store.setStep(2);
      const first = store.read().thread;
      store.setStep(3, "two\n\nlines");
      return [first, store.read().thread];
    },
    ["## Step: 2\n## Context:", "## Step: 3\n## Context: two lines"].map(
      (lines) => `## Current Task: T1 - One\n${lines}\nnote\uFEFF`,
    ),
  ),
  "a truncation with nothing to go on": given(
    () => TRUNCATED,
    (desk) => [desk.problems(), desk.open().recoverFromTruncation(), desk.log, desk.problems()],
    [
      [
        "The context was truncated, but active-thread.md is missing.",
        ...["state.json", "tasks.json"].map((file) => `${file} is missing. Open the store to repair this.`),
      ],
      { outcome: "failed", message: NOTHING_TO_RESTORE },
      [`error: ${NOTHING_TO_RESTORE}`],
      [NOTHING_TO_RESTORE],
    ],
  ),
  "a hand-written folder with a good backup": given(
    () => ({
      "state.json": "",
      "state.json.backup": json(STATE),
      "tasks.json.backup": json(TASKS),
      "active-thread.md": " ",
    }),
    (desk) => [desk.problems().length, desk.open().read().tasks, desk.log, desk.list("set-aside").length],
    [
      3,
      TASKS,
      [
        "error: state.json is empty. Set aside as set-aside/state.json.#. Restored from state.json.backup.",
        "error: tasks.json is missing. Restored from tasks.json.backup.",
        "error: active-thread.md is empty. Set aside as set-aside/active-thread.md.#.",
      ],
      4,
    ],
  ),
  "a person's mistakes block no save": given(
    () => ({ "state.json": json({ ...STATE, current_task: "T8", status: "napping" }), "tasks.json": json(TASKS) }),
    (desk) => {
      const [problems, store] = [desk.problems(), desk.open()];
      const codes = store.recovery.warnings.map(({ code }) => code);
      store.addTask({ id: "T2", title: "Two" });
      const refused = outcomeOf(() => setting({ current_task: "T9" })(store));
      return [problems, desk.log, codes, store.read().tasks.bot_queue.length, refused, store.recoverFromTruncation()];
    },
    [
      [dangling("T8")],
      [
        'warn: state.json has the status "napping", which is none of idle, in_progress, waiting, blocked.',
        `warn: ${dangling("T8")}`,
      ],
      ["unknown-status", "unknown-task"],
      2,
      `MemoryStoreError EUNKNOWNTASK: Nothing was saved: the new ${dangling("T9")}`,
      { outcome: "not-truncated" },
    ],
  ),
  "a task that is current by hand": given(
    () => ({ "state.json": json({ ...STATE, current_task: "T1" }), "tasks.json": json(TASKS) }),
    (desk) => {
      const store = desk.open();
      store.setStep(2);
      return [store.read().thread, outcomeOf(() => store.update(({ tasks }) => void tasks.bot_queue.pop()))];
    },
    [
      "# Active Thread\n\n## Current Task: T1 - One\n## Step: 2\n## Context:\n",
      `MemoryStoreError EUNKNOWNTASK: Nothing was saved: the new ${dangling("T1")}`,
    ],
  ),
  "only what is missing is written": given(
    save,
    (desk) => {
      const inode = (): number => statSync(join(desk.dir, "tasks.json")).ino;
      const [before, store] = [inode(), desk.open()];
      desk.write({ "state.json": null });
      return [store.read().state, desk.read("state.json") === save()["state.json"], inode() === before];
    },
    [STATE, true, true],
  ),
  "edits of the state": given(
    save,
    editing([
      { "state.json": json(STATE) },
      { "state.json": json({ ...STATE, version: 20 }) },
      { "state.json": json({ ...STATE, status: "waiting" }) },
    ]),
    ["state.json 7 idle", "state.json 21 idle", "state.json 22 waiting"],
  ),
  "an edit of the thread, and another store's checkpoint": given(
    save,
    (desk) =>
      editing([
        { "active-thread.md": "## Current Task: none\nnote" },
        { "checkpoints/checkpoint-9.json": save(9)["checkpoints/checkpoint-9.json"]! },
      ])(desk),
    ["active-thread.md 8 idle", " 9 idle"],
  ),
  "the deepest value outlives its primary": given(
    () => ({ "state.json": json({ ...STATE, deep: nested(63) }) }),
    (desk) => {
      desk.open();
      desk.write({ "state.json": null, "state.json.backup": null });
      return [desk.open().read().state.deep, desk.list("checkpoints")];
    },
    [nested(63), [CHECKPOINT.replace("checkpoints/", "")]],
  ),
  "a lock on the edge of stale": given(
    () => ({ ...save(), "session.lock": "" }),
    (desk) => {
      utimesSync(join(desk.dir, "session.lock"), 1000, 1000);
      const at = (ageMs: number): string[] => replacing(Date, { now: () => 1_000_000 + ageMs }, () => desk.problems());
      return [at(30 * MINUTE_MS - 1), at(30 * MINUTE_MS)];
    },
    [[], ["session.lock is stale: it was last refreshed 30 minutes ago. The next agent to ask will take it over."]],
  ),
};
