// A service that plays a given part, and prints what is done to it. It takes its name from its folder and its script.
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename } from "node:path";

export interface Part {
  /** To its probes, in order. After those it is healthy. */
  answers?: (number | "silence" | "hang up")[];
  /** It outlives SIGTERM. */
  stubborn?: boolean;
}

const LONG_MS = 1e9;

export function play({ answers = [], stubborn = false }: Part): void {
  const name = `${basename(process.cwd())}.${basename(process.argv.slice(1).join(" "), ".js")}`;
  const { PORT, TRIAL_ROOT } = process.env;
  process.on("SIGTERM", () => {
    console.log(`${name} gets SIGTERM`);
    if (!stubborn) process.exit(0);
  });
  writeFileSync(`${TRIAL_ROOT}/${name}.pid`, `${process.pid}`);
  console.log(`${name} starts on ${PORT ?? "no port"}`);
  if (PORT === undefined) return void setInterval(() => undefined, LONG_MS);
  createServer((request, response) => {
    console.log(`${name} is asked for ${request.url}`);
    const answer = answers.shift() ?? 200;
    if (answer === "hang up") request.socket.destroy();
    else if (answer !== "silence") response.writeHead(answer).end();
  }).listen(Number(PORT), "127.0.0.1");
}
