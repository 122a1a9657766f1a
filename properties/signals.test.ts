// The signal family: what a handler can and cannot save, and what is excused while a process shuts down.
import { testVerdicts } from "./testing/specs";
import { storeModel as model, storeScenario as scenario } from "./testing/stores";

const DURABLE = 'survives: { signal: "durable" }';
const onBoth = (handler: string) => `for (const name of ["SIGINT", "SIGTERM"]) process.on(name, ${handler})`;

/** It saves a second after each change, and in `close`. `prepare` may call `flush`. */
const buffered = (prepare: string, keys = DURABLE) =>
  model(`${keys}, close: (store) => store.flush(), open({ dir }) {
    let data = load(dir + "/db", {});
    const flush = () => save(dir + "/db", data);
    ${prepare};
    return { flush, all: () => data, set: (key, value) => void ((data[key] = value), setTimeout(flush, 1000).unref()) };
  }`);

const overwriting = (write: string, prepare: string) =>
  scenario(`${DURABLE}, setup: ({ dir }) => save(dir + "/db", { a: 0 }),
    async workload({ dir, ack }) { ${prepare}; await ${write}(dir + "/db", '{"a":1}'); ack(); }`);

describe("a store that saves late", () => {
  testVerdicts(
    {
      "loses changes without a handler": [buffered(""), "fail", /SIG(INT|TERM)/],
      "may promise no more than a prefix": [buffered("", 'survives: { signal: "prefix" }'), "pass"],
      "is not saved by an exit listener": [buffered('process.on("exit", flush)'), "fail"],
      "is saved by a handler, whatever it promises about kills and however it exits": [
        buffered(onBoth("() => (flush(), process.exit(1))"), 'survives: { kill: "prefix", signal: "durable" }'),
        "pass",
      ],
      "needs a handler for each signal": [
        buffered('process.on("SIGINT", () => (flush(), process.exit(0)))'),
        "fail",
        /SIGTERM/,
      ],
      "has nine seconds": [buffered(onBoth("() => setTimeout(flush, 9000)")), "pass"],
      "has them however long it is paused": [
        buffered(
          onBoth("() => setTimeout(flush, 1000)"),
          'survives: { signal: "durable", clock: { pauseMs: 60_000, jumpMs: 0 } }',
        ),
        "pass",
      ],
      "does not have eleven": [
        buffered(`${onBoth("() => setTimeout(flush, 11_000)")};
          return { flush, all: () => data, set: (key, value) => void (data[key] = value) }`),
        "fail",
        /dies of SIGKILL/,
      ],
      "gets no command once it has closed": [
        buffered(onBoth("() => (flush(), Object.freeze(data), sleep(500))")),
        "pass",
      ],
      "is accused of a programming error in its handler": [
        buffered(onBoth("() => (flush(), data.log.close())")),
        "fail",
        /TypeError/,
      ],
    },
    25,
  );
});

describe("a file that is written in place", () => {
  const exiting = onBoth("() => process.exit(130)");
  testVerdicts(
    {
      "is emptied without a handler": [overwriting("fs.writeFileSync", ""), "fail", /SIG\w+ +before write/],
      "is emptied by a handler that exits": [overwriting("fs.promises.writeFile", exiting), "fail"],
      "unless the write is synchronous": [overwriting("fs.writeFileSync", exiting), "pass"],
      "or the handler lets it finish": [overwriting("fs.promises.writeFile", onBoth("() => {}")), "pass"],
    },
    25,
  );
});

describe("a workload that stops in good order", () => {
  const stopping = (stop: string) =>
    scenario(`${DURABLE}, async workload({ dir, ack }) {
      let stopped = false;
      ${onBoth("() => (stopped = true)")};
      for (const key of "abc") { if (stopped) ${stop}; update(dir, key, 1); ack(); await sleep(10); }
    }`);
  testVerdicts(
    {
      "may return early": [stopping("return"), "pass"],
      "may throw": [stopping('throw new Error("shutting down")'), "pass"],
      "may wait for ever": [stopping("await new Promise(() => setInterval(() => {}, 1000))"), "pass"],
      "may never settle": [stopping("await new Promise(() => {})"), "pass"],
    },
    25,
  );
});

describe("a server in a child process", () => {
  const serving = (handler: string) =>
    model(`${DURABLE}, async open({ dir }) {
      const program = \`const fs = require("fs"), file = process.argv[1];
        const data = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
        const stop = () => (fs.writeFileSync(file + ".tmp", JSON.stringify(data)), fs.renameSync(file + ".tmp", file), process.exit(0));
        process.on("disconnect", stop).on("message", (change) => process.send(Object.assign(data, change)));
        ${handler}\`;
      const { spawn } = process.getBuiltinModule("child_process");
      while (fs.existsSync(dir + "/pid") && fs.existsSync("/proc/" + fs.readFileSync(dir + "/pid", "utf8") + "/cmdline")
        && fs.readFileSync("/proc/" + fs.readFileSync(dir + "/pid", "utf8") + "/cmdline", "utf8").includes("/db")) await sleep(10);
      const child = spawn("node", ["-e", program, dir + "/db"], { stdio: ["ignore", "ignore", "ignore", "ipc"] });
      save(dir + "/pid", child.pid);
      const gone = new Promise((resolve) => child.on("error", resolve).on("exit", resolve));
      const ask = (change) => Promise.race([
        new Promise((resolve) => child.once("message", resolve).send(change)),
        gone.then(() => Promise.reject(new Error("the server is gone"))),
      ]);
      return { child, gone, all: () => ask({}), set: async (key, value) => void (await ask({ [key]: value })) };
    }, close: ({ child, gone }) => (child.connected && child.disconnect(), gone)`);
  testVerdicts(
    {
      "is struck too": [serving(""), "fail", /SIG(INT|TERM)/],
      "and may save in its handler": [serving(onBoth("stop")), "pass"],
    },
    25,
  );
});
