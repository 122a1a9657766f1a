// node real.js MODE RUNS FOLDER
const assert = require("node:assert");
const fs = require("node:fs");
const { commitFive, countNotes } = require("./work");

const [mode, runs, folder] = process.argv.slice(2);
for (let run = 0; run < Number(runs); run++) {
  commitFive(folder, mode);
  assert.equal(countNotes(folder), 4);
  fs.rmSync(`${folder}/a.db`);
}
