// A process that loads Express. `serve` also builds an app, and has it answer one request.
const { once } = require("node:events");
const http = require("node:http");
const express = require("express");
const { defineModel } = require("powercut");

async function serve() {
  const app = express().use(express.json());
  const server = app.post("/", (request, response) => response.json(request.body)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const options = { port: server.address().port, method: "POST", headers: { "content-type": "application/json" } };
  const [response] = await once(http.request({ ...options, host: "127.0.0.1", agent: false }).end("{}"), "response");
  await once(response.resume(), "end");
  await once(server.close(), "close");
  return response.statusCode;
}

module.exports = defineModel({
  name: "express",
  initial: () => ({}),
  open: () => undefined,
  commands: (command) => ({ serve: command({ run: serve, model: () => 200 }) }),
});
