import fs from "node:fs";
import { verifyMemoryStore } from ".";
import { busyStore, STATE, storeFolder, TASK, TASKS } from "./testing/folder";

describe("hand-written files", () => {
  test.each([
    ["clean", (text: string) => text],
    ["BOM and CRLF", (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ])("open and keep all that they hold: %s", (_name, saved) => {
    const tasks = { ...TASKS, bot_queue: [{ ...TASK, due: "Friday" }], someday: [1] };
    const { open, errors, read } = storeFolder({
      "state.json": saved(JSON.stringify({ ...STATE, ["__proto__"]: "odd" }, null, 2)),
      "tasks.json": saved(JSON.stringify(tasks, null, 2)),
      "active-thread.md": saved("# Mine\nabove\n## Current Task: none\nbelow\n"),
    });
    const store = open();
    expect(store.recovery.edited).toEqual(["state.json", "tasks.json", "active-thread.md"]);
    expect(store.read()).toMatchObject({ state: STATE, tasks });
    store.startTask("T004");
    expect(open().read()).toMatchObject({
      state: { version: 8 },
      tasks: { bot_current: [{ due: "Friday" }], someday: [1] },
      thread: "# Mine\nabove\n## Current Task: T004 - Write the report\n## Step: 1\n## Context:\nbelow\n",
    });
    expect(read("state.json")).toContain('"__proto__": "odd"');
    expect(errors).toEqual([]);
  });

  test("an edit made while the store is open is a save of its own, and its bytes are kept", () => {
    const { store, edit, read, contents, errors } = busyStore();
    edit("tasks.json", '"title"', '"ticket": 12345678901234567891, "title"');
    const edited = read("tasks.json");
    store.setStep(3);
    expect(store.read()).toMatchObject({
      state: { version: 6 },
      tasks: { bot_current: [{ ticket: expect.any(Number) }] },
    });
    expect(Object.values(contents())).toContain(edited);
    expect(errors).toEqual([]);
  });

  test("an edit may raise the version, but never lowers it", () => {
    const { store, edit } = busyStore();
    edit("state.json", '"version": 4', '"version": 1');
    expect(store.read().state.version).toBe(4);
    edit("state.json", '"version": 4', '"version": 50');
    expect(store.read().state.version).toBe(51);
  });

  test("an edit that leaves the marks in is set aside, and the log says how to edit", () => {
    const { store, read, write, errors, memory } = busyStore();
    const edited = read("tasks.json").replace("Write", "Read");
    write("tasks.json", edited);
    expect(store.read()).toEqual(memory);
    expect(read(store.recovery.damaged[0]!.setAsideAs!)).toBe(edited);
    expect(errors).toEqual([expect.stringContaining("delete its _editing and _checksum lines")]);
  });

  test("a hand-written backup is restored if it is valid", () => {
    const store = storeFolder({ "state.json": "{", "state.json.backup": STATE, "tasks.json": TASKS }).open();
    expect(store.read().state).toEqual(STATE);
    expect(store.recovery.damaged).toMatchObject([{ file: "state.json", restoredFrom: "state.json.backup" }]);
  });

  test("with no valid copy, open refuses and changes nothing", () => {
    const { open, contents, errors } = storeFolder({
      "state.json": "{",
      "state.json.backup": "42",
      "tasks.json": TASKS,
    });
    const before = contents();
    expect(open).toThrow(expect.objectContaining({ code: "EDAMAGED" }));
    expect(errors).toEqual([expect.stringMatching(/backup holds 42.*state.json is cut off.*Mend the file/)]);
    expect(contents()).toEqual(before);
  });
});

describe("damage", () => {
  const FILES = ["state.json", "tasks.json", "active-thread.md", "state.json.backup", "checkpoints/checkpoint-4.json"];

  test.each(FILES)("a deleted %s comes back", (name) => {
    const { open, remove, contents } = busyStore();
    const before = contents();
    remove(name);
    expect(open().recovery.rollback).toBeNull();
    expect(contents()).toEqual(before);
  });

  test("a damaged backup is passed over for the checkpoint", () => {
    const { open, write, memory } = busyStore();
    write("state.json", "");
    write("state.json.backup", "null");
    const store = open();
    expect(store.read()).toEqual(memory);
    expect(store.recovery.damaged.map((damage) => damage.restoredFrom)).toEqual([
      "checkpoints/checkpoint-4.json",
      null,
    ]);
  });

  test("an old damaged checkpoint is set aside", () => {
    const { open, write, read } = busyStore();
    write("checkpoints/checkpoint-2.json", "torn");
    const store = open();
    expect(store.checkpoints()).toEqual([1, 3, 4]);
    expect(read(store.recovery.damaged[0]!.setAsideAs!)).toBe("torn");
  });

  test("losing every copy of one document rolls all three back, says so, and keeps the remains", () => {
    const { open, write, read, errors, contents, dir } = busyStore();
    const newestState = read("state.json");
    for (const name of ["tasks.json", "tasks.json.backup", "checkpoints/checkpoint-4.json"]) write(name, "");
    const store = open();
    expect(store.recovery.rollback).toEqual({ from: 4, to: 3 });
    expect(store.read()).toMatchObject({ state: { current_step: 1 }, thread: expect.stringContaining("1 of 5") });
    expect(errors.at(-1)).toContain("Version 4 is not whole: rolled back to version 3.");
    expect(Object.values(contents())).toContain(newestState);
    expect(verifyMemoryStore(dir).ok).toBe(true);
  });

  test("with no whole save left, the remaining files are used, and that is reported", () => {
    const { open, remove, memory, errors } = busyStore();
    remove("checkpoints");
    remove("active-thread.md");
    const store = open();
    expect(store.read()).toMatchObject({ state: memory.state, tasks: memory.tasks });
    expect(store.recovery.rollback).toEqual({ from: 4, to: null });
    expect(errors.at(-1)).toContain("the files that were left");
  });

  test("a file that cannot be read is not taken for damage", () => {
    const { open, contents } = busyStore();
    const before = contents();
    jest.spyOn(fs, "readFileSync").mockImplementationOnce(() => {
      throw Object.assign(new Error("EIO: i/o error, read"), { code: "EIO" });
    });
    expect(open).toThrow("EIO");
    jest.restoreAllMocks();
    expect(contents()).toEqual(before);
  });

  test("only the store's own temporary files are removed", () => {
    const { open, write, contents } = busyStore();
    const targets = ["state.json", "checkpoints/checkpoint-5.json", "session.lock"];
    for (const target of targets) write(`${target}.1-0123456789ab.tmp`, "");
    open();
    expect(Object.keys(contents()).filter((name) => name.endsWith(".tmp"))).toEqual([
      "session.lock.1-0123456789ab.tmp",
    ]);
  });
});
