const fs = require("node:fs");
const { fc } = require("powercut");
const openStore = require("./store");

const key = fc.constantFrom("a", "b", "c", "d");

module.exports = {
  name: "store",
  initial: () => ({}),
  open: ({ dir }) => openStore(fs, dir),
  commands: (command) => ({
    set: command({
      args: { key, value: fc.nat() },
      run: (store, { key, value }) => store.set(key, value),
      model: (data, { key, value }) => void (data[key] = value),
    }),
    remove: command({
      args: { key },
      run: (store, { key }) => store.remove(key),
      model: (data, { key }) => void delete data[key],
    }),
    get: command({ args: { key }, run: (store, { key }) => store.get(key), model: (data, { key }) => data[key] }),
  }),
  observe: { run: (store) => store.all(), model: (data) => data },
  survives: { kill: "durable" },
};
