import fc from "fast-check";
import { RandomSource } from "../../types/random";
import { Errno } from "../../types/syscall";
import { DATA_DIR } from "../../types/machine";
import { Disk } from ".";
import { DEFAULT_OS } from "../os";
import { ensureLinkCounts } from "./invariants";
import { O_CREAT, O_RDONLY, O_RDWR, S_IFDIR, S_IFREG, ROOT } from "./linux";
import { PROFILES } from "./profiles/list";
import { Rig, everyOutcome } from "./testing/rig";
import { Volume } from "./volume";

const now = () => 1000;

describe("a tree that is not sound is reported as a bug in the engine", () => {
  function volumeWith(mode: number) {
    const volume = new Volume(PROFILES[0], DEFAULT_OS, undefined, now);
    const inode = volume.newInode(mode, ROOT);
    volume.change({ folder: volume.root, name: "a", before: undefined, after: inode });
    ensureLinkCounts(volume.entries());
    return { volume, inode };
  }

  test("a folder with two names", () => {
    const { volume, inode } = volumeWith(S_IFDIR);
    volume.place(volume.root, "b", inode);
    expect(() => volume.entries()).toThrow("one parent");
  });

  test("a folder inside itself", () => {
    const { volume, inode } = volumeWith(S_IFDIR);
    volume.place(inode, "a", inode);
    expect(() => volume.entries()).toThrow("one parent");
  });

  test.each([S_IFREG, S_IFDIR])("a wrong link count, for mode %i", (mode) => {
    const { volume, inode } = volumeWith(mode);
    inode.links += 1;
    expect(() => ensureLinkCounts(volume.entries())).toThrow("link count");
  });
});

test("a name in a folder that was made, removed and lost is no link", () => {
  const counts = everyOutcome((choose) => {
    const rig = new Rig("posix");
    rig.given({ file: "" });
    rig.mkdir("folder");
    rig.call({ name: "link", path: "file", to: "folder/link" });
    rig.sync("folder");
    rig.unlink("folder/link");
    rig.call({ name: "rmdir", path: "folder" });
    const names = rig.powerLoss(choose).split("=").length - 1;
    return rig.stat("file").nlink - names;
  });
  expect(new Set(counts)).toEqual(new Set([0]));
});

test.each(PROFILES)("on $name, any calls and any choices leave a sound tree", (profile) => {
  const path = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 2 }).map((names) => names.join("/"));
  const name = fc.constantFrom("mkdir", "mkdir", "rmdir", "unlink", "rename", "link", "create", "sync");
  const calls = fc.array(fc.record({ name, path, to: path }), { maxLength: 60, size: "max" });
  const perform = (disk: Disk, list: { name: string; path: string; to: string }[]) => {
    const table = disk.openTable(DATA_DIR);
    for (const call of list) {
      if (call.name === "create" || call.name === "sync") {
        const flags = call.name === "create" ? O_RDWR | O_CREAT : O_RDONLY;
        const fd = table.execute({ name: "open", path: call.path, flags, mode: 0o666 });
        if (call.name === "sync" && !(fd instanceof Errno)) table.execute({ name: "fsync", fd: fd as number });
      } else table.execute({ ...call, mode: 0o777 } as any);
    }
    table.closeAll();
  };
  fc.assert(
    fc.property(calls, fc.array(calls, { maxLength: 3 }), fc.nat(), (setup, lives, seed) => {
      const prepared = new Disk({ profile, now });
      perform(prepared, setup);
      const disk = prepared.clone(now).fork(now, true);
      const random = RandomSource.seeded(seed);
      const choose = (count: number) => random.below(count);
      for (const life of lives) {
        perform(disk, life);
        disk.powerLoss({ image: choose, details: choose });
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
