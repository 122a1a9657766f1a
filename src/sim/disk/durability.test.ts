import fc from "fast-check";
import { DATA_DIR, type FsProfile } from "../../types/machine";
import { O_APPEND, O_CREAT, O_DSYNC, O_RDONLY, O_RDWR, O_TRUNC } from "./linux";
import { keepAll, loseAll, Rig } from "./testing/rig";

const SETTINGS = { seed: 20260105, numRuns: 200 };

const path = fc.constantFrom("a", "b", "d", "e", "d/a", "d/b", "d/e", "e/a", "e/d", "d/e/a");
const kinds = ["put", "append", "overwrite", "truncate", "mkdir", "rmdir", "unlink", "rename", "link"] as const;
const stepOf = <Kind extends string>(all: readonly Kind[]) =>
  fc.record({ kind: fc.constantFrom(...all), path, to: path, at: fc.nat(1500), length: fc.nat(700) });
const step = stepOf([...kinds, "rename", "sync", "syncTop", "failSync"]);
const steps = fc.array(step, { maxLength: 50, size: "max" });
const choices = fc.array(fc.nat(), { minLength: 20, maxLength: 20 });

type DataStep = typeof step extends fc.Arbitrary<infer T> ? T : never;

/** A call that fails is skipped. */
function perform(rig: Rig, { kind, path, to, at, length }: DataStep, index: number): void {
  if (kind === "syncTop") return rig.sync(".");
  if (kind === "mkdir") return void rig.code({ name: kind, path, mode: 0o777 });
  if (kind === "rmdir" || kind === "unlink") return void rig.code({ name: kind, path });
  if (kind === "rename" || kind === "link") return void rig.code({ name: kind, path, to });
  const writing = O_RDWR | O_CREAT | (kind === "put" ? O_TRUNC : kind === "append" ? O_APPEND : 0);
  const flags = kind === "sync" || kind === "failSync" ? O_RDONLY : writing;
  const fd = rig.table.execute({ name: "open", path, flags, mode: 0o666 });
  if (typeof fd !== "number") return;
  if (kind === "sync") rig.call({ name: "fsync", fd });
  else if (kind === "failSync") rig.table.fail({ name: "fsync", fd }, "EIO");
  else if (kind === "truncate") rig.call({ name: "ftruncate", fd, length: at });
  else rig.write(fd, String.fromCharCode(65 + (index % 26)).repeat(length), kind === "overwrite" ? at : null);
}

function after(profile: FsProfile, work: DataStep[]): Rig {
  const rig = new Rig(profile);
  rig.given({ "d/": "", "e/": "", a: "0".repeat(900), "d/a": "1" });
  work.forEach((step, index) => perform(rig, step, index));
  return rig;
}

function chooser(numbers: number[]) {
  let next = 0;
  return (count: number) => numbers[next++ % numbers.length]! % count;
}

describe.each(["posix", "ext4"] as const)("after any calls on %s", (profile) => {
  it("the first choices keep what is visible", () => {
    const property = fc.property(steps, (work) => {
      const rig = after(profile, work);
      const visible = rig.picture();
      expect(rig.powerLoss(keepAll)).toBe(visible);
    });
    fc.assert(property, SETTINGS);
  });

  it("the last choices keep only what was synced", () => {
    const property = fc.property(fc.array(stepOf(kinds), { maxLength: 50, size: "max" }), (work) => {
      expect(after(profile, work).powerLoss(loseAll)).toBe(after(profile, []).picture());
    });
    fc.assert(property, SETTINGS);
  });

  it("a synced file under synced folders survives whatever else is going on", () => {
    let checked = 0;
    const property = fc.property(steps, fc.nat(), steps, choices, (before, pick, later, numbers) => {
      const sound = before.filter(({ kind }) => kind !== "failSync");
      const rig = after(profile, sound);
      const files = rig.disk.list().filter(({ path, type }) => type === "file" && rig.stat(path).nlink === 1);
      const kept = files[pick % files.length]?.path.slice(DATA_DIR.length + 1);
      if (kept === undefined) return;
      const route = kept.split("/").map((_, depth, names) => names.slice(0, depth + 1).join("/"));
      for (const path of [".", ...route]) rig.sync(path);
      const [text, { ino }] = [rig.read(kept), rig.stat(kept)];
      const others = later.filter(({ path, to }) => !route.includes(path) && !route.includes(to));
      others.forEach((step, index) => perform(rig, step, index));
      rig.powerLoss(chooser(numbers));
      expect([rig.read(kept), rig.stat(kept).ino]).toEqual([text, ino]);
      checked++;
    });
    fc.assert(property, SETTINGS);
    expect(checked).toBeGreaterThan(SETTINGS.numRuns / 2);
  });

  it("every byte is one that was there at or since the last fsync, or a zero above the synced bytes", () => {
    const edits = fc.array(stepOf(["put", "append", "overwrite", "truncate", "sync"]), { maxLength: 12, size: "max" });
    const property = fc.property(edits, choices, (work, numbers) => {
      const rig = after(profile, []);
      let versions = [rig.read("a")];
      work.forEach((step, index) => {
        if (step.kind === "put") versions.push("");
        perform(rig, { ...step, path: "a" }, index);
        versions = [...(step.kind === "sync" ? [] : versions), rig.read("a")];
      });
      rig.powerLoss(chooser(numbers));
      const image = rig.read("a");
      const lengths = versions.map((version) => version.length);
      const shortest = Math.min(...lengths);
      const mayBeZero = (at: number) => profile === "posix" && at >= shortest;
      const invented = [...image].findIndex(
        (byte, at) => !versions.some((version) => version[at] === byte) && !(byte === "\0" && mayBeZero(at)),
      );
      expect(invented).toBe(-1);
      expect(image.length).toBeGreaterThanOrEqual(shortest);
      expect(image.length).toBeLessThanOrEqual(Math.max(...lengths));
    });
    fc.assert(property, SETTINGS);
  });

  it("a byte that was written through O_DSYNC is never older than that write", () => {
    const edit = fc.record({
      kind: fc.constantFrom("plain", "plain", "durable", "durable", "truncate", "failSync"),
      at: fc.nat(9000),
      length: fc.integer({ min: 1, max: 6000 }),
    });
    const property = fc.property(fc.array(edit, { maxLength: 8 }), choices, (work, numbers) => {
      const rig = after(profile, []);
      // Each write has a higher letter than all before it.
      const oldest = Buffer.alloc(15_000);
      for (const [index, { kind, at, length }] of work.entries()) {
        const text = String.fromCharCode(65 + index).repeat(length);
        if (kind === "failSync") rig.failSync("a");
        else if (kind === "truncate") rig.truncate("a", at);
        else rig.put("a", text, O_RDWR | (kind === "durable" ? O_DSYNC : 0), at);
        if (kind === "truncate") oldest.fill(0, at);
        if (kind === "durable") oldest.write(text, at);
      }
      rig.powerLoss(chooser(numbers));
      const image = Buffer.from(rig.read("a"), "latin1");
      expect(oldest.findIndex((letter, at) => (image[at] ?? 0) < letter)).toBe(-1);
    });
    fc.assert(property, { ...SETTINGS, numRuns: 1000 });
  });

  it("any image is a sound tree, and all of it is durable", () => {
    const property = fc.property(steps, choices, (work, numbers) => {
      const rig = after(profile, work);
      const image = rig.powerLoss(chooser(numbers));
      const stored = rig.disk.list().map((entry) => ({ ...entry, status: rig.stat(entry.path) }));
      for (const { path, type, status } of stored) {
        const names = stored.filter((other) => other.status.ino === status.ino).length;
        if (type === "file") expect(status.nlink).toBe(names);
        else {
          const subfolders = rig.names(path).filter((name) => rig.stat(`${path}/${name}`).mode & 0o40000).length;
          expect([names, status.nlink, rig.call({ name: "realpath", path })]).toEqual([1, 2 + subfolders, path]);
        }
      }
      expect(rig.powerLoss(loseAll)).toBe(image);
    });
    fc.assert(property, SETTINGS);
  });

  it("a clone and its original never change each other", () => {
    const property = fc.property(steps, steps, choices, (before, later, numbers) => {
      const original = after(profile, before);
      const visible = original.picture();
      const [changed, untouched] = [new Rig(original.disk), new Rig(original.disk)];
      later.forEach((step, index) => perform(changed, step, index));
      expect(original.picture()).toBe(visible);
      later.forEach((step, index) => perform(original, step, index));
      expect(original.picture()).toBe(changed.picture());
      original.powerLoss(chooser(numbers));
      expect(untouched.powerLoss(loseAll)).toBe(visible);
    });
    fc.assert(property, { ...SETTINGS, numRuns: 80 });
  });
});

it("copes with tens of thousands of unsynced operations", () => {
  for (const profile of ["posix", "ext4"] as const) {
    const rig = new Rig(profile);
    for (let round = 0; round < 20_000; round++) {
      rig.put("tmp", `${round}`);
      rig.rename("tmp", "state");
    }
    expect(rig.powerLoss(keepAll)).toBe("state=19999");
  }
});
