// Specs that are easily misjudged: each would be a false accusation, a false pass or a crash of the engine.
import { fuzz, project } from "./testing/cli";
import { adding, campaign, model, scenario } from "./testing/specs";

const stamped = (view: string) =>
  scenario(`survives: { ioError: "durable" },
    setup: ({ dir }) => fs.writeFileSync(dir + "/f", "0"),
    workload: ({ dir, ack }) => [1, 2].forEach((count) => {
      try { fs.statSync(dir); } catch {}
      fs.writeFileSync(dir + "/f", ${view});
      ack();
    }),
    recover: ({ dir }) => fs.readFileSync(dir + "/f", "utf8")`);

const delayedSave = (poll: string) =>
  model(`survives: {}, open: ({ dir }) => {
      const file = dir + "/count";
      ${poll};
      return { file, count: read(file) };
    },
    ${adding("run: (store) => void (store.count++, setTimeout(() => write(store.file, store.count), 1000))")},
    observe: { run: (store) => store.count, model: (state) => state.count }`);

const SPECS = {
  "a time in a text hides no loss": [stamped("JSON.stringify({ count, at: Date.now() })"), "fail"],
  "views that are all time and chance show nothing": [
    scenario(`survives: { ioError: "durable" }, workload: ({ dir, ack }) => [1, 2].forEach(() => {
      try { fs.statSync(dir); fs.statSync(dir); } catch {}
      write(dir + "/count", performance.now() + Math.random());
      ack();
    })`),
    "inconclusive",
  ],
  "an unref'd poll does not cut off a delayed save": [delayedSave("setInterval(() => {}, 10).unref()"), "pass"],
  "nor does one that keeps the process alive": [delayedSave("setInterval(() => {}, 10)"), "pass"],
  "an uncaught error with a getter is a bug": [
    model(adding('run: () => void Promise.reject(new (class extends Error { get name() { return "Own"; } })())')),
    "fail",
  ],
  "choices after a failed command do not multiply without end": [
    model(
      `survives: { ioError: "durable" }, initial: () => ({ count: 0, coins: "" }), ${adding(`
      run: (file) => {
        const count = fs.statSync(file, { throwIfNoEntry: false }) ? Number(fs.readFileSync(file, "utf8")) + 1 : 1;
        write(file, count);
        return [count, "heads"];
      },
      model: (state, _, { choose }) => {
        const coin = choose(["heads", "tails"]);
        state.coins += coin;
        return [++state.count, coin];
      }`)}`,
    ),
    "pass",
  ],
  "iterators are compared by their items": [
    model("observe: { run: () => [0].values(), model: (state) => [state.count].values() }"),
    "fail",
  ],
  "a typo in both halves checks nothing": [
    model(adding("run: (file, { name }) => read(file + name.trim()), model: (state, { name }) => name.trim()")),
    "inconclusive",
  ],
  "sometimes is not asked about a wrong view": [
    scenario(`workload: ({ dir, ack }) => { fs.writeFileSync(dir + "/f", "a"); ack(); },
      recover: ({ dir }) => (fs.existsSync(dir + "/f") ? fs.readFileSync(dir + "/f", "utf8") || null : "none"),
      sometimes: { written: (view) => view.length === 1 }`),
    "fail",
  ],
};
const verdict = campaign<string>(Object.fromEntries(Object.entries(SPECS).map(([name, [source]]) => [name, source!])), [
  "--runs",
  "30",
]);

test.each(Object.entries(SPECS))("%s", (name, [, status]) => {
  expect(verdict(name)).toMatchObject({ status });
});

test.each([
  ["invariant: () => false", /invariant returned false/],
  ["invariant: async () => assert.fail()", /invariant returned a promise/],
  ["observe: { run: () => new Blob([]), model: () => new Blob([]) }", /instance of Blob, which has no public field/],
  [adding("args: { id: fc.nat().map(((next) => () => next++)(0)) }"), /args\.id gives other values for the same seed/],
  ["open: () => Object.freeze(Function.prototype)", /froze .*Function\.prototype/],
])("%s is refused", (changes, message) => {
  const { status, stderr } = fuzz("a.model.mjs", ["--runs", "5"], { cwd: project({ "a.model.mjs": model(changes) }) });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});
