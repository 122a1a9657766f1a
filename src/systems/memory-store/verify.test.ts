import fs from "node:fs";
import { verifyMemoryStore } from ".";
import { busyStore, STATE, storeFolder, TASKS } from "./testing/folder";

type Folder = ReturnType<typeof busyStore>;

test("passes a sound store and a hand-written one, but not an empty folder", () => {
  expect(verifyMemoryStore(busyStore().dir).ok).toBe(true);
  expect(verifyMemoryStore(storeFolder({ "state.json": STATE, "tasks.json": TASKS }).dir).ok).toBe(true);
  expect(verifyMemoryStore(storeFolder().dir).problems.checkpointIntegrity).toHaveLength(2);
});

test.each<[string, (folder: Folder) => void]>([
  ["tasks.json is empty", ({ write }) => write("tasks.json", "")],
  ["state.json.backup is missing", ({ remove }) => remove("state.json.backup")],
  ["checkpoint-2.json is cut off", ({ write }) => write("checkpoints/checkpoint-2.json", "{")],
  ["checkpoint-4.json is missing", ({ remove }) => remove("checkpoints/checkpoint-4.json")],
  ["left by an interrupted save", ({ write }) => write("tasks.json.1-0123456789ab.tmp", "")],
  [
    "tasks.json is of version 4, not 5",
    ({ read, write, store }) => {
      const old = read("tasks.json");
      store.setStep(3);
      write("tasks.json", old);
    },
  ],
])("reports and does not repair: %s", (problem, spoil) => {
  const folder = busyStore();
  spoil(folder);
  const before = folder.contents();
  expect(verifyMemoryStore(folder.dir)).toEqual({
    ok: false,
    problems: { truncationRecovery: [], checkpointIntegrity: [expect.stringContaining(problem)], lockAge: [] },
  });
  expect(folder.contents()).toEqual(before);
  folder.open();
  expect(verifyMemoryStore(folder.dir).ok).toBe(true);
});

test("a truncation is a problem only if the thread names no task", () => {
  const { dir, write, store } = busyStore();
  write("session.md", "Summary unavailable");
  expect(verifyMemoryStore(dir).ok).toBe(true);
  store.removeTask("T004");
  expect(verifyMemoryStore(dir).problems.truncationRecovery).toEqual([expect.stringContaining("names no task")]);
});

test.each([
  [29, []],
  [30, [expect.stringContaining("session.lock is stale: it was last refreshed 30 minutes ago")]],
])("a lock that was refreshed %i minutes ago", (minutes, problems) => {
  const { dir, write, at } = busyStore();
  const refreshed = new Date(Date.now() - minutes * 60_000 - 1000);
  write("session.lock", "{}");
  fs.utimesSync(at("session.lock"), refreshed, refreshed);
  expect(verifyMemoryStore(dir).problems.lockAge).toEqual(problems);
});

test("a folder that cannot be read is a problem, not a throw", () => {
  const { problems } = verifyMemoryStore(busyStore().at("state.json"));
  expect(problems.checkpointIntegrity).toEqual([expect.stringContaining("Cannot be checked: ENOTDIR")]);
});

test("a lock is stale from the very millisecond at which its lease ends", () => {
  const { dir, write, at } = busyStore();
  write("session.lock", "");
  fs.utimesSync(at("session.lock"), 1000, 1000);
  const now = jest.spyOn(Date, "now");
  const counts = [-1, 0].map((ms) => {
    now.mockReturnValue(1_000_000 + 30 * 60_000 + ms);
    return verifyMemoryStore(dir).problems.lockAge.length;
  });
  now.mockRestore();
  expect(counts).toEqual([0, 1]);
});
