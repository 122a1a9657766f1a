// One contender, and what it makes of the files and the races of other programs.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { watchDescriptors } from "../atomic-write/testing/descriptors";
import { lockFolder, withCode } from "./testing/folder";

const NOW_MS = 1_700_000_000_000;
const LEASE_MS = 30 * 60_000;
const TURN = "session.lock.0123456789abcdef.turn";
const REMOTE = { name: "B", pid: 2 ** 31 - 1, host: "far", started: null, id: "x", token: 41 };

let descriptors: Set<number>;
beforeEach(() => {
  descriptors = watchDescriptors();
  jest.spyOn(Date, "now").mockReturnValue(NOW_MS);
  jest.spyOn(Atomics, "wait").mockReturnValue("timed-out");
});
afterEach(() => {
  jest.restoreAllMocks();
  expect([...descriptors]).toEqual([]);
});

function writeLock(file: string, owner: object | string, ageMs = 0) {
  fs.writeFileSync(file, typeof owner === "string" ? owner : JSON.stringify(owner));
  fs.utimesSync(file, new Date(NOW_MS - ageMs), new Date(NOW_MS - ageMs));
}

function heldBy(owner: object | string, ageMs = 0) {
  const folder = lockFolder();
  writeLock(folder.file, owner, ageMs);
  return { ...folder, lock: folder.open("a") };
}

const refusal = (code: string, owner: object | null) => expect.objectContaining({ name: "LockError", code, owner });

test.each([
  [LEASE_MS - 60_000, "1 min"],
  [LEASE_MS - 1500, "2 s"],
  [1 - LEASE_MS, "60 min"],
])("a lock that is %i ms old is respected for another %s", (ageMs, left) => {
  const { lock, file } = heldBy(REMOTE, ageMs);
  expect(() => lock.acquire()).toThrow(refusal("ELOCKED", REMOTE));
  for (const part of [file, `pid ${REMOTE.pid}`, ` ${left} `]) expect(() => lock.acquire()).toThrow(part);
});

test.each([LEASE_MS, -LEASE_MS])("a lock that is exactly %i ms old is taken, with a higher token", (ageMs) => {
  const { lock, file } = heldBy(REMOTE, ageMs);
  fs.writeFileSync(`${file}.token`, "7");
  expect(lock.acquire()).toEqual({
    token: 42,
    takeover: { reason: "expired", from: REMOTE, message: expect.stringContaining("30 min") },
  });
});

test("an owner need not say when it started", () => {
  expect(() => heldBy({ ...REMOTE, started: undefined }).lock.acquire()).toThrow(refusal("ELOCKED", REMOTE));
});

test.each([{ name: 1 }, { started: 1 }, { pid: 0 }, { pid: 2 ** 31 }, { token: 1.5 }])(
  "a lock with %j names no owner, and is respected",
  (flaw) => expect(() => heldBy({ ...REMOTE, ...flaw }).lock.acquire()).toThrow(refusal("ELOCKED", null)),
);

describe("an owner whose pid is in use", () => {
  const neighbour = (started: string | null) => ({ ...REMOTE, host: os.hostname(), pid: process.pid, started });

  function fakeProc(read: (file: string) => string) {
    const { readFileSync } = fs;
    jest
      .spyOn(fs, "readFileSync")
      .mockImplementation((file, options) =>
        String(file).startsWith("/proc/") ? read(String(file)) : readFileSync(file, options),
      );
  }
  const startedAtTick777 = (file: string) =>
    file.endsWith("boot_id") ? "boot\n" : `1 (a) b) S ${"0 ".repeat(18)}777 0\n`;

  test("counts as alive where there is no /proc", () => {
    fakeProc(() => {
      throw Object.assign(new Error("no /proc"), { code: "ENOENT" });
    });
    expect(() => heldBy(neighbour("boot/5")).lock.acquire()).toThrow(withCode("ELOCKED"));
  });

  test.each([null, "boot/777"])("counts as alive if it started at %p", (started) => {
    fakeProc(startedAtTick777);
    expect(() => heldBy(neighbour(started)).lock.acquire()).toThrow(withCode("ELOCKED"));
  });

  test("is dead if that process started at another time", () => {
    fakeProc(startedAtTick777);
    const { lock, owner } = heldBy(neighbour("boot/5"));
    expect(lock.acquire()).toMatchObject({ token: 42, takeover: { reason: "dead" } });
    expect(owner().started).toBe("boot/777");
  });
});

test("a refresh of another's lock is refused with its owner", () => {
  expect(() => heldBy(REMOTE).lock.refresh()).toThrow(refusal("ELOST", REMOTE));
});

test("the token's file may have space around its number, and nothing else", () => {
  const { open, file } = lockFolder();
  fs.writeFileSync(`${file}.token`, "x41");
  expect(() => open("a").acquire()).toThrow(`${file}.token`);
  fs.writeFileSync(`${file}.token`, " 41\r\n");
  expect(open("a").acquire().token).toBe(42);
});

test("a folder in the place of the lock is damage", () => {
  const { open, file } = lockFolder();
  fs.mkdirSync(file);
  expect(() => open("a").acquire()).toThrow(withCode("EDAMAGED"));
});

test("another's turn is removed even if it stages a file meanwhile, and similar names are left", () => {
  const { open, dir, list } = lockFolder();
  for (const name of [TURN, `${TURN}s`, `my-${TURN}`]) fs.mkdirSync(path.join(dir, name));
  const stage = () => fs.writeFileSync(path.join(dir, TURN, "staged"), "");
  stage();
  jest.spyOn(fs, "rmdirSync").mockImplementationOnce((folder) => (stage(), fs.rmdirSync(folder)));
  expect(open("a").acquire().token).toBe(1);
  expect(list()).toEqual([`my-${TURN}`, "session.lock", `${TURN}s`, "session.lock.token"]);
});

test("a program that takes no turns keeps a lock that it creates at the last moment", () => {
  const { open, file, owner } = lockFolder();
  jest.spyOn(fs, "linkSync").mockImplementationOnce((from, to) => (writeLock(file, REMOTE), fs.linkSync(from, to)));
  expect(() => open("a").acquire()).toThrow(withCode("ELOCKED"));
  expect(owner()).toEqual(REMOTE);
});

test("a writer whose turns are all taken away backs off for twice as long each time, up to a limit", () => {
  const { open, dir } = lockFolder();
  const lock = open("a");
  jest.spyOn(Math, "random").mockReturnValue(0.5);
  // A turn that is never made stands for one that another writer removes at once.
  jest.spyOn(fs, "mkdirSync").mockReturnValue(undefined);
  expect(() => lock.acquire()).toThrow(withCode("ECONTENDED", expect.stringContaining(dir)));
  const waits = jest.mocked(Atomics.wait).mock.calls.map(([, , , ms]) => ms);
  expect(waits).toEqual([0.5, 1, 2, 4, 8, 16, 32, 64, ...Array(32).fill(125)]);
});
