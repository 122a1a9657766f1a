// The server runs inside the spec's process.
const { once } = require("node:events");
const { defineModel } = require("powercut");
const { createApp } = require("./app");
const api = require("./notes-api");

module.exports = defineModel({
  name: "express-in-process",
  ...api,
  async open({ dir }) {
    const server = createApp(dir).listen(0, "127.0.0.1");
    await once(server, "listening");
    return { server, url: `http://127.0.0.1:${server.address().port}` };
  },
  close: ({ server }) => once(server.close(), "close"),
});
