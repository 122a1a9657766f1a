// The same store, in a folder that holds many files which it never touches.
const fs = require("node:fs");
const { defineModel } = require("powercut");
const spec = require("./spec");

const UNTOUCHED_FILES = 10_000;

module.exports = defineModel({
  ...spec,
  setup({ dir }) {
    for (let number = 0; number < UNTOUCHED_FILES; number++) fs.writeFileSync(`${dir}/${number}.txt`, "x");
  },
});
