const assert = require("node:assert");
const { defineScenario } = require("powercut");
const { commitFive, countNotes } = require("./work");

module.exports = (mode) =>
  defineScenario({
    name: `sqlite-${mode}`,
    workload: ({ dir }) => commitFive(dir, mode),
    recover: ({ dir }) => countNotes(dir),
    check: (count) => assert.equal(count, 4),
    survives: {},
  });
