import fs from "node:fs";
import path from "node:path";
import { decode, encode } from "./format";
import { sealJson } from "./seal";
import { busyStore, storeFolder } from "./testing/folder";

// Written by the first release. Never regenerate it: folders like it exist, and must keep opening.
const FORMAT_1 = path.join(__dirname, "fixtures/format-1");

describe("a folder in format 1", () => {
  test.each([
    ["whole", []],
    [
      "from its checkpoints alone",
      ["state.json", "state.json.backup", "tasks.json", "tasks.json.backup", "active-thread.md"],
    ],
    ["without its checkpoints", ["checkpoints"]],
  ])("opens %s", (_name, removed) => {
    const { dir, open, remove } = storeFolder();
    fs.cpSync(FORMAT_1, dir, { recursive: true });
    removed.forEach(remove);
    const store = open();
    expect(store.read()).toMatchObject({
      state: { version: 4, current_task: "T004", status: "in_progress", current_step: 2 },
      tasks: { bot_current: [{ id: "T004", title: "Write the report", status: "in_progress" }] },
      thread: expect.stringContaining("## Step: 2 of 5\n## Context: Figures from the café\n"),
    });
    expect(store.recovery).toMatchObject({ edited: [], rollback: null });
    expect(store.recovery.damaged.filter((damage) => damage.setAsideAs)).toEqual([]);
  });
});

test("a folder in a newer format is refused and left alone", () => {
  const { open, write, contents } = busyStore();
  write("checkpoints/checkpoint-5.json", sealJson({ format: 2 }, 5));
  const before = contents();
  expect(open).toThrow(
    expect.objectContaining({ code: "ENEWERFORMAT", message: expect.stringContaining("newer release") }),
  );
  expect(contents()).toEqual(before);
});

test("a checkpoint under another's name is damaged", () => {
  const [checkpoint] = encode(busyStore().memory).values();
  expect(decode("checkpoints/checkpoint-5.json", checkpoint!)).toMatchObject({ faults: [{ code: "bad-checksum" }] });
});

test("no flipped bit, cut or lost line passes for an edit or changes what a file says", () => {
  for (const [name, text] of encode(busyStore().memory)) {
    const bytes = Buffer.from(text);
    const lines = text.split("\n");
    const damaged = [...bytes.keys()].flatMap((at) => [
      bytes.subarray(0, at),
      ...[0, 1, 2, 3, 4, 5, 6, 7].map((bit) => bytes.with(at, bytes[at]! ^ (1 << bit))),
    ]);
    const believed = [...damaged, ...lines.map((_line, at) => lines.toSpliced(at, 1).join("\n"))]
      .map((contents) => decode(name, contents))
      .filter((decoded) => decoded.ok);
    expect(new Set(believed.map((decoded) => JSON.stringify(decoded)))).toEqual(
      new Set([JSON.stringify(decode(name, text))]),
    );
  }
});
