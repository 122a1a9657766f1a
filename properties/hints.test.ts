import { campaign, scenario } from "./testing/specs";

const TOOLS = `
const syncFolder = (dir) => { const fd = fs.openSync(dir, "r"); fs.fsyncSync(fd); fs.closeSync(fd); };
const withFile = (file, use) => { const fd = fs.openSync(file, "w"); try { use(fd); } finally { fs.closeSync(fd); } };`;

/** Saves 1000, then 2000, with `body`, which has `dir`, `file`, `temp` and `text`. */
const saving = (body: string, survives: string) =>
  scenario(`survives: { ${survives}: "durable" },
    setup: ({ dir }) => write(dir + "/count", 7),
    workload: ({ dir, ack }) => ["1000", "2000"].forEach((text) => {
      const file = dir + "/count", temp = file + ".tmp"; ${body}; ack();
    })`) + TOOLS;

const locking = (take: string) =>
  scenario(`processes: 2, survives: {}, check: (count, { acked }) => assert.equal(count, acked),
    workload: ({ dir, ack }) => {
      const lock = dir + "/lock"; ${take};
      fs.writeFileSync(dir + "/" + process.pid, String(read(dir + "/count") + 1));
      fs.renameSync(dir + "/" + process.pid, dir + "/count");
      ack(); fs.rmSync(lock, { force: true });
    }`);

const FLUSH = "fs.writeFileSync(temp, text, { flush: true })";
const RENAME = "fs.renameSync(temp, file)";

/** Every one of these fails. Those with no hint come close to a pattern without showing it. */
const CASES: Record<string, [string, ...RegExp[]]> = {
  "a rename of unsynced data": [
    saving(`fs.writeFileSync(temp, text); ${RENAME}; syncFolder(dir)`, "powerLoss"),
    /^No fsync before rename: count\.tmp became count at \d+\.model\.mjs:\d+ /,
  ],
  "a rename in an unsynced folder": [
    saving(`${FLUSH}; ${RENAME}`, "powerLoss"),
    /^No directory fsync: the power loss undid the rename to count /,
  ],
  "a sync of the wrong folder": [saving(`${FLUSH}; ${RENAME}; syncFolder("/tmp")`, "powerLoss"), /^No directory fsync/],
  "a rewrite that is killed": [saving("fs.writeFileSync(file, text)", "kill"), /^A write in place: count is emptied /],
  "a rewrite that meets an error": [saving("fs.writeFileSync(file, text)", "ioError"), /^A write in place/],
  "a rewrite in pieces": [
    saving("withFile(file, (fd) => [...text].forEach((digit) => fs.writeSync(fd, digit)))", "kill"),
    /^A write in place/,
  ],
  "an ignored count": [
    saving(`withFile(temp, (fd) => fs.writeSync(fd, text)); ${RENAME}`, "ioError"),
    /^An ignored short write: only [1-3] of 4 B reached count\.tmp /,
  ],
  "a lock that is checked and then taken": [
    locking('if (fs.existsSync(lock)) return; fs.writeFileSync(lock, "")'),
    /^Check, then create: lock was missing /,
  ],
  "a lock whose EEXIST is ignored": [locking('try { fs.writeFileSync(lock, "", { flag: "wx" }); } catch {}')],
  "a removal before the rename, with nothing synced": [
    saving(`fs.writeFileSync(temp, text); fs.rmSync(file); ${RENAME}`, "kill"),
  ],
  "a swallowed error, after the rest was tried": [
    saving(`try { fs.writeFileSync(temp, text); } catch {} ${RENAME}`, "ioError"),
  ],
  "an append that is not synced": [saving("fs.appendFileSync(file, text)", "powerLoss")],
};

const reportOn = campaign(Object.fromEntries(Object.entries(CASES).map(([name, [source]]) => [name, source])), [
  "--runs",
  "300",
]);

test.each(Object.keys(CASES))("the hints for %s", (name) => {
  const [, ...wanted] = CASES[name]!;
  const [{ story }] = reportOn(name).failures;
  const hints = /^ {2}hint +([^]*?)\n\n/m.exec(story)?.[1]?.split(/\n +/) ?? [];
  expect(hints).toEqual(wanted.map((hint) => expect.stringMatching(hint)));
});
