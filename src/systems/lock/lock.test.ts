import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { SessionLock } from ".";
import { here, lockFolder, withCode } from "./testing/folder";

const FIXTURES = path.join(__dirname, "fixtures");
const deadPid = () => spawnSync(process.execPath, ["-e", ""]).pid;
const onLinux = process.platform === "linux" ? test : test.skip;

afterEach(() => jest.restoreAllMocks());

test("tokens rise across releases and the lock's removal by hand, and only the counter stays behind", () => {
  const { open, file, list } = lockFolder();
  const [a, b] = [open("a"), open("b")];
  expect(a.acquire()).toEqual({ token: 1, takeover: null });
  expect(a.acquire()).toEqual({ token: 2, takeover: null });
  fs.rmSync(file);
  expect(b.withLock(({ token }) => token)).toBe(3);
  expect(list()).toEqual(["session.lock.token"]);
});

test("a refresh starts the lease again, even one that has run out", () => {
  const { open, age } = lockFolder();
  const a = open("a");
  a.acquire();
  age(45);
  expect(a.refresh()).toBe(1);
  expect(() => open("b").acquire()).toThrow(withCode("ELOCKED"));
});

test("a holder that has lost the lock learns it, and can neither refresh nor release", () => {
  const { open, age, file } = lockFolder();
  const [a, b] = [open("a"), open("b", { leaseMs: 60_000 })];
  a.acquire();
  age(1);
  b.acquire();
  const message = `a does not hold ${file}: it is held by ${here("b")}. Acquire it before going on.`;
  expect(() => a.refresh()).toThrow(withCode("ELOST", message));
  expect(() => a.release()).toThrow(withCode("ELOST", message));
  expect([a.isHeld(), b.isHeld()]).toEqual([false, true]);
  b.release();
  expect(() => b.release()).toThrow("it is free");
});

test.each(["refresh", "release"] as const)("a takeover between the check and the act of %s stands", (call) => {
  const { open, age } = lockFolder();
  const [a, b] = [open("a"), open("b")];
  a.acquire();
  age(31);
  jest.spyOn(fs, "renameSync").mockImplementationOnce((from, to) => {
    b.acquire();
    fs.renameSync(from, to);
  });
  expect(() => a[call]()).toThrow(withCode("ELOST"));
  expect(b.isHeld()).toBe(true);
});

test("a writer that always collides gives up", () => {
  const { open, file, list } = lockFolder();
  jest.spyOn(Atomics, "wait").mockReturnValue("timed-out");
  fs.symlinkSync("nowhere", file);
  expect(() => open("a").acquire()).toThrow(withCode("ECONTENDED"));
  expect(list()).toEqual(["session.lock", "session.lock.token"]);
});

describe("takeover", () => {
  const held = (fields: object) => {
    const folder = lockFolder();
    folder.open("a").acquire();
    folder.rewrite(fields);
    return folder;
  };

  test("is immediate if the owner is dead", () => {
    const pid = deadPid();
    expect(held({ pid }).open("b").acquire().takeover).toMatchObject({
      reason: "dead",
      from: { name: "a", pid, token: 1 },
      message: expect.stringMatching(/: its process has ended\.$/),
    });
  });

  onLinux("is immediate if another process has the owner's pid now", () => {
    const { open, owner, rewrite } = held({});
    expect(owner().started).toMatch(/^[0-9a-f-]{36}\/[1-9]\d*$/);
    // Not the parent, which may have started in the same clock tick as this process.
    const other = spawn("sleep", ["60"]);
    try {
      rewrite({ pid: other.pid });
      expect(open("b").acquire().takeover?.reason).toBe("dead");
    } finally {
      other.kill();
    }
  });

  test("waits for the lease if the owner is on another host", () => {
    const { open } = held({ pid: deadPid(), host: "elsewhere" });
    expect(() => open("b").acquire()).toThrow(withCode("ELOCKED"));
  });

  test("waits for the lease if the owner may not be signalled", () => {
    const { open } = held({});
    jest.spyOn(process, "kill").mockImplementation(() => {
      throw Object.assign(new Error("kill EPERM"), { code: "EPERM" });
    });
    expect(() => open("b").acquire()).toThrow(withCode("ELOCKED"));
  });

  test("of a lock dated in the future needs more than a lease between the dates", () => {
    const { open, age } = held({});
    age(-29);
    expect(() => open("b").acquire()).toThrow("in 59 min");
    age(-40);
    expect(open("b").acquire().takeover?.message).toContain("it is dated 40 min in the future");
  });
});

describe("withLock", () => {
  test("holds the lock during the work, and returns its result", () => {
    const lock = lockFolder().open("a");
    expect([lock.withLock(() => lock.isHeld()), lock.isHeld()]).toEqual([true, false]);
  });

  test.each<[string, (lock: SessionLock) => unknown]>([
    ["asynchronous work", () => Promise.resolve()],
    ["nesting", (lock) => lock.withLock(() => 1)],
  ])("gives EINVALID for %s, and releases", (_, work) => {
    const lock = lockFolder().open("a");
    expect(() => lock.withLock(() => work(lock))).toThrow(withCode("EINVALID"));
    expect(lock.isHeld()).toBe(false);
  });

  test("releases when the work throws, and passes the error on", () => {
    const lock = lockFolder().open("a");
    expect(() => lock.withLock(() => JSON.parse("{"))).toThrow("JSON");
    expect(lock.isHeld()).toBe(false);
  });

  test("says when the lock was lost during the work", () => {
    const { open, age } = lockFolder();
    const overstay = () => {
      age(30);
      open("b").acquire();
    };
    expect(() => open("a").withLock(overstay)).toThrow(withCode("ELOST"));
  });

  test("refuses asynchronous work and nesting", () => {
    const lock = lockFolder().open("a");
    expect(() => lock.withLock(async () => {})).toThrow("does not wait for a promise");
    expect(() => lock.withLock(() => lock.withLock(() => {}))).toThrow("cannot be nested");
    expect(lock.isHeld()).toBe(false);
  });
});

describe("the stored format", () => {
  test.each([
    ["as written", (text: string) => text],
    ["with a BOM and CRLF", (text: string) => `\uFEFF${text.replace("\n", "\r\n")}`],
  ])("is read %s", (_, save) => {
    const { dir, open, age, owner } = lockFolder();
    const fixture = (name: string) => fs.readFileSync(path.join(FIXTURES, name), "utf8");
    for (const name of fs.readdirSync(FIXTURES)) fs.writeFileSync(path.join(dir, name), save(fixture(name)));
    age(30);
    const from = JSON.parse(fixture("session.lock"));
    expect(open("a").acquire()).toMatchObject({ token: 42, takeover: { from } });
    expect(Object.keys(owner())).toEqual(Object.keys(from));
  });

  test("a deleted counter goes on from the lock's own token", () => {
    const { open, file } = lockFolder();
    const lock = open("a");
    lock.acquire();
    fs.rmSync(`${file}.token`);
    expect(lock.acquire().token).toBe(2);
  });

  test.each(["", "12x", "-1", "1e99"])("a counter of %j is refused and kept", (text) => {
    const { open, file, list } = lockFolder();
    fs.writeFileSync(`${file}.token`, text);
    expect(() => open("a").acquire()).toThrow(withCode("EDAMAGED"));
    expect(list()).toEqual(["session.lock.token"]);
    expect(fs.readFileSync(`${file}.token`, "utf8")).toBe(text);
  });

  test.each(["session.lock", "session.lock.token"])("a folder in the place of %s is named and kept", (name) => {
    const { open, dir, list } = lockFolder();
    fs.mkdirSync(path.join(dir, name));
    expect(() => open("a").acquire()).toThrow(`${path.join(dir, name)} is a folder. Move it away.`);
    expect(list()).toEqual([name]);
  });
});

test.each([{ leaseMs: 0 }, { leaseMs: NaN }, { leaseMs: "5" }, { name: 7 }])("%j is refused", (options: any) => {
  expect(() => SessionLock.open(lockFolder().dir, options)).toThrow(withCode("EINVALID"));
  expect(() => SessionLock.open(lockFolder().dir, options)).toThrow(Object.keys(options)[0]);
});
