// One writing command at a time: another's lock, its lease, the refresh and a takeover.
import fs from "node:fs";
import { failure, NOW_MS, project } from "./testing/project";
import { COMPLETED, QUEUED } from "./testing/replies";
import { LOCK, POLLING } from "./testing/stored";

const OTHER = JSON.stringify({ name: "tuning-loop", pid: 7, host: "another-host", id: "other", token: 1 });

test("another command's lock is respected for five minutes", async () => {
  const { run, at, read, list } = project({ [LOCK]: OTHER });
  const age = (seconds: number) => fs.utimesSync(at(LOCK), 0, NOW_MS / 1000 - seconds);
  age(299);
  expect([await run("discard"), read(LOCK)]).toEqual([failure("ELOCKED", "pid 7 on another-host"), OTHER]);
  age(300);
  expect(await run("discard")).toMatchObject({ exitCode: 0 });
  expect(list(".advisor")).not.toContain("session.lock");
});

test("the lock is refreshed each minute while a command waits, and then released", async () => {
  let seen;
  const { run, at, read } = project(POLLING, [
    () => (fs.utimesSync(at(LOCK), 0, 0), QUEUED),
    () => {
      seen = { name: JSON.parse(read(LOCK)).name, refreshed: fs.statSync(at(LOCK)).mtimeMs > 0 };
      return COMPLETED;
    },
  ]);
  expect(await run("plan", "--poll", "61")).toMatchObject({ exitCode: 0 });
  expect([seen, fs.existsSync(at(LOCK))]).toEqual([{ name: "tuning-loop", refreshed: true }, false]);
});

test("a command whose lock was taken over saves no plan, and leaves the new lock", async () => {
  const { run, read, write, saved } = project(POLLING, [() => (write(LOCK, OTHER), COMPLETED)]);
  expect([await run("plan"), saved().plan, read(LOCK)]).toEqual([failure("ELOCKED", "taken"), null, OTHER]);
});

test("the lock's own damage is not blamed on another command", async () => {
  await expect(project({ [`${LOCK}.token`]: "many" }).run("discard")).rejects.toMatchObject({ code: "EDAMAGED" });
});
