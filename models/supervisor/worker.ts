// The service that the supervisor keeps running. While its extension holds a file named `ill`, it fails its probes and
// ignores SIGTERM.
import { existsSync } from "node:fs";
import { createServer } from "node:http";

process.on("SIGTERM", () => existsSync("ill") || process.exit(0));

createServer((request, response) => {
  if (request.url === "/crash") process.exit(1);
  response.writeHead(request.url === "/health" && !existsSync("ill") ? 200 : 500).end();
}).listen(Number(process.env.PORT), "127.0.0.1");
