// Preloaded into every process of the program. A hung process still takes connections, but runs no handler.
import { existsSync, readFileSync, unlinkSync } from "node:fs";

/** The file in the root says for how many milliseconds, and counts once. */
function hangIfTold(file: string): void {
  const path = `${process.env.TEST_ROOT}/${file}`;
  if (!existsSync(path)) return;
  const ms = Number(readFileSync(path, "utf8"));
  unlinkSync(path);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

process.on("SIGUSR2", () => hangIfTold("hang"));

const role = /(\w+)-process\.ts$/.exec(process.argv[1] ?? "")?.[1];
if (role) hangIfTold(`slow-${role}`);
