// A service that behaves as it is told, and prints what is done to it. It takes its name from its folder and its script.
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename } from "node:path";

export interface Behaviour {
  /** To its probes, in order. After those it is healthy. */
  answers?: (number | "silence" | "hang up")[];
  ignoresSigterm?: boolean;
}

const LONG_MS = 1e9;

export function serve({ answers = [], ignoresSigterm = false }: Behaviour): void {
  const name = `${basename(process.cwd())}.${basename(process.argv.slice(1).join(" "), ".js")}`;
  const { PORT, TEST_ROOT } = process.env;
  process.on("SIGTERM", () => {
    console.log(`${name} gets SIGTERM`);
    if (!ignoresSigterm) process.exit(0);
  });
  writeFileSync(`${TEST_ROOT}/${name}.pid`, `${process.pid}`);
  console.log(`${name} starts on ${PORT ?? "no port"}`);
  if (PORT === undefined) return void setInterval(() => undefined, LONG_MS);
  createServer((request, response) => {
    console.log(`${name} is asked for ${request.url}`);
    const answer = answers.shift() ?? 200;
    if (answer === "hang up") request.socket.destroy();
    else if (answer !== "silence") response.writeHead(answer).end();
  }).listen(Number(PORT), "127.0.0.1");
}
