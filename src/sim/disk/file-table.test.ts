import { BeyondLimits } from "../../types/errors";
import { Errno, type FileSyscall } from "../../types/syscall";
import { DATA_DIR, HOME_DIR, TEMP_DIR } from "../../types/machine";
import * as linux from "./linux";
import { Rig } from "./testing/rig";

const { O_APPEND, O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_RDONLY, O_WRONLY, ROOT } = linux;

const open = (path: string, flags: number) => ({ name: "open", path, flags, mode: 0o666 }) as const;
const write = (fd: number, text: string, position: number | null = null) =>
  ({ name: "write", fd, data: Buffer.from(text), position }) as const;

let rig: Rig;

beforeEach(() => {
  rig = new Rig();
  rig.given({ f: "text", "d/": "", "d/sub/": "", "empty/": "" });
  for (const [path, target] of Object.entries({ toSub: "d/sub", loop: "loop", dangling: "made" })) {
    rig.call({ name: "symlink", path, target });
  }
});

it.each<[FileSyscall, string]>([
  [open("", O_RDONLY), "ENOENT"],
  [open("f/", O_RDONLY), "ENOTDIR"],
  [open("f", O_DIRECTORY), "ENOTDIR"],
  [open("new/", O_CREAT), "EISDIR"],
  [open("d", O_WRONLY), "EISDIR"],
  [open("dangling", O_CREAT | O_EXCL), "EEXIST"],
  [open("toSub", O_NOFOLLOW), "ELOOP"],
  [open("loop", O_RDONLY), "ELOOP"],
  [open("é".repeat(128), O_CREAT), "ENAMETOOLONG"],
  [open("./".repeat(2048), O_RDONLY), "ENAMETOOLONG"],
  [open("/new", O_CREAT), "EACCES"],
  [{ name: "stat", path: "toSub/../sub" }, "ok"],
  [{ name: "mkdir", path: "dangling", mode: 0o777 }, "EEXIST"],
  [{ name: "unlink", path: "d" }, "EISDIR"],
  [{ name: "rmdir", path: "toSub/" }, "ENOTDIR"],
  [{ name: "rmdir", path: "empty/." }, "EINVAL"],
  [{ name: "rename", path: "f", to: "empty" }, "EISDIR"],
  [{ name: "rename", path: "d", to: "f" }, "ENOTDIR"],
  [{ name: "rename", path: "empty", to: "d" }, "ENOTEMPTY"],
  [{ name: "rename", path: "d", to: "d/sub/d" }, "EINVAL"],
  [{ name: "rename", path: "d", to: "empty" }, "ok"],
  [{ name: "link", path: "d", to: "e" }, "EPERM"],
  [{ name: "chown", path: "f", uid: 0, gid: -1 }, "EPERM"],
  [{ name: "fsync", fd: 1 }, "EBADF"],
])("answers call %# as Linux does", (call, code) => {
  expect(rig.code(call)).toBe(code);
});

it("starts with writable home and temp folders, and /dev/null", () => {
  for (const path of [`${HOME_DIR}/x`, `${TEMP_DIR}/x`, `${DATA_DIR}.lock`, "/dev/null"]) rig.put(path, "x");
  expect([rig.read(`${TEMP_DIR}/x`), rig.read("/dev/null")]).toEqual(["x", ""]);
});

it("gives out the lowest free descriptor, up to a limit", () => {
  const fds = [1, 2, 3, 4].map(() => rig.open("f"));
  expect(fds).toEqual([17, 18, 19, 20]);
  for (const fd of [19, 17, 18]) rig.call({ name: "close", fd });
  expect([1, 2, 3, 4].map(() => rig.open("f"))).toEqual([17, 18, 19, 21]);
  for (let fd = 22; fd < 65_536; fd++) rig.open("f");
  expect(rig.code(open("f", O_RDONLY))).toBe("EMFILE");
});

it("keeps an unlinked file for those who have it open, and never reuses its number", () => {
  const fd = rig.open("f");
  rig.unlink("f");
  rig.put("f", "other");
  rig.write(fd, "N");
  expect(rig.call({ name: "fstat", fd })).toMatchObject({ nlink: 0, size: 4 });
  expect(rig.call({ name: "fstat", fd }).ino).not.toBe(rig.stat("f").ino);
  expect(rig.table.pathOf(fd)).toBe(`${DATA_DIR}/f`);
});

it("keeps neither the caller's buffer nor a hold on what it returned", () => {
  const fd = rig.open("f");
  const returned = rig.call({ name: "read", fd, length: 4, position: 0 });
  const call = write(fd, "next");
  rig.call(call);
  call.data.fill(0);
  expect([Buffer.from(returned).toString(), rig.read("f")]).toEqual(["text", "next"]);
});

it("says where a write would begin", () => {
  const flags = [O_WRONLY, O_WRONLY | O_APPEND, O_RDONLY];
  expect(flags.map((flag) => rig.table.writeOffset(write(rig.open("f", flag), "x", 1)))).toEqual([1, 4, undefined]);
  expect(rig.table.writeOffset(write(rig.open("/dev/null"), "x"))).toBeUndefined();
});

it("stamps files and their folders from the simulated clock", () => {
  rig.time = 2000;
  rig.put("d/g", "x");
  rig.time = 3000;
  rig.append("d/g", "x");
  rig.time = 4000;
  rig.call({ name: "chmod", path: "d/g", mode: 0o600 });
  expect(rig.stat("d/g")).toMatchObject({ birthtimeMs: 2000, mtimeMs: 3000, ctimeMs: 4000 });
  expect(rig.stat("d")).toMatchObject({ birthtimeMs: 1000, mtimeMs: 2000, ctimeMs: 2000 });
});

it("enforces the umask, permissions and the sticky bit, except on root", () => {
  const root = rig.disk.openTable(DATA_DIR, ROOT);
  rig.table.umask = 0o277;
  rig.put("secret", "x");
  expect([rig.stat("secret").mode, rig.code(open("secret", O_WRONLY))]).toEqual([0o100400, "EACCES"]);
  expect(root.execute(open("secret", O_WRONLY))).toBe(17);
  root.execute(open("/tmp/roots", O_CREAT));
  expect(rig.code({ name: "unlink", path: "/tmp/roots" })).toBe("EPERM");
});

it("follows its working folder through a rename", () => {
  rig.call({ name: "chdir", path: "toSub" });
  rig.rename(`${DATA_DIR}/d`, `${DATA_DIR}/e`);
  expect([rig.table.cwd, rig.names("..")]).toEqual([`${DATA_DIR}/e/sub`, ["sub"]]);
});

it("lists names in the order of their bytes", () => {
  for (const name of ["😀", "\uffee", "a", "B"]) rig.open(`empty/${name}`);
  expect(rig.names("empty")).toEqual(["B", "a", "\uffee", "😀"]);
});

it("lets an injected failure do nothing but free the descriptor of a close", () => {
  const fd = rig.open("f");
  const before = rig.picture();
  for (const call of [write(fd, "x"), { name: "unlink", path: "f" }, { name: "close", fd }] as const) {
    expect(rig.table.fail(call, "EIO")).toEqual(new Errno("EIO"));
  }
  expect([rig.picture(), rig.code({ name: "fstat", fd })]).toEqual([before, "EBADF"]);
});

it("refuses to hold a huge file, sparse or not", () => {
  const fd = rig.open("f");
  expect(() => rig.write(fd, "x", 2 ** 28)).toThrow(BeyondLimits);
  expect(() => rig.call({ name: "ftruncate", fd, length: 2 ** 40 })).toThrow(/simulated\/f .* 256 MiB/);
  expect(rig.read("f")).toBe("text");
});

describe("on a full disk", () => {
  it("cuts a growing write short, then fails it", () => {
    const fd = rig.open("f", O_WRONLY | O_APPEND);
    rig.disk.room = 3;
    expect([rig.write(fd, "a"), rig.write(fd, "bcde"), rig.code(write(fd, "de"))]).toEqual([1, 2, "ENOSPC"]);
    expect([rig.read("f"), rig.disk.room, rig.disk.shortages]).toEqual(["textabc", 0, 2]);
    expect(rig.table.writeOffset(write(fd, "de"))).toBeUndefined();
  });

  it("overwrites up to the end of a file, and gets nothing back for freeing it", () => {
    rig.disk.room = 0;
    expect(rig.write(rig.open("f"), "NEXT", 2)).toBe(2);
    expect(() => rig.put("f", "x")).toThrow("ENOSPC");
    expect(rig.read("f")).toBe("");
  });

  it("affects exactly the calls that are said to grow", () => {
    const fd = rig.open("f");
    const growing: FileSyscall[] = [
      write(fd, "x", 4),
      open("new", O_CREAT),
      open("dangling", O_CREAT),
      { name: "mkdir", path: "new", mode: 0o777 },
      { name: "symlink", path: "new", target: "f" },
      { name: "link", path: "f", to: "new" },
    ];
    const others: FileSyscall[] = [
      { name: "link", path: "f", to: "d" },
      write(fd, "x", 3),
      open("f", O_CREAT),
      open("/new", O_CREAT),
      { name: "mkdir", path: "d", mode: 0o777 },
      { name: "ftruncate", fd, length: 100 },
      { name: "rename", path: "f", to: "g" },
    ];
    rig.disk.room = 0;
    for (const call of growing) expect([rig.table.grows(call), rig.code(call)]).toEqual([true, "ENOSPC"]);
    for (const call of others) expect([rig.table.grows(call), rig.code(call) === "ENOSPC"]).toEqual([false, false]);
    expect(rig.disk.shortages).toBe(growing.length);
  });

  it("says so in statfs, and passes none of it to a clone", () => {
    rig.disk.room = 8192;
    expect(rig.call({ name: "statfs", path: "." })).toMatchObject({ bsize: 4096, bavail: 2 });
    expect(new Rig(rig.disk).disk.room).toBe(Infinity);
  });
});
