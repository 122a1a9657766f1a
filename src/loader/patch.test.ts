import { readFileSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../types/errors";
import { Loader, readPatch } from "./index";
import { project, removeProjects, startProcess } from "./testing/host";

afterAll(removeProjects);

const HUNK = "@@ -1,2 +1,2 @@\n-one\n+uno\n two\n";
const GIT = `diff --git a/src/a.js b/src/a.js\nindex 1..2 100644\n--- a/src/a.js\n+++ b/src/a.js\n${HUNK}`;

test.each([
  ["git", GIT, "src/a.js", "one\ntwo\n"],
  ["git format-patch", `From 1\nSubject: x\n\n---\n src/a.js | 2\n\n${GIT}-- \n2.43.0\n\n`, "src/a.js", "one\ntwo\n"],
  ["a description first", `Swaps a word.\n\n${GIT}\n\n`, "src/a.js", "one\ntwo\n"],
  ["diff -u", `--- src/a.js.orig\t2026-01-01\n+++ src/a.js\t2026-01-01\n${HUNK}`, "src/a.js", "one\ntwo\n"],
  ["diff -ru", `--- old/src/a.js\n+++ new/src/a.js\n${HUNK}`, "src/a.js", "one\ntwo\n"],
  ["BOM and CRLF in the patch", `\ufeff${GIT.replaceAll("\n", "\r\n")}`, "src/a.js", "one\ntwo\n"],
  ["BOM and CRLF in the file", GIT.replace("-one", "-\ufeffone"), "src/a.js", "\ufeffone\r\ntwo\r\n"],
  ["spaces", `--- a/my src/a.js\t\n+++ b/my src/a.js\t\n${HUNK}`, "my src/a.js", "one\ntwo\n"],
  ["a quoted name", `--- "a/\\303\\251.js"\n+++ "b/\\303\\251.js"\n${HUNK}`, "é.js", "one\ntwo\n"],
])("reads %s", (_, patch, name, text) => {
  const folder = project({ "bugs/x.patch": patch, [name]: text });
  const expected = { files: { [join(folder, name)]: "uno\ntwo\n" } };
  expect(readPatch("bugs/x.patch", folder)).toEqual(expected);
  expect(readPatch(join(folder, "bugs/x.patch"), project({}))).toEqual(expected);
});

test("the loader sees changed, new and deleted files, and the disk does not", () => {
  const folder = project({
    "a.js": "module.exports = 1\n",
    "old.js": "0\n",
    "x.patch": [
      "--- a/a.js\n+++ b/a.js\n@@ -1 +1 @@\n-module.exports = 1\n+module.exports = require\n",
      "--- /dev/null\n+++ b/new/b.js\n@@ -0,0 +1 @@\n+module.exports = 2\n",
      "--- a/old.js\n+++ /dev/null\n@@ -1 +0,0 @@\n-0\n",
    ].join(""),
  });
  const patch = structuredClone(readPatch("x.patch", folder));
  const require = startProcess(new Loader({ patch })).load(join(folder, "a.js"));
  expect(require("./new/b")).toBe(2);
  expect(() => require("./old")).toThrow("Cannot find module");
  expect(readFileSync(join(folder, "a.js"), "utf8")).toBe("module.exports = 1\n");
});

test.each([
  [undefined, "no such patch"],
  [" \n", "empty"],
  ["hello\n", "not a unified diff"],
  [HUNK, "not a unified diff"],
  [GIT.replace(" two\n", "?\n"), "malformed"],
  [GIT.replace("-one", "-other"), "no longer applies"],
  [GIT.replaceAll("a.js", "gone.js"), "src/gone.js"],
])("refuses %j", (patch, words) => {
  const folder = project({ "src/a.js": "one\ntwo\n", ...(patch === undefined ? {} : { "x.patch": patch }) });
  expect(() => readPatch("x.patch", folder)).toThrow(UsageError);
  expect(() => readPatch("x.patch", folder)).toThrow(words);
});
