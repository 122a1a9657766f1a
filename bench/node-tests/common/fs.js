// For the tests of `cp`.
const assert = require("node:assert");
const fs = require("node:fs");
const tmpdir = require("./tmpdir");

let folders = 0;

function collectEntries(folder, entries = []) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) collectEntries(`${folder}/${entry.name}`, entries);
    entries.push(entry);
  }
  return entries;
}

const shapeOf = (folder) =>
  collectEntries(folder)
    .map((entry) => [entry.name, entry.isFile(), entry.isDirectory(), entry.isSymbolicLink()].join())
    .sort();

exports.nextdir = (name) => tmpdir.resolve(name || `copy_%${++folders}`);
exports.collectEntries = collectEntries;
exports.assertDirEquivalent = (first, second) => assert.deepStrictEqual(shapeOf(second), shapeOf(first));
