import fs from "node:fs";
import { assignPort, readMasterConfig } from "./master-config";
import { readQueue } from "./queue";
import { makeRoot } from "./testing/root";
import { applyQueue } from "./updates";

const rootWith = (...operations: unknown[]) =>
  makeRoot({
    "extensions/notes/old.js": "old",
    "one/lib/one.js": "1",
    "two/two.js": "2",
    "core/update_queue.json": { operations },
  });

test("deletes come first, then installs, then updates, and newer ports survive", async () => {
  const { layout, list } = rootWith(
    { type: "update", target: "todos", source: "two" },
    { type: "install", target: "notes", source: "one" },
    { type: "install", target: "todos", source: "one" },
    { type: "delete", target: "notes" },
  );
  assignPort(layout, { kind: "extensions", name: "notes", requiresPort: true, reserved: 0 });
  await applyQueue(layout);
  expect(["", "/notes", "/todos"].map((name) => list(`extensions${name}`))).toEqual([
    ["notes", "todos"],
    ["lib"],
    ["two.js"],
  ]);
  expect(readQueue(layout)).toEqual({ operations: [], rejected: [] });
  expect(readMasterConfig(layout)).toMatchObject({
    extensions: { notes: { enabled: true, source: "one" }, todos: { source: "two" } },
    port_assignments: { extensions: { notes: 5200 } },
  });
});

test("modes and symbolic links are copied as they are", async () => {
  const { layout, at } = rootWith({ type: "update", target: "notes", source: "two" });
  fs.chmodSync(at("two/two.js"), 0o555);
  fs.symlinkSync("two.js", at("two/link"));
  await applyQueue(layout);
  expect(fs.statSync(at("extensions/notes/two.js")).mode & 0o777).toBe(0o555);
  expect(fs.readlinkSync(at("extensions/notes/link"))).toBe("two.js");
});

test("the copy of a folder is private", async () => {
  const { layout, at } = rootWith({ type: "update", target: "notes", source: "one" });
  await applyQueue(layout);
  expect(fs.statSync(at("extensions/notes")).mode & 0o777).toBe(0o700);
});

test.each(["one", "one/lib/one.js"])("if %s is another user's, only the token installs it", async (foreign) => {
  const { layout, list, write } = rootWith();
  const { lstatSync } = fs;
  jest.spyOn(fs, "lstatSync").mockImplementation((path, options) => {
    const stats = lstatSync(path, options);
    return String(path).endsWith(`/${foreign}`) ? Object.assign(stats!, { uid: process.getuid!() + 1 }) : stats;
  });
  const operations = [
    { type: "install", target: "todos", source: "two" },
    { type: "update", target: "notes", source: "one" },
  ];
  write("core/update_queue.json", { operations, anonymous: true });
  // The first start is cut short after one operation, and the next must still know who asked.
  const { readdirSync } = fs;
  const reads = jest.spyOn(fs, "readdirSync").mockImplementation((path, options) => {
    if (readQueue(layout).operations.length === 1) throw new Error("an I/O error");
    return readdirSync(path, options);
  });
  await expect(applyQueue(layout)).rejects.toThrow("an I/O error");
  reads.mockRestore();
  await applyQueue(layout);
  const rejected = [
    { operation: operations[1], reason: expect.stringContaining(`${foreign} belongs to another user`) },
  ];
  expect(readQueue(layout)).toEqual({ operations: [], rejected });
  expect([list("extensions"), list("extensions/notes")]).toEqual([["notes", "todos"], ["old.js"]]);

  write("core/update_queue.json", { operations: operations.slice(1) });
  await applyQueue(layout);
  expect(list("extensions/notes")).toEqual(["lib"]);
});

test.each([
  [null, "must be an object"],
  [{ type: "move", target: "notes" }, "type must be"],
  ...["..", ".", "../core", "a/b", "/a", "a\\b", "", ".incoming", "a\0"].map((target) => [
    { type: "delete", target },
    "target must be",
  ]),
  [{ type: "delete", target: "é".repeat(101) }, "at most 200 bytes"],
  [{ type: "update", target: "notes" }, "source must be"],
  [{ type: "update", target: "notes", source: "none" }, "does not exist"],
  [{ type: "update", target: "notes", source: "two/two.js" }, "is not a folder"],
  [{ type: "update", target: "notes", source: "." }, "holds the extensions folder"],
  [{ type: "update", target: "absent", source: "one" }, "not installed"],
  [{ type: "install", target: "notes", source: "one" }, "already installed"],
])("%j is set aside, and the rest is applied", async (operation, reason) => {
  const { layout, list } = rootWith(operation, { type: "install", target: "todos", source: "two" });
  await applyQueue(layout);
  expect(readQueue(layout)).toEqual({
    operations: [],
    rejected: [{ operation, reason: expect.stringContaining(reason as string) }],
  });
  expect([list("extensions"), list("extensions/notes")]).toEqual([["notes", "todos"], ["old.js"]]);
});

test("an operation that meets a full disk stays queued, and is done the next time", async () => {
  const { layout, list } = rootWith({ type: "update", target: "notes", source: "two" });
  jest.spyOn(fs, "copyFileSync").mockImplementationOnce(() => {
    throw Object.assign(new Error("no space left"), { code: "ENOSPC" });
  });
  await applyQueue(layout);
  expect([list("extensions"), list("extensions/notes")]).toEqual([["notes"], ["old.js"]]);
  await applyQueue(layout);
  expect(list("extensions/notes")).toEqual(["two.js"]);
});

test("a damaged queue is set aside", async () => {
  const { layout, list } = makeRoot({ "core/update_queue.json": '{"operations":[' });
  await applyQueue(layout);
  expect(list("core")).toEqual(["master_config.json", expect.stringMatching(/^update_queue.json.damaged-/)]);
});
