// The recovery scenarios that concern the lock, on a real disk.
import fs from "node:fs";
import { here, lockFolder, withCode } from "../src/systems/lock/testing/folder";
import { MemoryStore, verifyMemoryStore } from "../src/systems/memory-store";

const owners: [string, string, (folder: ReturnType<typeof lockFolder>) => unknown][] = [
  ["of a running agent", here("first"), ({ open }) => open("first").acquire()],
  ["that is empty", "an unnamed owner", ({ file }) => fs.writeFileSync(file, "")],
];

test.each(owners)("scenario 7: a 30-minute-old lock %s is cleaned, and the agent proceeds", (_, who, leave) => {
  const folder = lockFolder();
  const { dir, file } = folder;
  leave(folder);
  folder.age(30);
  expect(verifyMemoryStore(dir).problems.lockAge).toEqual([expect.stringContaining("session.lock is stale")]);

  folder.open("second").withLock(({ takeover }) => {
    expect(takeover).toMatchObject({
      reason: "expired",
      message: `Took over ${file} from ${who}: it was last refreshed 30 min ago.`,
    });
    expect(folder.owner().name).toBe("second");
    expect(verifyMemoryStore(dir).problems.lockAge).toEqual([]);
    MemoryStore.open(dir).addTask({ id: "T004", title: "Write the report" });
  });
  expect(fs.existsSync(file)).toBe(false);
  expect(MemoryStore.open(dir).read().tasks.bot_queue).toMatchObject([{ id: "T004" }]);
  expect(verifyMemoryStore(dir).ok).toBe(true);
});

test.each(owners)("scenario 8: a fresh lock %s blocks the agent, and is left as it is", (_, who, leave) => {
  const folder = lockFolder();
  const { dir, file } = folder;
  leave(folder);
  folder.age(5);
  const disk = () => [folder.list(), fs.readFileSync(file, "utf8"), fs.statSync(file).mtimeMs];
  const before = disk();

  const work = jest.fn();
  expect(() => folder.open("second").withLock(work)).toThrow(
    withCode(
      "ELOCKED",
      `${file} is held by ${who}. Try again when it is released, or in 25 min if it is not refreshed.`,
    ),
  );
  expect(work).not.toHaveBeenCalled();
  expect(disk()).toEqual(before);
  expect(verifyMemoryStore(dir).problems.lockAge).toEqual([]);
});
