// The lock between real processes on a real disk.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { lockFolder, withCode } from "./testing/folder";

const TIMEOUT_MS = 60_000;
const MAX_POLLS = 2000;
const started: { child: ChildProcess; ended: Promise<unknown> }[] = [];

async function killAll() {
  for (const { child } of started) child.kill("SIGKILL");
  await Promise.all(started.splice(0).map(({ ended }) => ended));
}

function arena() {
  const folder = lockFolder();
  const [script, journal] = [path.join(folder.dir, "contender.js"), path.join(folder.dir, "journal")];
  buildSync({
    entryPoints: [path.join(__dirname, "testing/contender.ts")],
    outfile: script,
    bundle: true,
    platform: "node",
  });
  fs.writeFileSync(journal, "");
  const start = (times: number, fatalCall = 0) => {
    const child = spawn(process.execPath, [script, folder.dir, `${times}`, `${fatalCall}`], { stdio: "inherit" });
    const ended = once(child, "exit").then(([code, signal]) => signal ?? code);
    started.push({ child, ended });
    return { child, ended };
  };
  const entries = () =>
    (fs.readFileSync(journal, "utf8").match(/.+/g) ?? []).map((line) => line.split(" ").map(Number));
  /** Two holders at once would have counted the same lines. */
  const expectOneHolderAtATime = (atLeast: number) => {
    const [counts, tokens] = [entries().map(([count]) => count), entries().map(([, token]) => token!)];
    expect(counts.length).toBeGreaterThanOrEqual(atLeast);
    expect(counts).toEqual(counts.map((_, index) => index + 1));
    expect(tokens).toEqual([...new Set(tokens)].sort((a, b) => a - b));
  };
  return { ...folder, start, entries, expectOneHolderAtATime };
}

describe("real processes", () => {
  afterEach(killAll);

  test(
    "hold the lock one at a time, while others die of SIGKILL before each call of acquire and release",
    async () => {
      const { start, open, list, expectOneHolderAtATime } = arena();
      const CALLS_IN_ONE_ROUND = 16;
      const survivors = Promise.all([start(40).ended, start(40).ended]);
      for (let call = 1; call <= CALLS_IN_ONE_ROUND; call += 2) {
        expect(await Promise.all([start(5, call).ended, start(5, call + 1).ended])).toEqual(["SIGKILL", "SIGKILL"]);
      }
      expect(await survivors).toEqual([0, 0]);
      expectOneHolderAtATime(80);
      open("last").withLock(() => {});
      expect(list()).toEqual(["contender.js", "journal", "session.lock.token"]);
    },
    TIMEOUT_MS,
  );

  test(
    "respect a stopped holder, and take its lock as soon as it is killed from outside",
    async () => {
      const { start, open, file, owner, expectOneHolderAtATime } = arena();
      const { child, ended } = start(Infinity);
      let caught = false;
      for (let polls = 0; polls < MAX_POLLS && !caught; polls++) {
        child.kill("SIGCONT");
        await sleep(5);
        child.kill("SIGSTOP");
        if (!fs.existsSync(file)) continue;
        // A call that was under way ends first.
        await sleep(200);
        caught = fs.existsSync(file);
      }
      expect(owner().pid).toBe(child.pid);
      expect(() => open("rival").acquire()).toThrow(withCode("ELOCKED"));

      child.kill("SIGKILL");
      await ended;
      expect(await Promise.all([start(5).ended, start(5).ended, start(5).ended])).toEqual([0, 0, 0]);
      expectOneHolderAtATime(15);
    },
    TIMEOUT_MS,
  );
});
