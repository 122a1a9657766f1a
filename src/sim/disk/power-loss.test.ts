import type { FsProfile } from "../../types/machine";
import { O_APPEND, O_CREAT, O_DSYNC, O_SYNC, O_TRUNC, O_WRONLY } from "./linux";
import { everyOutcome, images, keepAll, Rig } from "./testing/rig";

/** The images after `work` on the durable files `given` are exactly those expected: none more, and none fewer. */
function check(profile: FsProfile, given: Record<string, string>, work: (rig: Rig) => void, expected: string[]) {
  const found = images(profile, (rig) => {
    rig.given(given);
    work(rig);
  });
  expect(found).toEqual([...expected].sort());
}

const sector = (letter: string) => letter.repeat(512);

describe.each(["posix", "ext4"] as const)("a power loss on %s", (profile) => {
  const on = (only: FsProfile, ...pictures: string[]) => (profile === only ? pictures : []);

  describe("unsynced overwrites", () => {
    it("leave each sector old or new", () => {
      const [o, n] = [sector("o"), sector("n")];
      const expected = [o, n].flatMap((a) => [o, n].flatMap((b) => [o, n].map((c) => `f=${a}${b}${c}`)));
      check(profile, { f: o + o + o }, (rig) => rig.overwrite("f", n + n + n, 0), expected);
    });

    it("tear only at a sector boundary", () => {
      const head = `f=${"o".repeat(510)}`;
      const expected = ["oooo", "nnoo", "oonn", "nnnn"].map((tail) => head + tail);
      check(profile, { f: "o".repeat(514) }, (rig) => rig.overwrite("f", "nnnn", 510), expected);
    });

    it("leave a sector as it was at some moment", () => {
      const work = (rig: Rig) => (rig.overwrite("f", "A", 0), rig.overwrite("f", "B", 1));
      check(profile, { f: "oo" }, work, ["f=oo", "f=Ao", "f=AB"]);
    });

    it("can overtake an earlier append", () => {
      const work = (rig: Rig) => (rig.append("f", "x"), rig.overwrite("f", "1", 0));
      check(profile, { f: "0" }, work, ["f=0", "f=0x", "f=1", "f=1x", ...on("posix", "f=0_", "f=1_")]);
    });

    it("never mix old and new in the sector where a write runs past the end", () => {
      const expected = ["f=oo", "f=nn", "f=nnn", ...on("posix", "f=oo_", "f=nn_")];
      check(profile, { f: "oo" }, (rig) => rig.overwrite("f", "nnn", 0), expected);
    });

    it("are independent of a truncation above them", () => {
      const work = (rig: Rig) => (rig.truncate("f", 2), rig.overwrite("f", "nn", 0));
      check(profile, { f: "ooo" }, work, ["f=ooo", "f=nno", "f=oo", "f=nn"]);
    });
  });

  it("leaves a prefix of unsynced appends, or on posix zeros up to the new size", () => {
    const work = (rig: Rig) => (rig.append("f", "ab"), rig.append("f", "cd"));
    const zeros = on("posix", "f=o____", "f=oa___", "f=oab__", "f=oabc_");
    check(profile, { f: "o" }, work, ["f=o", "f=oa", "f=oab", "f=oabc", "f=oabcd", ...zeros]);
  });

  it("leaves a file that was truncated and rewritten old, empty, partial or new", () => {
    const expected = ["f=old", "f=", "f=N", "f=NE", ...on("posix", "f=__", "f=N_")];
    check(profile, { f: "old" }, (rig) => rig.put("f", "NE"), expected);
  });

  it("can leave any version of a file that was rewritten twice", () => {
    const work = (rig: Rig) => (rig.put("f", "1"), rig.put("f", "2"));
    check(profile, { f: "old" }, work, ["f=old", "f=", "f=1", "f=2", ...on("posix", "f=_")]);
  });

  describe("unsynced directory operations", () => {
    const operations: Record<string, [work: (rig: Rig) => void, done: string]> = {
      create: [(rig) => rig.open("b"), "a=1 b="],
      link: [(rig) => rig.call({ name: "link", path: "a", to: "b" }), "a=1 b=1"],
      symlink: [(rig) => rig.call({ name: "symlink", path: "b", target: "a" }), "a=1 b=1"],
      rename: [(rig) => rig.rename("a", "b"), "b=1"],
      unlink: [(rig) => rig.unlink("a"), ""],
      mkdir: [(rig) => rig.mkdir("b"), "a=1 b/"],
    };

    it.each(Object.entries(operations))("%s is atomic, and durable once its folder is synced", (_, [work, done]) => {
      check(profile, { a: "1" }, work, ["a=1", done]);
      check(profile, { a: "1" }, (rig) => (work(rig), rig.sync(".")), [done]);
    });

    it("survive as any subset on posix, and as a prefix on ext4", () => {
      const work = (rig: Rig) => (rig.open("a"), rig.mkdir("b"), rig.unlink("c"));
      const subsets = on("posix", "", "a=", "b/", "b/ c=");
      check(profile, { c: "" }, work, ["c=", "a= c=", "a= b/ c=", "a= b/", ...subsets]);
    });

    it("reach every subset or prefix also when they are many", () => {
      const found = images(profile, (rig) => [..."abcdefgh"].forEach((name) => rig.open(name)));
      expect(found).toHaveLength(profile === "posix" ? 2 ** 8 : 9);
    });

    it("are atomic across two folders, and on posix made durable only by an fsync of the destination", () => {
      const given = { "p/": "", "q/": "", "p/f": "1" };
      const [before, after] = ["p/ p/f=1 q/", "p/ q/ q/f=1"];
      const moveAndSync = (folders: string) => (rig: Rig) => {
        rig.rename("p/f", "q/f");
        for (const folder of folders) rig.sync(folder);
      };
      check(profile, given, moveAndSync(""), [before, after]);
      check(profile, given, moveAndSync("p"), [after, ...on("posix", before)]);
      for (const folders of ["q", "pq", "qp"]) check(profile, given, moveAndSync(folders), [after]);
    });

    it("never bring back a file that left a synced folder and was then deleted", () => {
      const work = (rig: Rig) => (rig.rename("p/f", "q/f"), rig.sync("p"), rig.unlink("q/f"));
      check(profile, { "p/": "", "q/": "", "p/f": "1" }, work, ["p/ q/", "p/ q/ q/f=1"]);
    });

    it("never bring back a name that a durable rename took away", () => {
      const work = (rig: Rig) => (rig.open("p/f"), rig.rename("p/f", "q/f"), rig.sync("q"));
      check(profile, { "p/": "", "q/": "" }, work, ["p/ q/ q/f="]);
    });

    it("name the file that they named, even if its creation is lost", () => {
      const work = (rig: Rig) => {
        rig.put("t", "new");
        rig.sync("t");
        rig.call({ name: "link", path: "t", to: "l" });
      };
      check(profile, {}, work, ["t=new", "l=new t=new", ...on("posix", "", "l=new")]);
    });

    it("never give a folder two names or put it inside itself", () => {
      const twice = (rig: Rig) => (rig.rename("a", "b"), rig.rename("b", "c"));
      check(profile, { "a/": "" }, twice, ["a/", "b/", "c/"]);
      const swap = (rig: Rig) => (rig.rename("a/b", "c/b"), rig.rename("a", "c/b/a"), rig.sync("c/b"));
      check(profile, { "a/": "", "a/b/": "", "c/": "" }, swap, ["c/ c/b/ c/b/a/"]);
    });

    it("never drop a folder that still has entries", () => {
      const given = { "d/": "", "d/f": "1" };
      const empty = (rig: Rig) => (rig.rename("d/f", "f"), rig.call({ name: "rmdir", path: "d" }));
      check(profile, given, empty, ["d/ d/f=1", "d/ f=1", "f=1"]);
      const replace = (rig: Rig) => (rig.rename("d", "e"), rig.open("d"), rig.unlink("d"));
      check(profile, given, replace, ["d/ d/f=1", "e/ e/f=1", "d= e/ e/f=1"]);
    });
  });

  describe("a rename", () => {
    it("over a file is old or new if the data was synced", () => {
      const work = (rig: Rig) => (rig.put("t", "NE"), rig.sync("t"), rig.rename("t", "f"));
      check(profile, { f: "old" }, work, ["f=old t=NE", "f=NE", ...on("posix", "f=old")]);
    });

    it("over a file may be empty or partial on posix alone if the data was not", () => {
      const found = images(profile, (rig) => (rig.given({ f: "old" }), rig.put("t", "NE"), rig.rename("t", "f")));
      const expected = ["f=old", "f=NE", ...on("posix", "f=", "f=N", "f=N_", "f=__")];
      expect(new Set(found.map((picture) => picture.split(" ")[0]))).toEqual(new Set(expected));
    });

    it("over a file does not cover what is written after it", () => {
      const work = (rig: Rig) => (rig.put("t", "N"), rig.rename("t", "f"), rig.sync("."), rig.append("f", "x"));
      check(profile, { f: "old" }, work, ["f=N", "f=Nx", ...on("posix", "f=", "f=N_", "f=__")]);
    });

    it("to a new name is absent, whole, empty or partial", () => {
      const found = images(profile, (rig) => (rig.put("t", "NE"), rig.rename("t", "f")));
      const expected = ["", "f=NE", "f=", "f=N", ...on("posix", "f=N_", "f=__")];
      expect(found.filter((picture) => !picture.startsWith("t="))).toEqual(expected.sort());
    });
  });

  describe("an fsync", () => {
    it.each(["fsync", "fdatasync"] as const)("of a file (%s) covers its name on ext4 alone", (name) => {
      const work = (rig: Rig) => (rig.put("f", "data"), rig.call({ name, fd: rig.open("f") }));
      check(profile, {}, work, ["f=data", ...on("posix", "")]);
    });

    it("of a file covers no other file and no later operation", () => {
      const work = (rig: Rig) => (rig.append("f", "1"), rig.append("g", "2"), rig.mkdir("h"), rig.sync("f"));
      const g = ["", "2", ...on("posix", "_")];
      const expected = g.flatMap((text) => [`f=1 g=${text}`, `f=1 g=${text} h/`]);
      check(profile, { f: "", g: "" }, work, expected);
    });

    it.each([O_SYNC, O_DSYNC])("is implied by the flag %d", (flag) => {
      check(profile, { f: "a" }, (rig) => rig.put("f", "bc", O_WRONLY | O_APPEND | flag), ["f=abc"]);
    });

    it("of a file covers its rename on ext4, and an fdatasync does not", () => {
      const renameAnd = (name: "fsync" | "fdatasync") => (rig: Rig) => {
        rig.rename("t", "f");
        rig.call({ name, fd: rig.open("f") });
      };
      check(profile, { t: "1" }, renameAnd("fsync"), ["f=1", ...on("posix", "t=1")]);
      check(profile, { t: "1" }, renameAnd("fdatasync"), ["f=1", "t=1"]);
    });

    it("of a folder covers other folders on ext4 alone", () => {
      const work = (rig: Rig) => (rig.mkdir("d"), rig.open("d/f"), rig.sync("d"));
      check(profile, {}, work, ["d/ d/f=", ...on("posix", "")]);
    });

    it("of a folder covers no data", () => {
      check(profile, {}, (rig) => (rig.put("f", "x"), rig.sync(".")), ["f=", "f=x", ...on("posix", "f=_")]);
    });
  });

  describe("a write through O_DSYNC", () => {
    const DURABLY = O_WRONLY | O_DSYNC;
    const page = "o".repeat(4096);

    it("does not cover an overwrite of another page", () => {
      const work = (rig: Rig) => (rig.overwrite("f", "A", 0), rig.put("f", "B", DURABLY, 4096));
      check(profile, { f: `${page}o` }, work, [`f=${page}B`, `f=A${page.slice(1)}B`]);
    });

    it("covers the rest of its page on ext4 alone", () => {
      const work = (rig: Rig) => (rig.overwrite("f", "AA", 0), rig.put("f", "B", DURABLY, 1));
      check(profile, { f: "oo" }, work, ["f=AB", ...on("posix", "f=oB")]);
    });

    it("keeps the size that it needs, but not the data of an earlier append", () => {
      const work = (rig: Rig) => (rig.append("f", page), rig.put("f", "B", DURABLY | O_APPEND));
      check(profile, { f: "" }, work, [`f=${page}B`, `f=${"_".repeat(4096)}B`]);
    });

    it("does not cover an append beyond it", () => {
      const work = (rig: Rig) => (rig.append("f", "x"), rig.put("f", "B", DURABLY, 0));
      const expected = ["", "x", ...on("posix", "_")].map((tail) => `f=B${page.slice(1)}${tail}`);
      check(profile, { f: page }, work, expected);
    });

    it("covers the truncation before it, and on ext4 the creation but no rename", () => {
      check(profile, { f: "old" }, (rig) => rig.put("f", "N", DURABLY | O_TRUNC), ["f=N"]);
      check(profile, {}, (rig) => rig.put("f", "N", DURABLY | O_CREAT), ["f=N", ...on("posix", "")]);
      check(profile, { t: "o" }, (rig) => (rig.rename("t", "f"), rig.put("f", "N", DURABLY)), ["f=N", "t=N"]);
    });

    it("leaves the earlier writes to a later fsync, and is not lost to one that fails", () => {
      const both = (rig: Rig) => (rig.overwrite("f", "A", 0), rig.put("f", "B", DURABLY, 4096));
      const [kept, lost] = [`f=A${page.slice(1)}B`, `f=${page}B`];
      check(profile, { f: `${page}o` }, (rig) => (both(rig), rig.sync("f")), [kept]);
      check(profile, { f: `${page}o` }, (rig) => (both(rig), rig.failSync("f")), [kept, lost]);
    });
  });

  describe("an unsynced append of several pages", () => {
    /** The files that are left when the whole size survives, with one letter for each run of equal bytes. */
    const runsAfter = (work: (rig: Rig) => void) => {
      const pictures = everyOutcome((details) => {
        const rig = new Rig(profile);
        rig.given({ f: "o" });
        work(rig);
        return rig.powerLoss(keepAll, details).replace(/(.)\1+/g, "$1");
      });
      return [...new Set(pictures)].sort();
    };
    const pages = "a".repeat(4095) + "b".repeat(4096) + "c";

    it("leaves each page there or zeros on posix, and keeps the synced start of the first", () => {
      const gaps = on("posix", "f=o_bc", "f=oa_c", "f=oab_", "f=o_c", "f=o_b_", "f=oa_", "f=o_");
      expect(runsAfter((rig) => rig.append("f", pages))).toEqual(["f=oabc", ...gaps].sort());
    });

    it("can leave a page as it was between two appends", () => {
      const found = runsAfter((rig) => (rig.append("f", "x"), rig.append("f", pages.slice(1))));
      expect(found.includes("f=ox_bc")).toBe(profile === "posix");
      expect(found.filter((picture) => picture.startsWith("f=o_a"))).toEqual([]);
    });

    it("has no gap once it is synced, nor where it was truncated away", () => {
      expect(runsAfter((rig) => (rig.append("f", pages), rig.sync("f")))).toEqual(["f=oabc"]);
      expect(runsAfter((rig) => (rig.append("f", pages), rig.truncate("f", 1)))).toEqual(["f=o"]);
    });
  });

  describe("a failed fsync", () => {
    const failedAppend = (rig: Rig) => (rig.append("f", "ab"), rig.failSync("f"));

    it("leaves the data readable, but a retry need not persist it", () => {
      const work = (rig: Rig) => (failedAppend(rig), rig.sync("f"), expect(rig.read("f")).toBe("oab"));
      check(profile, { f: "o" }, work, ["f=o", "f=o__", "f=oab"]);
    });

    it("cannot lose what is written and synced after it", () => {
      const work = (rig: Rig) => (failedAppend(rig), rig.append("f", "c"), rig.sync("f"));
      check(profile, { f: "o" }, work, ["f=o__c", "f=oabc"]);
    });

    it("may leave old bytes, sector by sector", () => {
      const work = (rig: Rig) => (rig.overwrite("f", "nn", 511), rig.failSync("f"), rig.sync("f"));
      const expected = ["oo", "on", "no", "nn"].map((tail) => `f=${"o".repeat(511)}${tail}`);
      check(profile, { f: "o".repeat(513) }, work, expected);
    });

    it("is mended by writing again, by truncating, or by syncAll", () => {
      check(profile, { f: "o" }, (rig) => (failedAppend(rig), rig.overwrite("f", "ab", 1), rig.sync("f")), ["f=oab"]);
      check(profile, { f: "o" }, (rig) => (failedAppend(rig), rig.truncate("f", 1), rig.sync("f")), ["f=o"]);
      check(profile, { f: "o" }, (rig) => (failedAppend(rig), rig.put("f", "new"), rig.sync("f")), ["f=new"]);
      check(profile, { f: "o" }, (rig) => (failedAppend(rig), rig.disk.syncAll()), ["f=oab"]);
    });

    it("of a folder has no effect", () => {
      check(profile, {}, (rig) => (rig.open("f"), rig.failSync(".")), ["", "f="]);
      check(profile, {}, (rig) => (rig.open("f"), rig.failSync("."), rig.sync(".")), ["f="]);
    });
  });

  it("asks nothing about files that are gone", () => {
    const outcomes = everyOutcome((choose) => {
      const rig = new Rig(profile);
      rig.put("gone", "never synced");
      rig.unlink("gone");
      rig.sync(".");
      return rig.powerLoss(choose);
    });
    expect(outcomes).toEqual([""]);
  });
});

it("asks nothing about the inside of a folder that is lost", () => {
  const outcomes = everyOutcome((choose) => {
    const rig = new Rig("posix");
    rig.mkdir("d");
    rig.put("d/f", "x");
    return rig.powerLoss(choose);
  });
  expect(outcomes).toEqual(["d/ d/f=x", "d/ d/f=_", "d/ d/f=", "d/", ""]);
});
