import type { MemoryStore } from ".";
import { busyStore, STATE, storeFolder, TASKS } from "./testing/folder";

test("a new folder holds an idle memory, and is no cause for alarm", () => {
  const { open, errors, warnings } = storeFolder();
  const store = open();
  expect(store.read().state).toMatchObject({ version: 1, current_task: null, status: "idle", current_step: null });
  expect(store.recovery).toEqual({ damaged: [], edited: [], rollback: null, warnings: [] });
  expect([...errors, ...warnings]).toEqual([]);
});

test("opening a sound store changes no file", () => {
  const { open, contents, memory } = busyStore();
  const before = contents();
  expect(open().read()).toEqual(memory);
  expect(contents()).toEqual(before);
});

test("starting a task queues the one that it interrupts, and completing it leaves the agent idle", () => {
  const { store } = busyStore();
  store.addTask({ id: "T005", title: "Review" }, "human");
  store.startTask("T005");
  expect(store.read().thread).toContain("## Current Task: T005 - Review\n## Step: 1\n");
  store.moveTask("T005", "done_today");
  expect(store.read()).toMatchObject({
    state: { version: 7, current_task: null, status: "idle", current_step: null },
    tasks: { bot_current: [], bot_queue: [{ id: "T004", status: "pending" }], done_today: [{ status: "done" }] },
    thread: "# Active Thread\n\n## Current Task: none\n",
  });
});

test("a title cannot add lines to the thread, and any string survives a restart", () => {
  const { store, open, errors } = busyStore();
  store.addTask({ id: "none", title: "a\r\n## Step: 9 of 9\0\ud800" });
  store.startTask("none");
  expect(store.read().thread).toContain("## Current Task: none - a ## Step: 9 of 9 \ufffd\n## Step: 1\n");
  expect(open().read()).toEqual(store.read());
  expect(errors).toEqual([]);
});

test("what read returns is a copy", () => {
  const { store, memory } = busyStore();
  store.read().tasks.bot_current.pop();
  expect(store.read()).toEqual(memory);
});

test("two stores that take turns see each other's saves", () => {
  const { store, open } = busyStore();
  open().setStatus("waiting");
  store.setStep(3);
  expect(open().read().state).toMatchObject({ version: 6, status: "waiting", current_step: 3 });
});

test("a store sees another's save that got no further than its checkpoint", () => {
  const { store, open, contents, write } = busyStore();
  const before = contents();
  open().setStatus("waiting");
  for (const [name, text] of Object.entries(before)) write(name, text);
  expect(store.read().state).toMatchObject({ version: 5, status: "waiting" });
});

test.each<[string, string, (store: MemoryStore) => void]>([
  ["EDUPLICATETASK", "already a task T004", (store) => store.addTask({ id: "T004", title: "" })],
  ["EINVALID", "A task is an object", (store) => store.addTask(null as any)],
  ["EINVALID", "A task is an object", (store) => store.addTask("T005" as any)],
  ["EINVALID", "A plan is an object", (store) => store.startTask("T004", 3 as any)],
  ["EINVALID", "one word", (store) => store.addTask({ id: "T 5", title: "" })],
  ["EINVALID", "an empty string as bot_queue[0].id", (store) => store.addTask({ id: "", title: "" })],
  ["EINVALID", "no lane later", (store) => store.moveTask("T004", "later" as any)],
  ["EINVALID", "no lane later", (store) => store.addTask({ id: "T5", title: "" }, "later" as any)],
  ["EINVALID", "as status", (store) => store.update(({ state }) => void (state.status = {} as any))],
  ["EINVALID", "current_step", (store) => store.update(({ state }) => void (state.current_step = undefined as any))],
  ["EUNKNOWNTASK", "T9", (store) => store.startTask("T9")],
  ["EUNKNOWNTASK", "T9", (store) => store.update(({ state }) => void (state.current_task = "T9"))],
  ["EINVALID", "step must be a positive integer", (store) => store.setStep(1.5)],
  ["EINVALID", "totalSteps must be", (store) => store.startTask("T004", { totalSteps: 0 })],
  ["EINVALID", "active-thread.md is empty", (store) => store.update((draft) => void (draft.thread = ""))],
  ["EINVALID", "must be a string", (store) => store.update((draft) => void (draft.thread = null as any))],
  ["EUNKNOWNTASK", "no task T9", (store) => store.removeTask("T9")],
  ["EUNKNOWNTASK", "names the task T004", (store) => store.update((draft) => void draft.tasks.bot_current.pop())],
])("refuses with %s (%s) and changes nothing", (code, message, call) => {
  const { store, contents } = busyStore();
  const before = contents();
  expect(() => call(store)).toThrow(expect.objectContaining({ code, message: expect.stringContaining(message) }));
  expect(contents()).toEqual(before);
});

test("a truncation puts back a task that only the thread knows", () => {
  const { open } = storeFolder({
    "session.md": "Summary unavailable",
    "active-thread.md": "## Current Task: T1 - A - B",
  });
  const store = open();
  expect(store.recoverFromTruncation()).toMatchObject({ message: expect.stringContaining("T1, step unknown") });
  expect(store.read().tasks.bot_current).toEqual([{ id: "T1", title: "A - B", status: "in_progress" }]);
});

test("an unknown status is kept, with a warning", () => {
  const { open, warnings } = storeFolder({ "state.json": { ...STATE, status: "napping" }, "tasks.json": TASKS });
  expect(open().read().state.status).toBe("napping");
  expect(warnings).toEqual([expect.stringContaining('state.json has the status "napping"')]);
});

test("an async update is refused, and saves nothing", () => {
  const { store, memory } = busyStore();
  expect(() => store.update(async () => undefined)).toThrow(expect.objectContaining({ code: "EINVALID" }));
  expect(store.read()).toEqual(memory);
});
