// Specs that would pass whatever the code did, beside others that look much the same and do check something.
import { fuzz, project } from "./testing/cli";
import { testVerdicts } from "./testing/specs";
import { storeModel as model, storeScenario as scenario } from "./testing/stores";

const KEEPS_NOTHING = /would pass a store that keeps nothing/;
const ACKING = 'workload: ({ dir, ack }) => (update(dir, "a", 1), ack())';
const SILENT = 'workload: ({ dir }) => update(dir, "a", 1)';
const reading = (judge: string, keys = "") =>
  model(`observe: undefined, ${keys && `${keys},`} commands: (command) => ({
    set: command(set), get: command({ args: { key }, run: (store, { key }) => store.all()[key] ?? null, ${judge} }) })`);
const HIT_OR_MISS = "accept: (state, { key }, { value }) => value == null || value === state[key]";

testVerdicts(
  {
    "an ack that is never reached": [
      scenario(
        'workload: (context) => fs.writeFile("/no/such", "", (error) => error || context.ack()), check: () => {}',
      ),
      "inconclusive",
      /no run ever reached it/,
    ],
    "durable after an error, with no ack": [
      scenario(`${SILENT}, survives: { ioError: "durable" }`),
      "inconclusive",
      /nothing is acknowledged/,
    ],
    "atomicity, with no ack": [scenario(`${SILENT}, survives: { kill: "durable", powerLoss: "prefix" }`), "pass"],
    "a check that ignores acked": [
      scenario(`${ACKING}, check: (view) => assert(view.a !== 0)`),
      "inconclusive",
      KEEPS_NOTHING,
    ],
    "the same under prefix": [
      scenario(`${ACKING}, check: (view) => assert(view.a !== 0), survives: { kill: "prefix" }`),
      "pass",
    ],
    "a check that uses acked and faults": [
      scenario(
        `${ACKING}, check: (view, { acked, faults }) => assert(view.a === 1 || (acked === 0 && faults.kill > 0))`,
      ),
      "pass",
    ],
    "a recover that does the work over again": [
      scenario(
        `${ACKING}, recover: ({ dir }) => (update(dir, "a", 1), load(dir + "/db", {})), check: (view) => assert.equal(view.a, 1)`,
      ),
      "pass",
    ],
    "an observe that accepts anything": [
      model("observe: { run: (store) => store.all(), accept: () => true }"),
      "inconclusive",
      KEEPS_NOTHING,
    ],
    "the same under prefix, in a model": [
      model('observe: { run: (store) => store.all(), accept: () => true }, survives: { kill: "prefix" }'),
      "inconclusive",
      KEEPS_NOTHING,
    ],
    "an observe of only what setup stored": [
      model(
        'setup: ({ dir }) => save(dir + "/db", { v: 1 }), observe: { run: (store) => store.all().v, model: () => 1 }',
      ),
      "inconclusive",
      KEEPS_NOTHING,
    ],
    "a model that only reads what setup stored": [
      model(`setup: ({ dir }) => save(dir + "/db", { v: 1 }), observe: undefined,
        commands: (command) => ({ get: command({ run: (store) => store.all().v, model: () => 1 }) })`),
      "pass",
    ],
    "a command that reads, in place of observe": [reading("model: (state, { key }) => state[key] ?? null"), "pass"],
    "a cache that is called durable": [reading(HIT_OR_MISS), "inconclusive", KEEPS_NOTHING],
    "a cache that promises a prefix": [reading(HIT_OR_MISS, 'survives: { kill: "prefix" }'), "pass"],
    "a cache that promises to open": [reading(HIT_OR_MISS, 'survives: { kill: "opens" }'), "pass"],
    "a state that dies with its process": [
      model(`open: ({ dir }) => (fs.rmSync(dir + "/db", { force: true }), plain(dir)),
        onExit: (state) => Object.keys(state).forEach((key) => delete state[key])`),
      "pass",
    ],
    "a lock, which keeps no data": [
      model(`refusals: ["EEXIST"], observe: undefined, commands: (command) => ({ work: command({
        run: (_, __, { dir }) => (fs.rmSync(dir + "/lock", { force: true }), fs.writeFileSync(dir + "/lock", "", { flag: "wx" }), true),
        model: () => true,
      }) })`),
      "pass",
    ],
    "a function in a view": [
      scenario(`${ACKING}, recover: ({ dir }) => ({ ...load(dir + "/db", {}), body: () => text(dir + "/body") })`),
      "inconclusive",
      /holds a function/,
    ],
    "an object with only private fields in a view": [
      scenario(
        `${ACKING}, recover: ({ dir }) => [load(dir + "/db", {}), new (class Body { #text = ""; read() { return this.#text; } })()]`,
      ),
      "inconclusive",
      /holds an instance of Body/,
    ],
    "a private field behind a getter": [
      scenario(
        `${ACKING}, recover: ({ dir }) => new (class Doc { data = load(dir + "/db", {}); #text = ""; get text() { return this.#text; } })()`,
      ),
      "inconclusive",
      /holds an instance of Doc/,
    ],
    "a function that the code returns by mistake is its bug": [
      model(
        `commands: (command) => ({ set: command(set), get: command({ run: (store) => store.all().toString, model: () => undefined }) })`,
      ),
      "fail",
    ],
  },
  40,
);

test("a promise in a result is a mistake in the spec", () => {
  const spec = model("observe: { run: (store) => ({ all: Promise.resolve(store.all()) }), model: (all) => ({ all }) }");
  const { status, stderr } = fuzz("a.model.mjs", ["--runs", "5"], { cwd: project({ "a.model.mjs": spec }) });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/observe\.run holds a promise[^]*Await it/)]);
});

test("what only a fault could show is not asked of a campaign without faults", () => {
  const cwd = project({ "a.scenario.mjs": scenario('workload: ({ dir, ack }) => (ack(), update(dir, "a", 1))') });
  expect(fuzz("a.scenario.mjs", ["--runs", "5", "--faults", "none"], { cwd }).status).toBe(0);
});
