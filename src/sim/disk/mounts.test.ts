import { DATA_DIR } from "../../types/machine";
import { Rig, everyOutcome } from "./testing/rig";

function mounted(paths: string[], profile = "posix") {
  const before = new Rig(profile);
  before.given({ db: "old", other: "" });
  const mounts = paths.map((path) => (path.startsWith("/") ? path : `${DATA_DIR}/${path}`));
  return new Rig(before.disk.withMounts(mounts, () => 0));
}

test("no name moves from one file system to another", () => {
  const rig = mounted(["/tmp", "a/b"]);
  rig.mkdir("/tmp/inner");
  rig.put("/tmp/inner/f", "x");
  for (const name of ["rename", "link"] as const) {
    expect(rig.code({ name, path: "/tmp/inner/f", to: "f" })).toBe("EXDEV");
    expect(rig.code({ name, path: "/tmp/inner/f", to: "a/b/f" })).toBe("EXDEV");
    expect(rig.code({ name, path: "db", to: "a/b/db" })).toBe("EXDEV");
  }
  rig.rename("/tmp/inner/f", "/tmp/f");
  rig.rename("db", "a/db");
  const devices = ["/tmp", "/tmp/f", "a/b", "a", "a/db"].map((path) => rig.stat(path).dev);
  expect(devices.map((dev) => devices.indexOf(dev))).toEqual([0, 0, 2, 3, 3]);
});

test("a mount point keeps its name, and what was there", () => {
  const rig = mounted(["db", "volume"]);
  expect(rig.read("db")).toBe("old");
  expect([
    rig.code({ name: "rename", path: "other", to: "db" }),
    rig.code({ name: "rename", path: "db", to: "moved" }),
    rig.code({ name: "unlink", path: "db" }),
    rig.code({ name: "rmdir", path: "volume" }),
    rig.code({ name: "link", path: "db", to: "second" }),
  ]).toEqual(["EBUSY", "EBUSY", "EBUSY", "EBUSY", "EXDEV"]);
  rig.put("db", "new");
  expect(rig.read("db")).toBe("new");
});

test("a mount below a file is the spec's mistake", () => {
  expect(() => mounted(["db/inner"])).toThrow(/db\/inner, which gives ENOTDIR/);
});

test("a full disk fills only the file system that first needs space", () => {
  const rig = mounted(["volume"]);
  rig.disk.room = 0;
  const mkdir = (path: string) => rig.code({ name: "mkdir", path, mode: 0o777 });
  expect([mkdir("volume/a"), mkdir("b"), mkdir("volume/c")]).toEqual(["ENOSPC", "ok", "ENOSPC"]);
  rig.put("db", "much longer");
  rig.disk.beginShortage();
  expect([mkdir("d"), mkdir("volume/e")]).toEqual(["ENOSPC", "ok"]);
});

test.each([
  ["one file system", [], ["both"]],
  ["two", ["volume"], ["both", "second"]],
])("on ext4, a sync covers earlier names only on its own file system: %s", (_, mounts, expected) => {
  const left = everyOutcome((choose) => {
    const rig = mounted(mounts, "ext4");
    rig.code({ name: "mkdir", path: "volume", mode: 0o777 });
    rig.mkdir("volume/first");
    rig.mkdir("second");
    rig.sync(".");
    rig.powerLoss(choose);
    expect(rig.names(".")).toContain("second");
    return rig.names("volume").length > 0 ? "both" : "second";
  });
  expect([...new Set(left)].sort()).toEqual(expected);
});
