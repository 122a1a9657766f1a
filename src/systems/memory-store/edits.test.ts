// What the store makes of files that people wrote.
import { STATE, TASKS } from "./testing/folder";
import { checkpoint, folderWith, naming, save, THREAD } from "./testing/saves";

const nested = (levels: number): unknown => (levels === 0 ? 0 : [nested(levels - 1)]);
const unknownTask = expect.objectContaining({ code: "EUNKNOWNTASK" });

test.each([
  ["## Step: 12 of 34\r\n## Current Task: T-9  -  Lost - found\r", "T-9", "Lost - found", 12, 34],
  ["## Current Task: T9 -\n## Step: about 3", "T9", "", null, null],
])("a truncation resumes from the thread %j", (thread, task, title, step, totalSteps) => {
  const { open, warnings } = folderWith({ "session.md": "Summary unavailable", "active-thread.md": thread });
  const store = open();
  expect(store.recoverFromTruncation()).toMatchObject({
    outcome: "restored",
    activity: { task, title, step, totalSteps, context: "" },
  });
  expect(warnings).toEqual(naming(task));
  expect(store.read().tasks.bot_current).toEqual([{ id: task, title, status: "in_progress" }]);
});

test("a truncation in an empty folder fails, and stays a problem once the folder is repaired", () => {
  const { open, problems, errors } = folderWith({ "session.md": "Summary unavailable" });
  expect(problems()).toEqual(naming("active-thread.md", "state.json", "tasks.json"));
  expect(open().recoverFromTruncation().outcome).toBe("failed");
  expect([errors, problems()]).toEqual([naming("active-thread.md"), naming("active-thread.md")]);
});

test("a step rewrites a thread about another task, and keeps its other lines", () => {
  const store = folderWith({
    "state.json": { ...STATE, current_task: "T004" },
    "tasks.json": TASKS,
    "active-thread.md": "\uFEFF## Step: 4 of 5\r\n## Context: old\r## Current Task: T9 - Nine\r\nnote\uFEFF",
  }).open();
  const heading = "## Current Task: T004 - Write the report";
  store.setStep(2);
  expect(store.read().thread).toBe(`${heading}\n## Step: 2\n## Context:\nnote\uFEFF`);
  store.setStep(3, "two\n\nlines");
  expect(store.read().thread).toBe(`${heading}\n## Step: 3\n## Context: two lines\nnote\uFEFF`);
});

test("a task that was made current by hand gets a thread, and cannot be dropped", () => {
  const store = folderWith({ "state.json": { ...STATE, current_task: "T004" }, "tasks.json": TASKS }).open();
  store.setStep(2);
  expect(store.read().thread).toBe(
    "# Active Thread\n\n## Current Task: T004 - Write the report\n## Step: 2\n## Context:\n",
  );
  expect(() => store.update(({ tasks }) => void tasks.bot_queue.pop())).toThrow(unknownTask);
});

test("a person's mistakes block no save, but a new one is refused", () => {
  const state = { ...STATE, current_task: "T8", status: "napping" };
  const { open, problems, warnings } = folderWith({ "state.json": state, "tasks.json": TASKS });
  expect(problems()).toEqual(naming("T8"));
  const store = open();
  expect(store.recovery.warnings.map(({ code }) => code)).toEqual(["unknown-status", "unknown-task"]);
  store.addTask({ id: "T2", title: "Two" });
  expect(store.read().tasks.bot_queue).toHaveLength(2);
  expect(() => store.update(({ state }) => void (state.current_task = "T9"))).toThrow(unknownTask);
  expect(warnings).toEqual(naming("napping", "T8"));
});

test("an open store takes each edit in as one save, and another store's checkpoint as no edit", () => {
  const { open, write } = folderWith(save());
  const store = open();
  const after = (file: string, contents: string | object) => {
    write(file, contents);
    const { version, status } = store.read().state;
    return [store.recovery.edited, version, status];
  };
  expect(after("state.json", STATE)).toEqual([["state.json"], 7, "idle"]);
  expect(after("active-thread.md", `${THREAD}note`)).toEqual([["active-thread.md"], 8, "idle"]);
  expect(after(checkpoint(9), save(9)[checkpoint(9)]!)).toEqual([[], 9, "idle"]);
  expect(after("state.json", { ...STATE, version: 20 })).toEqual([["state.json"], 21, "idle"]);
  expect(after("state.json", { ...STATE, status: "waiting" })).toEqual([["state.json"], 22, "waiting"]);
});

test("the deepest value that a state may hold fits in its checkpoint too", () => {
  const { open, remove, list } = folderWith({ "state.json": { ...STATE, deep: nested(63) } });
  open();
  remove("state.json");
  remove("state.json.backup");
  expect([open().read().state.deep, list("checkpoints")]).toEqual([nested(63), ["checkpoint-7.json"]]);
});
