import type { FsProfile } from "../../types/machine";
import { O_CREAT, O_DSYNC, O_SYNC, O_WRONLY } from "./linux";
import { everyOutcome, Rig } from "./testing/rig";

function outcomes<T>(profile: FsProfile, work: (rig: Rig) => void, look: (rig: Rig) => T): T[] {
  const found = everyOutcome((choose) => {
    const rig = new Rig(profile);
    rig.given({ f: "old", "d/": "" });
    work(rig);
    rig.powerLoss(choose);
    return look(rig);
  });
  return [...new Set(found)].sort();
}

const chmod = (rig: Rig, path: string, mode: number) => rig.call({ name: "chmod", path, mode });
const modeOf = (path: string) => (rig: Rig) => (rig.stat(path).mode & 0o777).toString(8);

describe.each(["posix", "ext4"] as const)("after a power loss on %s", (profile) => {
  const modes = (work: (rig: Rig) => void, path = "f") => outcomes(profile, work, modeOf(path));
  const onPosix = (...found: string[]) => (profile === "posix" ? found : []);

  it("a file has any mode that it had since its last fsync", () => {
    expect(modes((rig) => (chmod(rig, "f", 0o600), chmod(rig, "f", 0o700)))).toEqual(["600", "644", "700"]);
    expect(modes((rig) => (chmod(rig, "f", 0o600), rig.sync("f"), chmod(rig, "f", 0o700)))).toEqual(["600", "700"]);
  });

  it("so has a folder", () => {
    expect(modes((rig) => chmod(rig, "d", 0o700), "d")).toEqual(["700", "755"]);
    expect(modes((rig) => (chmod(rig, "d", 0o700), rig.sync("d")), "d")).toEqual(["700"]);
  });

  it("O_SYNC has kept a mode, but not fdatasync, O_DSYNC or a failed fsync", () => {
    const after = (sync: (rig: Rig) => void) => modes((rig) => (chmod(rig, "f", 0o600), sync(rig)));
    expect(after((rig) => rig.put("f", "x", O_WRONLY | O_SYNC))).toEqual(["600"]);
    expect(after((rig) => rig.put("f", "x", O_WRONLY | O_DSYNC))).toEqual(["600", "644"]);
    expect(after((rig) => rig.call({ name: "fdatasync", fd: rig.open("f") }))).toEqual(["600", "644"]);
    expect(after((rig) => rig.failSync("f"))).toEqual(["600", "644"]);
  });

  it("an fsync of the folder has kept it on ext4 alone", () => {
    expect(modes((rig) => (chmod(rig, "f", 0o600), rig.sync(".")))).toEqual(["600", ...onPosix("644")]);
  });

  it("a rename that survives has kept an earlier mode on ext4 alone", () => {
    const work = (rig: Rig) => (rig.put("t", "new"), rig.sync("t"), chmod(rig, "t", 0o600), rig.rename("t", "f"));
    const found = outcomes(profile, work, (rig) => `${rig.read("f")} ${modeOf("f")(rig)}`);
    expect(found).toEqual(["new 600", ...onPosix("new 644"), "old 644"]);
  });

  it("a file has the mode that it was created with", () => {
    const work = (rig: Rig) => {
      rig.call({ name: "open", path: "t", flags: O_WRONLY | O_CREAT, mode: 0o600 });
      rig.sync(".");
      chmod(rig, "t", 0o600);
    };
    expect(modes(work, "t")).toEqual(["600"]);
  });

  it("a renamed file has the mode that it was created with, if a chmod undid the umask", () => {
    const work = (rig: Rig) => {
      rig.call({ name: "open", path: "t", flags: O_WRONLY | O_CREAT, mode: 0o664 });
      rig.sync(".");
      chmod(rig, "t", 0o664);
    };
    expect(modes(work, "t")).toEqual(["644", "664"]);
    expect(modes((rig) => (work(rig), rig.rename("t", "f"), rig.sync(".")))).toEqual(["664"]);
  });

  it("times that were set may be lost too, but not the time of a later write", () => {
    const times = (work: (rig: Rig) => void) => outcomes(profile, work, (rig) => rig.stat("f").mtimeMs);
    const set = (rig: Rig) => rig.call({ name: "utimes", path: "f", atimeMs: 5, mtimeMs: 5 });
    expect(times(set)).toEqual([1000, 5]);
    expect(times((rig) => (set(rig), rig.sync("f")))).toEqual([5]);
    expect(times((rig) => (set(rig), (rig.time = 2000), rig.append("f", "x")))).toEqual([2000]);
  });
});
