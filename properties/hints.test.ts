import { campaign, scenario } from "./testing/specs";

const TOOLS = `
const syncFolder = (dir) => { const fd = fs.openSync(dir, "r"); fs.fsyncSync(fd); fs.closeSync(fd); };
const withFile = (file, use, flags = "w") => { const fd = fs.openSync(file, flags); try { use(fd); } finally { fs.closeSync(fd); } };`;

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

/** Runs `body` once, and must leave what `look` sees of `file`. */
const once = (body: string, look: string) =>
  scenario(`survives: { powerLoss: "durable" },
    setup: ({ dir }) => (write(dir + "/count", 77), fs.mkdirSync(dir + "/staging")),
    workload: async ({ dir, ack }) => { const file = dir + "/count", temp = file + ".tmp"; ${body}; ack(); },
    recover: ({ dir }) => { const file = dir + "/count"; return ${look}; }`) + TOOLS;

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
  "a sync of the folder that a file left": [
    once(
      'fs.writeFileSync(dir + "/staging/t", "1", { flush: true }); fs.renameSync(dir + "/staging/t", file); syncFolder(dir + "/staging")',
      "read(file)",
    ),
    /^No directory fsync: .* Only the folder that it left was synced: sync \., /,
  ],
  "an fdatasync after a rename": [
    once(
      `withFile(temp, (fd) => { fs.writeSync(fd, "1"); fs.fsyncSync(fd); ${RENAME}; fs.fdatasyncSync(fd); })`,
      "read(file)",
    ),
    /^No directory fsync: .* An fdatasync of the file does not cover a rename/,
  ],
  "a flush of a UTF-8 string": [
    once('fs.appendFileSync(file, "1", { encoding: "utf8", flush: true })', "read(file)"),
    /^An ignored flush: count was written with flush: true at .* Leave encoding out/,
  ],
  "a flush of a FileHandle": [
    once('await (await fs.promises.open(file, "a")).writeFile("1", { flush: true })', "read(file)"),
    /^An ignored flush: .* Call handle\.sync\(\)/,
  ],
  "an ignored flush, made up for by an fsync": [
    once(`fs.writeFileSync(temp, "1", { encoding: "utf8", flush: true }); syncFolder(temp); ${RENAME}`, "read(file)"),
    /^No directory fsync/,
  ],
  "a synchronous write after an ordinary one": [
    once(
      'withFile(file, (fd) => fs.writeSync(fd, "1", 0), "r+"); fs.appendFileSync(file, "2", { flag: "as" })',
      "read(file)",
    ),
    /^O_SYNC and O_DSYNC sync only their own bytes: the write to count /,
  ],
  "an ordinary write after a synchronous one": [
    once('fs.appendFileSync(file, "1", { flag: "as" }); fs.appendFileSync(file, "2")', "read(file)"),
  ],
  "a chmod that is not synced": [
    once("fs.chmodSync(file, 0o600); syncFolder(dir)", "fs.statSync(file).mode"),
    /^No fsync after chmod: the power loss undid the chmod of count /,
  ],
  "times that are not synced": [
    once("fs.utimesSync(file, 5, 5)", "fs.statSync(file).mtimeMs === 5000"),
    /^No fsync after utimes/,
  ],
  "a chmod that is synced, and data that is not": [
    once('fs.chmodSync(file, 0o600); syncFolder(file); fs.appendFileSync(file, "1")', "read(file)"),
  ],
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

test("a story tells of a lost mode", () => {
  expect(reportOn("a chmod that is not synced").failures[0].story).toContain("count has mode 644 again, and had 600");
});
