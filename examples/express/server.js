// PORT=3000 DATA_DIR=. node server.js
const { createApp } = require("./app");

const { PORT = 3000, DATA_DIR = "." } = process.env;

const server = createApp(DATA_DIR).listen(PORT, "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`listening on port ${server.address().port}`);
});
process.on("SIGTERM", () => server.close());
