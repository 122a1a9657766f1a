// A real process that, under the lock, counts the lines of a journal, dawdles, and appends that count and its token.
// Arguments: the folder, how many times, and the call of node:fs, counted from 1, before which it kills itself.
import fs from "node:fs";
import path from "node:path";
import { LockError, SessionLock } from "..";

const MAX_LIFE_MS = 20_000;
const CALLS = ["mkdirSync", "readdirSync", "fsyncSync", "renameSync", "linkSync", "unlinkSync", "rmdirSync"] as const;

const [dir = "", times = "0", fatalCall = "0"] = process.argv.slice(2);
const journal = path.join(dir, "journal");
const lock = SessionLock.open(dir);
const sleep = (ms: number) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

let calls = 0;
for (const name of CALLS) {
  const real: any = fs[name];
  (fs as any)[name] = (...args: unknown[]) => {
    if (++calls === Number(fatalCall)) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}

for (let done = 0; done < Number(times);) {
  if (process.uptime() * 1000 > MAX_LIFE_MS) throw new Error("still blocked");
  try {
    lock.withLock(({ token }) => {
      const count = fs.readFileSync(journal, "utf8").split("\n").length;
      sleep(1);
      fs.appendFileSync(journal, `${count} ${token}\n`);
    });
    done += 1;
  } catch (error) {
    if (!(error instanceof LockError) || error.code !== "ELOCKED") throw error;
  }
  sleep(Math.random() * 3);
}
