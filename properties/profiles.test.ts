/** A third profile, added as one object and one entry in the list, is known wherever the other two are. */
import type { Profile } from "../src/sim/disk/profiles";
import type { Rig } from "../src/sim/disk/testing/rig";

jest.mock("../src/sim/disk/profiles/list", () => {
  const { posix } = jest.requireActual("../src/sim/disk/profiles/posix");
  // A journal for names alone, like ext4 with data=writeback.
  const writeback: Profile = { name: "writeback", crash: { ...posix.crash, namesInOrder: true } };
  return { PROFILES: [...jest.requireActual("../src/sim/disk/profiles/list").PROFILES, writeback] };
});

const { parseCounterexample } = jest.requireActual("../src/campaign/counterexample");
const { checkOrder } = jest.requireActual("../src/campaign/queue/protocol");
const { CAMPAIGN_FLAGS, campaignOptions } = jest.requireActual("../src/cli/flags");
const { images } = jest.requireActual("../src/sim/disk/testing/rig");

test("the disk follows its rules, which are neither those of posix nor those of ext4", () => {
  const twoFolders = (rig: Rig) => (rig.mkdir("a"), rig.mkdir("b"));
  expect(images("writeback", twoFolders)).toEqual(["", "a/", "a/ b/"]);
  expect(images("posix", twoFolders)).toContain("b/");

  const replace = (rig: Rig) => {
    rig.given({ file: "o" });
    rig.put("new", "n");
    rig.rename("new", "file");
  };
  expect(images("writeback", replace)).toEqual(expect.arrayContaining(["file=", "file=_", "file=n", "file=o"]));
  expect(images("ext4", replace)).not.toContain("file=");
});

test("--fs takes its name and offers it, and the default stays", () => {
  const fsOf = (fs?: string) => campaignOptions([], { fs }).fs;
  expect([fsOf("writeback"), fsOf()]).toEqual(["writeback", "posix"]);
  expect(() => fsOf("zfs")).toThrow("Use posix, ext4 or writeback.");
  expect(JSON.stringify(CAMPAIGN_FLAGS.fs)).toContain("posix, ext4 or writeback [default: posix]");
});

test("a counterexample and a job of the queue may name it, but no profile that is not in the list", () => {
  const saved = (fs: string) => {
    const file = { format: "powercut-counterexample", version: 2, spec: "a.model.ts", name: "a", seed: 1, steps: [] };
    return parseCounterexample(JSON.stringify({ ...file, fs }), "a.json").plan.fs;
  };
  const queued = (fs: string) => {
    const block = { config: { seed: 1, fs, families: [] }, from: 0, to: 1 };
    checkOrder({ campaign: "", engine: "", spec: "", digest: "", block, keepGoing: false, barred: {} });
  };
  expect(saved("writeback")).toBe("writeback");
  expect(() => queued("writeback")).not.toThrow();
  expect(() => saved("zfs")).toThrow("zfs");
  expect(() => queued("zfs")).toThrow("zfs");
});
