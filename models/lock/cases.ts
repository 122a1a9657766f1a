// One contender in a prepared folder: what it is told, and what it makes of files and of a machine that the three
// contenders never meet. The simulated machine has no /proc and one user, so some cases bring stand-ins.
import fs from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { LockError, SessionLock, type LockOptions } from "../../src/systems/lock";
import { outcomeOf, replacing, writeAll, type Case } from "../cases";
import { LEASE_MS } from "./expected";

const NOW_MS = 1_700_000_000_000;
const FREE_PID = 4_000_000;
const TURN = "session.lock.0123456789abcdef.turn";
const FAR = { name: "B", pid: 2 ** 31 - 1, host: "far", started: null, id: "x", token: 41 };
const FAR_NAME = "B (pid 2147483647 on far)";

const held = (by: string, left = "30 min"): string =>
  `LockError ELOCKED: DIR/session.lock is held by ${by}. Try again when it is released, or in ${left} if it is not refreshed.`;
const taken = (from: string, why: string): string => `42, Took over DIR/session.lock from ${from}: ${why}.`;
const lost = (state: string): string =>
  `LockError ELOST: agent does not hold DIR/session.lock: ${state}. Acquire it before going on.`;
const invalid = (message: string): string => `LockError EINVALID: ${message}`;

/** The answer to `acquire` at this very millisecond, when the lock's file holds `owner` and has this age. */
function meet(dir: string, owner: object | string, ageMs = 0): unknown {
  writeAll(dir, { "session.lock": typeof owner === "string" ? owner : JSON.stringify(owner) });
  const date = new Date(NOW_MS - ageMs);
  fs.utimesSync(join(dir, "session.lock"), date, date);
  return replacing(Date, { now: () => NOW_MS }, () =>
    outcomeOf(() => {
      const { token, takeover } = SessionLock.open(dir).acquire();
      return `${token}, ${takeover?.message}`;
    }),
  );
}

/** As on Linux, where every process that runs started at tick 777. */
function withProc<Result>(action: () => Result): Result {
  const { readFileSync } = fs;
  const stat = `1 (a) b) S ${"0 ".repeat(18)}777 0\n`;
  const read = (path: string, encoding?: "utf8"): string | Buffer => {
    const text = /^\/proc\/\d+\/stat$/.test(path) ? stat : path === "/proc/sys/kernel/random/boot_id" && "boot\n";
    return text ? (encoding ? text : Buffer.from(text)) : readFileSync(path, encoding);
  };
  return replacing(fs, { readFileSync: read }, action);
}

/** Meets an owner on this host, whose pid is in use. */
const meetNeighbour = (dir: string, started: string | null): string =>
  String(meet(dir, { ...FAR, host: hostname(), pid: process.pid, started })).replace(/\(.*?\)/, "(here)");

/** Acquires, while a rival acts just before the first call of the function `name`. */
function raceAt(dir: string, name: "linkSync" | "rmdirSync", rival: Record<string, string>): unknown {
  const own = fs[name] as (...args: unknown[]) => void;
  let acted = false;
  const call = (...args: unknown[]): void => {
    if (!acted) writeAll(dir, rival);
    acted = true;
    own(...args);
  };
  return replacing(
    fs,
    { [name]: call },
    () => String(outcomeOf(() => SessionLock.open(dir).acquire().token)).split(":")[0],
  );
}

export const CASES: Record<string, Case> = {
  "bad options": {
    run: (dir) =>
      [{ name: 7 }, { leaseMs: "9" }, { leaseMs: 0 }, { leaseMs: NaN }].map((options) =>
        outcomeOf(() => void SessionLock.open(dir, options as LockOptions)),
      ),
    gives: [
      invalid("name must be a string, not number."),
      ...["9", "0", "NaN"].map((value) => invalid(`leaseMs must be a number of milliseconds above 0, not ${value}.`)),
    ],
  },
  "the ends of a lease": {
    run: (dir) =>
      [LEASE_MS - 60_000, LEASE_MS - 1500, 1 - LEASE_MS, LEASE_MS, -LEASE_MS].map((ageMs) => {
        writeAll(dir, { "session.lock.token": "7" });
        return meet(dir, FAR, ageMs);
      }),
    gives: [
      ...["1 min", "2 s", "60 min"].map((left) => held(FAR_NAME, left)),
      taken(FAR_NAME, "it was last refreshed 30 min ago"),
      taken(FAR_NAME, "it is dated 30 min in the future"),
    ],
  },
  "files that name an owner, or do not": {
    run: (dir) => [
      meet(dir, `\uFEFF${JSON.stringify({ ...FAR, started: undefined })}\r\n`),
      ...[{ name: 1 }, { started: 1 }, { pid: 0 }, { pid: 2 ** 31 }, { token: 1.5 }].map((flaw) =>
        meet(dir, { ...FAR, ...flaw }),
      ),
    ],
    gives: [held(FAR_NAME), ...Array<string>(5).fill(held("an unnamed owner"))],
  },
  "a pid that is free, or another user's": {
    run: (dir) => {
      const owner = { ...FAR, host: hostname(), pid: FREE_PID };
      const kill = (): never => {
        throw Object.assign(new Error("not yours"), { code: "EPERM" });
      };
      const answers = [replacing(process, { kill }, () => meet(dir, owner)), meet(dir, owner)];
      return answers.map((answer) => String(answer).replace(/\(.*?\)/, "(here)"));
    },
    gives: [held("B (here)"), taken("B (here)", "its process has ended")],
  },
  "a pid that is in use": {
    run: (dir) => [
      meetNeighbour(dir, "boot/5"),
      ...withProc(() => [null, "boot/777", "boot/5"].map((started) => meetNeighbour(dir, started))),
      JSON.parse(fs.readFileSync(join(dir, "session.lock"), "utf8")).started,
    ],
    gives: [...Array<string>(3).fill(held("B (here)")), taken("B (here)", "its process has ended"), "boot/777"],
  },
  "the token's file": {
    run: (dir) => {
      const lock = SessionLock.open(dir);
      const after = (files: Record<string, string | null>): unknown => (
        writeAll(dir, files),
        outcomeOf(() => lock.acquire().token)
      );
      return [
        ...["x41", "41x", " 41\r\n"].map((text) => after({ "session.lock.token": text })),
        after({ "session.lock": null }),
        after({ "session.lock.token": null, "session.lock.token/": "" }),
        after({ "session.lock": null, "session.lock/": "" }),
      ];
    },
    gives: [
      ...Array<string>(2).fill(
        "LockError EDAMAGED: DIR/session.lock.token holds no token. Write into it a number no lower than any token given out.",
      ),
      42,
      43,
      "LockError EDAMAGED: DIR/session.lock.token is a folder. Move it away.",
      "LockError EDAMAGED: DIR/session.lock is a folder. Move it away.",
    ],
  },
  "a lock that is not its own": {
    run: (dir) => {
      const lock = SessionLock.open(dir);
      const free = outcomeOf(() => lock.release());
      writeAll(dir, { "session.lock": JSON.stringify(FAR) });
      try {
        return lock.refresh();
      } catch (error) {
        if (!(error instanceof LockError)) throw error;
        return [free, `LockError ${error.code}: ${error.message}`, error.owner];
      }
    },
    gives: [lost("it is free"), lost(`it is held by ${FAR_NAME}`), FAR],
  },
  withLock: {
    run: (dir) => {
      const lock = SessionLock.open(dir);
      const works = [() => lock.isHeld(), () => lock.withLock(() => 1), () => Promise.resolve()];
      return works.flatMap((work) => [outcomeOf(() => lock.withLock<unknown>(work)), lock.isHeld()]);
    },
    gives: [
      true,
      invalid("withLock cannot be nested: the inner call would free the lock."),
      invalid("withLock does not wait for a promise. Call acquire and release around the await."),
    ].flatMap((result) => [result, false]),
  },
  "what others left in the folder": {
    run: (dir) => {
      writeAll(dir, { [`${TURN}/`]: "", [`${TURN}/staged`]: "", [`${TURN}s/`]: "", [`my-${TURN}/`]: "" });
      // The owner of that turn stages another file while it is being removed.
      return [raceAt(dir, "rmdirSync", { [`${TURN}/staged`]: "" }), ...fs.readdirSync(dir).sort()];
    },
    gives: ["1", `my-${TURN}`, "session.lock", `${TURN}s`, "session.lock.token"],
  },
  "a program that takes no turns comes first": {
    run: (dir) =>
      replacing(Date, { now: () => fs.statSync(join(dir, "session.lock")).mtimeMs }, () =>
        raceAt(dir, "linkSync", { "session.lock": JSON.stringify(FAR) }),
      ),
    gives: "LockError ELOCKED",
  },
  "every turn is taken away": {
    run: (dir) => {
      const lock = SessionLock.open(dir);
      const waits: number[] = [];
      const wait = (_cell: unknown, _index: number, _value: number, ms: number): void => void waits.push(ms);
      // A turn that is never made stands for one that a rival removes at once.
      const contended = (): unknown => replacing(fs, { mkdirSync: () => {} }, () => outcomeOf(() => lock.acquire()));
      return [replacing(Math, { random: () => 0.5 }, () => replacing(Atomics, { wait }, contended)), waits];
    },
    gives: [
      "LockError ECONTENDED: Other writers in DIR came between, 40 times in a row. Try again.",
      [0.5, 1, 2, 4, 8, 16, 32, 64, ...Array<number>(32).fill(125)],
    ],
  },
};
