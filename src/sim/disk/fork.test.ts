import fc from "fast-check";
import { RandomSource } from "../../types/random";
import { Errno, type FileSyscall } from "../../types/syscall";
import { DATA_DIR } from "../../types/machine";
import { Disk } from ".";
import { O_CREAT, O_RDWR } from "./linux";
import { posix } from "./profiles/posix";

const now = () => 1000;
const path = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 2 }).map((names) => names.join("/"));
const named = (...names: string[]) => fc.constantFrom(...names);
const action = fc.oneof(
  { weight: 6, arbitrary: fc.record({ name: named("put", "put", "mkdir", "sync"), path }) },
  { weight: 5, arbitrary: fc.record({ name: named("unlink", "rmdir", "readdir", "lstat"), path }) },
  { weight: 4, arbitrary: fc.record({ name: named("rename", "rename", "link"), path, to: path }) },
  { weight: 1, arbitrary: fc.record({ name: named("powerLoss"), seed: fc.nat() }) },
);
const actions = fc.array(action, { maxLength: 30, size: "max" });

function play(disk: Disk, steps: readonly any[]) {
  const table = disk.openTable(DATA_DIR);
  return steps.map((step) => {
    if (step.name === "powerLoss") {
      const random = RandomSource.seeded(step.seed);
      const choose = (count: number) => random.below(count);
      return disk.powerLoss({ image: choose, details: choose });
    }
    if (step.name !== "put" && step.name !== "sync") return table.execute({ ...step, mode: 0o755 } as FileSyscall);
    const flags = step.name === "put" ? O_RDWR | O_CREAT : 0;
    const fd = table.execute({ name: "open", path: step.name === "put" ? step.path : ".", flags, mode: 0o644 });
    if (fd instanceof Errno) return fd;
    const write = { name: "write", fd, data: Buffer.from(step.path), position: 1 };
    const result = table.execute((step.name === "put" ? write : { name: "fsync", fd }) as FileSyscall);
    table.execute({ name: "close", fd: fd as number });
    return result;
  });
}

function picture(disk: Disk) {
  const table = disk.openTable("/");
  return disk.list().map((entry) => {
    const { ino, nlink } = table.execute({ name: "lstat", path: entry.path }) as any;
    return { ...entry, ino, nlink, bytes: disk.contents(entry.path)?.join() };
  });
}

test("a fork behaves as a clone does, counts its links rightly, and leaves its original alone", () => {
  const property = fc.property(actions, actions, (before, after) => {
    const prepared = new Disk({ profile: posix, now });
    play(prepared, before);
    const snapshot = prepared.clone(now);
    const original = picture(snapshot);
    const losesPower = after.some(({ name }) => name === "powerLoss");
    const [fork, clone] = [snapshot.fork(now, losesPower), snapshot.clone(now)];

    expect(play(fork, after)).toEqual(play(clone, after));
    const entries = picture(fork.clone(now));
    expect(entries).toEqual(picture(clone));
    for (const { ino, nlink } of entries.filter(({ type }) => type === "file"))
      expect(nlink).toBe(entries.filter((other) => other.ino === ino).length);
    expect(picture(snapshot)).toEqual(original);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
