// A scenario learns what is right from the code that it judges. It must learn no bug, and miss no view that is right.
import { testVerdicts } from "./testing/specs";
import { storeScenario as scenario } from "./testing/stores";

const LAZY = `const open = (dir, first) => {
  const data = load(dir + "/db", {});
  let timer;
  const flush = () => (clearTimeout(timer), save(dir + "/db", data));
  first?.(data, flush);
  return { flush, set(key, value) { data[key] = value; clearTimeout(timer); timer = setTimeout(flush, 50); } };
}`;
const lazy = (body: string, keys = "") => scenario(`workload: async ({ dir, ack }) => { ${body} }, ${keys}`, LAZY);
const EARLY = /may acknowledge before it saves/;

describe("an ack before the save", () => {
  testVerdicts({
    "is lost data if no ack changed anything": [
      lazy('const store = open(dir); store.set("a", 1); ack(); store.set("b", 2); ack();'),
      "fail",
      /acknowledged data lost[^]*only after ack/,
    ],
    "is not hidden by the empty file that open makes": [
      lazy('open(dir, (_, flush) => flush()).set("a", 1); ack();', 'recover: ({ dir }) => load(dir + "/db", null)'),
      "fail",
    ],
    "is not hidden by the time at which recover runs": [
      lazy(
        'open(dir).set("a", 1); ack();',
        'recover: ({ dir }) => ({ ...load(dir + "/db", {}), at: performance.timeOrigin })',
      ),
      "inconclusive",
      EARLY,
    ],
    "is not hidden by a flush and an ack at the end": [
      lazy('const store = open(dir); store.set("a", 1); ack(); store.set("b", 2); store.flush(); ack();'),
      "inconclusive",
      EARLY,
    ],
    "is not hidden by pauses in which each save lands": [
      lazy(`const store = open(dir, (data, flush) => ((data.version = 1), flush()));
        store.set("a", 1); ack(); await sleep(100); store.set("b", 2); ack();`),
      "inconclusive",
      EARLY,
    ],
    "is seen in the workload's own order": [
      scenario('workload: ({ dir, ack }) => ["a", "b"].forEach((key) => (ack(), update(dir, key, 1)))'),
      "inconclusive",
      EARLY,
    ],
    "is seen behind thousands of timers": [
      scenario(`workload: ({ dir, ack }) => {
        const poll = (left) => (left > 0 ? setTimeout(poll, 10, left - 1) : update(dir, "a", 1));
        poll(5000);
        ack();
      }`),
      "fail",
    ],
    "is not hidden by a save at every third change": [
      scenario(
        `workload: ({ dir, ack }) => [..."abc"].forEach((key, at) => (at === 2 && save(dir + "/db", { a: 1, b: 1, c: 1 }), ack()))`,
      ),
      "inconclusive",
      EARLY,
    ],
    "nor by defaults that open stores": [
      lazy('open(dir, (data, flush) => ((data.version = 1), flush())).set("a", 1); ack();'),
      "inconclusive",
      EARLY,
    ],
    "nor by a timer that never fires": [
      scenario(
        'workload: ({ dir, ack }) => { update(dir, "a", 1); ack(); setTimeout(update, 50, dir, "b", 1).unref(); ack(); }',
      ),
      "inconclusive",
      EARLY,
    ],
    "is right under prefix, where the writes may come one by one": [
      scenario(`survives: { kill: "prefix", powerLoss: "prefix" }, workload: ({ dir, ack }) =>
        ["a", "b", "c"].forEach((key, at) => (setTimeout(update, 10 + at, dir, key, 1), ack()))`),
      "pass",
    ],
    "is not an ack for no change": [
      scenario('workload: ({ dir, ack }) => { ack(); for (const value of [1, 1, 2]) update(dir, "a", value), ack(); }'),
      "pass",
    ],
    "is not a change that nobody acknowledges": [
      scenario(
        'workload: ({ dir, ack }) => { for (const key of "ab") update(dir, key, 1), ack(); setTimeout(update, 5, dir, "c", 1); }',
      ),
      "pass",
    ],
  });
});

const uploads = (count: number, put: string, keys = "", top = "") =>
  scenario(
    `survives: CRASHES, recover: ({ dir }) => files(dir),
    workload: ({ dir, ack }) => Promise.all(Array.from({ length: ${count} }, async (_, n) => { ${put}; ack(); })), ${keys}`,
    top,
  );
const GROUP_COMMIT = `const commit = (dir, records, ack) => {
  const fd = fs.openSync(dir + "/log", "a");
  for (const record of records) fs.writeFileSync(fd, JSON.stringify(record) + "\\n");
  fs.fsyncSync(fd);
  fs.closeSync(fd);
  records.forEach(() => ack());
};
const replay = (dir) => text(dir + "/log").split("\\n").slice(0, -1).map((line) => JSON.parse(line))`;
const batched = (records: string, view = "replay(dir)") =>
  scenario(
    `setup: ({ dir }) => fs.writeFileSync(dir + "/log", ""), recover: ({ dir }) => ${view},
    workload: ({ dir, ack }) => { commit(dir, [["z", 0]], ack); commit(dir, ${records}, ack); }`,
    GROUP_COMMIT,
  );

describe("changes that overlap", () => {
  testVerdicts({
    "may be there in any subset": [uploads(4, 'await upload(dir, "f" + n)'), "pass"],
    "however many they are": [uploads(12, 'await upload(dir, "f" + n)'), "pass"],
    "or after an error": [uploads(3, 'await upload(dir, "f" + n)', 'survives: { ioError: "durable" }'), "pass"],
    "if timers start them": [uploads(3, 'await sleep(1 + n); await upload(dir, "f" + n)'), "pass"],
    "under random names": [uploads(3, 'await upload(dir, randomUUID(), "text " + n)'), "pass"],
    "with a count in the view": [
      uploads(
        4,
        'await upload(dir, "f" + n)',
        "recover: ({ dir }) => ({ count: names(dir).length, names: names(dir) })",
      ),
      "pass",
    ],
    "in two queues": [
      uploads(2, 'for (const k of "ab") await upload(dir, k + n), ack(); await upload(dir, "c" + n)'),
      "pass",
    ],
    "through a server": [
      scenario(`survives: CRASHES, recover: ({ dir }) => files(dir), workload: async ({ dir, ack }) => {
        const server = http.createServer((request, response) => upload(dir, request.url.slice(1)).then(() => response.end()));
        await once(server.listen(3000), "listening");
        await Promise.all([..."abc"].map((name) => fetch("http://localhost:3000/" + name).then(ack)));
        server.close();
      }`),
      "pass",
    ],
    "in child processes": [
      uploads(
        3,
        `await once(spawn("node", ["-e", "fs.writeFileSync(process.argv[1] + '.tmp', 'x'); fs.renameSync(process.argv[1] + '.tmp', process.argv[1])", dir + "/f" + n]), "exit").then(([status]) => assert.equal(status, 0))`,
        "survives: undefined",
      ),
      "pass",
    ],
    "if one is retried while the others go on": [
      uploads(
        3,
        'for (await sleep(10 * n); ; await sleep(100)) try { update(dir, "k" + n, 1); break; } catch {}',
        'survives: { kill: "durable", ioError: "durable" }, recover: ({ dir }) => load(dir + "/db", {})',
      ),
      "pass",
    ],
    "but each must be whole": [
      uploads(3, 'await fsp.writeFile(dir + "/f" + n, "text")', "survives: undefined"),
      "fail",
    ],
    "also among many": [uploads(10, 'await fsp.writeFile(dir + "/f" + n, "text")', "survives: undefined"), "fail"],
    "also if it is two files": [uploads(3, 'await upload(dir, "a" + n); await upload(dir, "b" + n)'), "fail"],
    "and what was acknowledged must be there": [
      uploads(
        3,
        'const tmp = dir + "/" + n + ".tmp"; await fsp.writeFile(tmp, "x"); await syncAsync(tmp); await fsp.rename(tmp, dir + "/" + n)',
      ),
      "fail",
      /acknowledged data lost/,
    ],
    "and under one ack they are one change": [
      scenario(`recover: ({ dir }) => files(dir),
        workload: async ({ dir, ack }) => { for (const n of "12") await Promise.all([..."abc"].map((k) => upload(dir, k + n))), ack(); }`),
      "fail",
    ],
    "a group commit may stop after any record": [batched('[["a", 1], ["b", 2], ["c", 3]]'), "pass"],
    "whatever the view makes of them": [
      batched(
        '[["a", 1], ["b", 2], ["c", 3]]',
        "({ size: replay(dir).length, data: Object.fromEntries(replay(dir)) })",
      ),
      "pass",
    ],
    "a key that it sets twice cannot be judged": [
      batched('[["a", 1], ["a", 2]]', "Object.fromEntries(replay(dir))"),
      "inconclusive",
      /changes that overlap may explain it/,
    ],
    "one write for several acks must keep what was there": [
      scenario(`setup: ({ dir }) => fs.writeFileSync(dir + "/db", "old\\n"), recover: ({ dir }) => text(dir + "/db"),
        workload: ({ dir, ack }) => (fs.writeFileSync(dir + "/db", "old\\na\\nb\\n"), ack(), ack())`),
      "fail",
    ],
    "a lost update is not learned as right": [
      uploads(
        2,
        'await upload(dir, "next" + n, (await fsp.readFile(dir + "/db", "utf8")) + n); await fsp.rename(dir + "/next" + n, dir + "/db")',
        'survives: {}, setup: ({ dir }) => fs.writeFileSync(dir + "/db", ""), recover: ({ dir }) => [...text(dir + "/db")].sort()',
      ),
      "inconclusive",
      /depends on the order of overlapping calls/,
    ],
  });
});

const RETRYING = `const retrying = (action) => { for (let left = 30; ; left--) try { return action(); } catch (error) { if (!left) throw error; } }`;
const notes = (add: string, keys = "") =>
  scenario(
    `survives: { kill: "durable", ioError: "durable" }, recover: ({ dir }) => files(dir),
    workload: ({ dir, ack }) => ["first note", "second note", "third note"].forEach((note) => (retrying(() => { ${add} }), ack())), ${keys}`,
    RETRYING,
  );
const put = (name: string, body: string, write = "fs.writeFileSync") =>
  `const [name, body, fd] = [${name}, ${body}, fs.openSync(dir + "/x.tmp", "w")];
  ${write}(fd, body); fs.renameSync(dir + "/x.tmp", dir + "/" + name);`;

describe("times and random ids", () => {
  testVerdicts(
    {
      "may be keys": [notes(put("randomUUID()", "note")), "pass"],
      "may decide the order": [
        notes(put("randomUUID()", "note"), "recover: ({ dir }) => Object.values(files(dir))"),
        "pass",
      ],
      "may be in any alphabet": [notes(put('randomBytes(9).toString("base64url")', "note + Math.random()")), "pass"],
      "may be a coin": [notes(put("note", 'note + (Math.random() < 0.5 ? " heads" : " tails")')), "pass"],
      "may be a date in a text": [
        notes(put("note", 'new Date() + " " + new Date().toISOString() + " " + note')),
        "pass",
      ],
      "do not hide a cut value under them": [notes(put("randomUUID()", "note", "fs.writeSync")), "fail"],
      "do not hide their own size": [notes(put("note", 'randomBytes(200).toString("hex")', "fs.writeSync")), "fail"],
      "do not hide a reference that leads nowhere": [
        scenario(
          `survives: { ioError: "durable" }, recover: ({ dir }) => load(dir + "/db", null), workload: ({ dir, ack }) => {
          const head = randomUUID();
          let id = head;
          retrying(() => { try { save(dir + "/db", { head, records: [id] }); } finally { id = randomUUID(); } });
          ack();
        }`,
          RETRYING,
        ),
        "fail",
      ],
      "a count of attempts is no such thing, and the story suggests check": [
        scenario(
          `survives: { ioError: "durable" }, workload: ({ dir, ack }) => { let tries = 0; retrying(() => update(dir, "tries", ++tries)); ack(); }`,
          RETRYING,
        ),
        "fail",
        /add a check/,
      ],
    },
    50,
    { sweep: true },
  );
});

const locked = (lock: string, keys = "") =>
  scenario(
    `workload: ({ dir, ack }) => { ${lock}; for (const key of "ab") update(dir, key, 1), ack(); fs.rmdirSync(dir + "/lock"); }, ${keys}`,
  );
const BLOCKED = /keeps the workload from running again/;

describe("what a crash leaves", () => {
  testVerdicts(
    {
      "must not be a lock that is held for ever": [locked('fs.mkdirSync(dir + "/lock")'), "fail", BLOCKED],
      "nor make the workload give up in silence": [
        locked('try { fs.mkdirSync(dir + "/lock"); } catch { return; }'),
        "fail",
        /returns without an ack/,
      ],
      "nor with a check": [
        locked('fs.mkdirSync(dir + "/lock")', "check: (view, { acked }) => assert(Object.keys(view).length >= acked)"),
        "fail",
        BLOCKED,
      ],
      "nor a torn line that the next one is added to": [
        scenario(`recover: ({ dir }) => text(dir + "/log", "").split("\\n").slice(0, -1).map((line) => JSON.parse(line).length),
        workload: ({ dir, ack }) => (fs.appendFileSync(dir + "/log", JSON.stringify("x".repeat(5000)) + "\\n"), ack())`),
        "fail",
        BLOCKED,
      ],
      "may be a lock that expires": [
        locked(`const held = fs.statSync(dir + "/lock", { throwIfNoEntry: false });
        if (Date.now() - held?.mtimeMs > 3_600_000) fs.rmdirSync(dir + "/lock");
        fs.mkdirSync(dir + "/lock")`),
        "pass",
      ],
      "may be a lock that recover clears": [
        locked(
          'fs.mkdirSync(dir + "/lock")',
          'recover: ({ dir }) => (void fsp.rm(dir + "/lock", { recursive: true, force: true }), load(dir + "/db", {}))',
        ),
        "pass",
      ],
      "may be a file with a random name": [
        scenario(`workload: ({ dir, ack }) => {
        const tmp = dir + "/" + randomUUID();
        fs.writeFileSync(tmp, "1", { flag: "wx" }), fs.renameSync(tmp, dir + "/db"), ack();
      }`),
        "pass",
      ],
      "may be a state from which the workload cannot start": [
        scenario(`recover: ({ dir }) => names(dir), workload: ({ dir, ack }) => {
        for (const change of [fs.mkdirSync, fs.rmdirSync]) for (const name of "ab") change(dir + "/" + name), ack();
      }`),
        "pass",
      ],
    },
    50,
    { sweep: true },
  );
});

describe("a child that reports each save and runs on", () => {
  const reporting = (body: string) =>
    scenario(`workload: async ({ dir, ack }) => {
      const program = \`const fs = require("fs"), db = process.argv[1] + "/db";
        const save = (a) => (fs.writeFileSync(db + ".tmp", JSON.stringify({ a })), fs.renameSync(db + ".tmp", db));
        for (const a of [1, 2, 3]) { ${body} }\`;
      await once(spawn("node", ["-e", program, dir], { stdio: ["ignore", "ignore", "ignore", "ipc"] }).on("message", ack), "close");
    }`);
  testVerdicts({
    "is not accused": [reporting("save(a); process.send(a)"), "pass"],
    "but is no pass if it reports first": [reporting("process.send(a); save(a)"), "inconclusive", /acknowledge before/],
    "and fails if it writes in place": [
      reporting("fs.writeFileSync(db, JSON.stringify({ a })); process.send(a)"),
      "fail",
    ],
  });
});
