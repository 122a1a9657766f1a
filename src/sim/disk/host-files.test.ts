import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { USER } from "../../types/machine";
import { HostFiles } from ".";
import { O_RDONLY, O_RDWR } from "./linux";
import { images, keepAll, loseAll, Rig } from "./testing/rig";

let top: string;
let project: string;
let host: HostFiles;
let rig: Rig;

beforeEach(() => {
  top = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/powercut host `));
  project = `${top}/project`;
  fs.mkdirSync(`${project}/lib`, { recursive: true });
  fs.mkdirSync(`${top}/package`);
  fs.writeFileSync(`${project}/a.json`, "real", { mode: 0o600 });
  fs.writeFileSync(`${project}/lib/b.js`, "code");
  fs.writeFileSync(`${top}/package/c.js`, "package");
  fs.writeFileSync(`${top}/private`, "private");
  fs.symlinkSync("../package", `${project}/linked`);
  host = new HostFiles();
  host.expose(project);
  rig = new Rig("posix", host);
  rig.table.cwd = project;
});

afterEach(() => fs.rmSync(top, { recursive: true }));

it("shows exposed files, with nothing of the host's in their status", () => {
  expect(rig.names(".")).toEqual(["a.json", "lib", "linked"]);
  expect(rig.stat("a.json")).toMatchObject({ size: 4, mode: 0o100644, uid: USER.uid, gid: USER.gid, nlink: 1 });
  expect(new Date(rig.stat("a.json").mtimeMs).toISOString()).toBe("2026-01-04T09:00:00.000Z");
  expect(rig.read("lib/b.js")).toBe("code");
  expect(rig.disk.list()).toEqual([]);
});

it("hides the rest, also behind a symlink, until it is exposed", () => {
  for (const path of ["../private", "linked/c.js", __filename]) expect(rig.code({ name: "stat", path })).toBe("ENOENT");
  expect([`${project}/x`, `${project}2`, `${project}/../private`, top].map((path) => host.exposes(path))).toEqual([
    true,
    false,
    false,
    false,
  ]);
  host.expose(`${top}/package`);
  expect(rig.read("linked/c.js")).toBe("package");
});

it("takes changes on the simulated side alone, and loses them like any other", () => {
  const realState = () =>
    ["", ...fs.readdirSync(top, { recursive: true, encoding: "utf8" })].map((path) => {
      const { size, mode, ctimeMs } = fs.lstatSync(`${top}/${path}`);
      return [path, size, mode, ctimeMs];
    });
  const before = realState();
  rig.overwrite("a.json", "RE", 0);
  rig.put("new", "x");
  rig.rename("lib", "moved");
  rig.unlink("linked");
  expect([rig.names("."), rig.read("a.json"), rig.read("moved/b.js")]).toEqual([
    ["a.json", "moved", "new"],
    "REal",
    "code",
  ]);
  expect(new Rig(rig.disk).names(project)).toEqual(["a.json", "moved", "new"]);
  expect(new Rig("posix", host).read(`${project}/a.json`)).toBe("real");
  rig.powerLoss(loseAll);
  expect([rig.names("."), rig.read("a.json")]).toEqual([["a.json", "lib", "linked"], "real"]);
  rig.disk.damage(0, "empty", keepAll);
  expect(realState()).toEqual(before);
});

it("keeps a real file deleted, and a new folder free of the real one's files", () => {
  expect(rig.code({ name: "rmdir", path: "lib" })).toBe("ENOTEMPTY");
  expect(rig.code({ name: "rmdir", path: top })).toBe("ENOTEMPTY");
  rig.unlink("lib/b.js");
  rig.call({ name: "rmdir", path: "lib" });
  rig.mkdir("lib");
  rig.powerLoss(keepAll);
  expect(rig.names("lib")).toEqual([]);
});

it("keeps a real file deleted while many other names come and go", () => {
  rig.unlink("a.json");
  for (let round = 0; round < 100; round++) {
    rig.put(`tmp${round}`, "");
    rig.unlink(`tmp${round}`);
  }
  expect(rig.names(".")).toEqual(["lib", "linked"]);
});

it("rewrites a real file with the images of any other", () => {
  const found = images("ext4", (other) => other.put(`${project}/a.json`, "NE"), host);
  expect(found).toEqual(["", "N", "NE", "real"].map((text) => `${project}/a.json=${text}`));
});

it("behaves alike whatever has been exposed or looked up before", () => {
  const observe = (on: Rig) => {
    on.put("own", "x");
    return [on.stat(`${project}/lib/b.js`), on.stat("own"), on.names("/"), on.names("/tmp"), on.names(top)];
  };
  const first = observe(new Rig("posix", host));
  host.expose(`${top}/package`);
  const later = new Rig("posix", host);
  later.disk.contents(`${top}/package/c.js`);
  later.table.touchesNoStoredFile({ name: "stat", path: `${project}/a.json` });
  expect(observe(later)).toEqual(first);
});

it("tells stored files from real ones", () => {
  const stored = (...paths: string[]) => paths.map((path) => rig.disk.isStored(`${project}/${path}`));
  rig.read("a.json");
  expect(stored("a.json", "lib/b.js", "lib", "missing", "lib/../a.json")).not.toContain(true);
  rig.append("a.json", "!");
  rig.put("lib/new.js", "");
  rig.call({ name: "symlink", path: "alias", target: "lib" });
  expect(stored("a.json", "lib/new.js", "alias/new.js", "alias/b.js")).toEqual([true, true, true, false]);
  rig.rename("lib", "moved");
  expect(stored("moved/b.js", "lib/b.js")).toEqual([true, false]);
});

it("finds one stored file among many, whichever folders it may skip", () => {
  const paths = ["a.json", "li/x.js", "li/../lib/new.js", "lib/b.js", "lib/deep/x.js", "lib/new.js", "missing/x.js"];
  const any = (...names: string[]) => rig.disk.storesAny(names.map((name) => `${project}/${name}`));
  expect(any(...paths)).toBe(false);
  rig.put("lib/new.js", "");
  for (const first of paths) {
    expect(any(first, "lib/new.js")).toBe(true);
    expect(any(first, "lib/b.js")).toBe(first === "lib/new.js");
  }
});

it("knows the calls that only read untouched real files", () => {
  const open = (path: string, flags: number) => rig.table.touchesNoStoredFile({ name: "open", path, flags, mode: 0 });
  const read = { name: "read", fd: rig.open("a.json", O_RDONLY), length: 1, position: null } as const;
  expect([open("a.json", O_RDONLY), rig.table.touchesNoStoredFile(read)]).toEqual([true, true]);
  expect([open("a.json", O_RDWR), open("missing", O_RDONLY), open("/tmp", O_RDONLY)]).not.toContain(true);
  expect(rig.table.touchesNoStoredFile({ name: "unlink", path: "a.json" })).toBe(false);
  rig.append("a.json", "!");
  expect([open("a.json", O_RDONLY), rig.table.touchesNoStoredFile(read)]).toEqual([false, false]);
});
