const express = require("express");
const { openStore } = require("./store");

exports.createApp = function createApp(dir) {
  const store = openStore(dir);
  const app = express();
  app.use(express.json());

  app.get("/notes", async (request, response) => {
    response.json(await store.all());
  });

  app.put("/notes/:id", async (request, response) => {
    const text = request.body?.text;
    if (typeof text !== "string") return response.status(400).json({ error: "text must be a string" });
    await store.put(request.params.id, text);
    response.json({ saved: true });
  });

  return app;
};
