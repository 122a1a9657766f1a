// Several files damaged at once: what the verifier says, and what opening then reports, keeps and removes.
import fs from "node:fs";
import { watchDescriptors } from "../atomic-write/testing/descriptors";
import { STATE, TASKS } from "./testing/folder";
import { checkpoint, folderWith, naming, NOTE, save, THREAD, withChecksum } from "./testing/saves";

const TEMPORARY = "123-0123456789ab.tmp";

let descriptors: Set<number>;
beforeEach(() => void (descriptors = watchDescriptors()));
afterEach(() => {
  jest.restoreAllMocks();
  expect([...descriptors]).toEqual([]);
});

/** Opens the store, which must log each damaged file and any rollback, and leave nothing for the verifier. */
function repair(files: Parameters<typeof folderWith>[0]) {
  const folder = folderWith(files);
  const problems = folder.problems();
  const store = folder.open();
  const { damaged, rollback } = store.recovery;
  expect(folder.errors).toEqual(naming(...damaged.map(({ file }) => file), ...(rollback ? ["rolled back"] : [])));
  for (const [index, { setAsideAs, restoredFrom }] of damaged.entries()) {
    for (const name of [setAsideAs, restoredFrom]) expect(folder.errors[index]).toContain(name ?? "");
  }
  expect(folder.problems()).toEqual([]);
  return {
    ...folder,
    problems,
    rollback,
    memory: store.read(),
    damaged: damaged.map(({ file, faults, restoredFrom }) => [
      file,
      faults.map(({ code }) => code).join(),
      restoredFrom,
    ]),
  };
}

test("each primary is restored from the best copy that is left", () => {
  const { problems, damaged, memory, list } = repair({
    ...save(),
    "state.json": "{",
    "tasks.json": undefined,
    "tasks.json.backup": "",
    "active-thread.md": "\0",
  });
  expect(problems).toEqual(naming("state.json ", "tasks.json ", "active-thread.md ", "tasks.json.backup "));
  expect(damaged).toEqual([
    ["state.json", "cut-off", "state.json.backup"],
    ["tasks.json", "missing-file", checkpoint(7)],
    ["active-thread.md", "wrong-type", checkpoint(7)],
    ["tasks.json.backup", "empty", null],
  ]);
  expect(memory).toEqual({ state: STATE, tasks: TASKS, thread: THREAD });
  expect(list("set-aside")).toEqual(["active-thread.md", "state.json", "tasks.json.backup"]);
});

test("a file with only one of the two marks is damaged, not edited", () => {
  const { problems, damaged } = repair({
    ...save(),
    "state.json": { _editing: NOTE, ...STATE },
    "tasks.json": { _checksum: ["7"], ...TASKS },
    "active-thread.md": `<!-- _editing: ${NOTE} -->\n${THREAD}`,
  });
  expect(problems).toEqual(naming("state.json ", "tasks.json ", "active-thread.md "));
  expect(damaged.map(([, code]) => code)).toEqual(Array(3).fill("bad-checksum"));
});

test("a save that got as far as its checkpoint is finished, though its primaries are damaged", () => {
  const { problems, damaged, memory, list } = repair({
    ...save(6),
    [checkpoint(7)]: save()[checkpoint(7)],
    "state.json": undefined,
    "active-thread.md": "notes",
  });
  expect(problems).toEqual(
    naming("state.json ", "active-thread.md ", "tasks.json ", "state.json.backup ", "tasks.json.backup "),
  );
  expect(damaged).toEqual([
    ["state.json", "missing-file", checkpoint(7)],
    ["active-thread.md", "missing-field", checkpoint(7)],
  ]);
  expect([memory.state.version, list("set-aside")]).toEqual([7, ["active-thread.md"]]);
});

test("a newest save that is not whole is rolled back, and its remains are kept", () => {
  const { damaged, rollback, memory, list } = repair({
    ...save(6),
    [checkpoint(7)]: save(6)[checkpoint(6)],
    "state.json": save()["state.json"],
    "tasks.json": "{",
  });
  expect(damaged).toEqual([
    ["tasks.json", "cut-off", "tasks.json.backup"],
    [checkpoint(7), "bad-checksum", null],
  ]);
  expect([rollback, memory.state.version]).toEqual([{ from: 7, to: 6 }, 6]);
  expect(list("set-aside")).toEqual(["checkpoint-7.json", "state.json", "tasks.json"]);
  expect(list("checkpoints")).toEqual(["checkpoint-6.json"]);
});

test("a rollback is reported if only a checkpoint's name tells of a newer save", () => {
  expect(repair({ ...save(6), [checkpoint(7)]: "" })).toMatchObject({
    problems: naming(checkpoint(7)),
    damaged: [[checkpoint(7), "empty", null]],
    rollback: { from: 7, to: 6 },
    memory: { state: { version: 6 } },
  });
});

test("a value that is changed under its checksum is not believed", () => {
  const { problems, open } = folderWith({
    ...save(),
    "state.json": withChecksum({ ...STATE, current_task: "T004" }),
    "tasks.json": withChecksum(TASKS).replace("T004", "T005"),
  });
  expect(problems()).toEqual(naming("tasks.json fails its checksum"));
  expect(open().read().tasks).toEqual(TASKS);
});

test("parts of two newer saves do not make one", () => {
  const { damaged, rollback, memory } = repair({
    ...save(6),
    "active-thread.md": save(8)["active-thread.md"],
    "state.json.backup": save()["state.json"],
    "tasks.json.backup": save()["tasks.json"],
    [checkpoint(7)]: "",
    "state.json": undefined,
  });
  expect(damaged[0]).toEqual(["state.json", "missing-file", checkpoint(6)]);
  expect([rollback, memory.state.version]).toEqual([{ from: 8, to: 6 }, 6]);
});

test("with no whole save, the files that are left make a new one", () => {
  expect(
    repair({ "state.json": save(6)["state.json"], "tasks.json": save()["tasks.json"], "state.json.backup": STATE }),
  ).toMatchObject({
    damaged: [
      ["active-thread.md", "missing-file", null],
      ["tasks.json.backup", "missing-file", null],
    ],
    rollback: { from: 7, to: null },
    memory: { state: { version: 7 } },
  });
});

test("a hand-written folder is restored from its backups, and all that is replaced is kept", () => {
  const { problems, damaged, memory, list } = repair({
    "state.json": "",
    "state.json.backup": STATE,
    "tasks.json.backup": TASKS,
    "active-thread.md": " ",
  });
  expect(problems).toHaveLength(3);
  expect(damaged).toEqual([
    ["state.json", "empty", "state.json.backup"],
    ["tasks.json", "missing-file", "tasks.json.backup"],
    ["active-thread.md", "empty", null],
  ]);
  expect(memory.tasks).toEqual(TASKS);
  expect(list("set-aside")).toEqual(["active-thread.md", "state.json", "state.json.backup", "tasks.json.backup"]);
});

test.each([
  ["EDAMAGED", /tasks.json.backup .*tasks.json /, { "state.json": STATE, "tasks.json": "{", "tasks.json.backup": "" }],
  ["ENEWERFORMAT", /checkpoint-7.json .*format 2/, { [checkpoint(7)]: withChecksum({ format: 2 }) }],
])("%s names the files, and changes none", (code, message, files) => {
  const { open, contents } = folderWith(files);
  const before = contents();
  expect(open).toThrow(
    expect.objectContaining({ name: "MemoryStoreError", code, message: expect.stringMatching(message) }),
  );
  expect(contents()).toEqual(before);
});

test("its own temporary files are removed from every folder, and names that only look like its own are left", () => {
  const own = ["state.json", "checkpoints/a", "set-aside/b"].map((name) => `${name}.${TEMPORARY}`);
  const foreign = [
    `other.${TEMPORARY}`,
    `state.json.${TEMPORARY}~`,
    ...["9.json.old", "09.json", "99999999999999999.json"].map((end) => `checkpoints/checkpoint-${end}`),
  ];
  const empty = Object.fromEntries([...own, ...foreign].map((name) => [name, ""]));
  const { problems, damaged, contents } = repair({ ...save(), ...empty });
  expect([problems, damaged]).toEqual([naming(...own), []]);
  expect(Object.keys(contents()).sort()).toEqual([...Object.keys(save()), ...foreign].sort());
});

test("a folder in the place of a file is an error that is logged, and leaves no temporary file", () => {
  const { open, at, remove, dir, errors, problems, list } = folderWith({ ...save(), "session.md/inside": "" });
  const store = open();
  remove("tasks.json.backup");
  fs.mkdirSync(at("tasks.json.backup"));
  for (const call of [() => store.recoverFromTruncation(), () => store.setStatus("waiting"), () => store.read()]) {
    expect(call).toThrow(expect.objectContaining({ code: "EISDIR" }));
  }
  expect(errors).toEqual(naming(...Array(3).fill(`${dir}: EISDIR`)));
  expect(problems()).toEqual(naming("EISDIR", "EISDIR"));
  expect(list().filter((name) => name.endsWith(".tmp"))).toEqual([]);
});

test("only the file that is missing is written again", () => {
  const { open, at, read, remove } = folderWith(save());
  const { ino } = fs.statSync(at("tasks.json"));
  const store = open();
  expect(store.recovery).toEqual({ damaged: [], edited: [], rollback: null, warnings: [] });
  remove("state.json");
  expect(store.read().state).toEqual(STATE);
  expect([read("state.json"), fs.statSync(at("tasks.json")).ino]).toEqual([save()["state.json"], ino]);
});
