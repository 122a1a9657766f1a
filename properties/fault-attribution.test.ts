// A fault excuses only what it can have caused, and the engine blames the code for nothing that it cut short itself.
import { testVerdicts } from "./testing/specs";
import { storeModel as model, storeScenario as scenario } from "./testing/stores";

const setting = (body: string, keys = "", top = "") =>
  model(`open: ({ dir }) => ({ ...plain(dir), set: async (key, value) => { ${body} } }), ${keys}`, top);
const SET = "update(dir, key, value)";
const IO_ERRORS = 'survives: { ioError: "durable" }';
const running = (code: string, keys = "") =>
  model(`open: ({ dir }) => (spawnSync("node", ["-e", ${JSON.stringify(code)}]), plain(dir)), survives: {}, ${keys}`);

describe("an exit", () => {
  testVerdicts(
    {
      "with a status and no fault is a bug": [
        setting(`${SET}; if (value > 50) process.exit(3)`),
        "fail",
        /exited with status 3/,
      ],
      "by abort too": [setting(`${SET}; if (value > 50) process.abort()`), "fail", /SIGABRT/],
      "by exitCode too": [
        scenario('workload: ({ dir, ack }) => { update(dir, "a", 1); ack(); process.exitCode = 1; }'),
        "fail",
        /exited with status 1/,
      ],
      "after an injected error is a way to stop": [
        setting(`try { ${SET}; } catch { process.exit(1); }`, IO_ERRORS),
        "pass",
      ],
      "but not if a handler hides a programming error": [
        setting(
          `try { ${SET}; } catch (error) { setImmediate(() => error.details.log()); throw error; }`,
          IO_ERRORS,
          'process.on("uncaughtException", () => process.exit(1))',
        ),
        "fail",
        /Cannot read properties of undefined/,
      ],
      "on a signal may say which": [
        model(
          'close: () => (process.on("SIGTERM", () => process.exit(143)), process.kill(process.pid, "SIGTERM"), sleep(10))',
        ),
        "pass",
      ],
      "with success, in close, must have saved": [
        model(`survives: { kill: "prefix" }, close: () => process.exit(0), open: ({ dir }) => {
          const data = load(dir + "/db", {});
          return { all: () => data, set: (key, value) => void ((data[key] = value), setTimeout(save, 50, dir + "/db", data)) };
        }`),
        "fail",
      ],
      "of a child with success weakens no promise": [
        setting(`spawnSync("node", ["-e", "process.exit(0)"]); if (key !== "b") ${SET}`, 'survives: { kill: "opens" }'),
        "fail",
      ],
    },
    25,
  );
});

describe("a child", () => {
  const DIED = /died of a programming error/;
  testVerdicts(
    {
      "may not die of a missing name": [running("missing()"), "fail", DIED],
      "nor of a missing import": [running('require("./missing")'), "fail", DIED],
      "nor of a rejection": [running("(async () => null.x)()"), "fail", DIED],
      "nor of endless recursion": [running("(function again() { again(); })()"), "fail", DIED],
      "nor behind a handler": [running('process.on("uncaughtException", () => process.exit(2)); null.x'), "fail", DIED],
      "nor in a scenario": [
        scenario('workload: ({ dir, ack }) => (spawn("node", ["-e", "null.x"]), update(dir, "a", 1), ack())'),
        "fail",
        DIED,
      ],
      "unless it is meant to": [running("null.x", 'mayCrash: ["node"]'), "pass"],
      "may die of its own error": [running('throw new TypeError("usage: give a file")'), "pass"],
      "or of bad input": [running('JSON.parse("{")'), "pass"],
    },
    5,
  );
});

const serving = (handle: string, keys = "") =>
  model(`survives: { network: true }, close: ({ server }) => server.close(), ${keys && `${keys},`} open: async ({ dir }) => {
    const server = http.createServer(async (request, response) => { ${handle} });
    await once(server.listen(3000), "listening");
    const set = async (key, value) => {
      const request = http.request({ port: 3000, method: "PUT", agent: false });
      request.end(JSON.stringify([key, value]));
      (await once(request.on("error", () => {}), "response"))[0].resume();
    };
    return { ...plain(dir), server, set };
  }`);
const HANDLE =
  'let body = ""; for await (const chunk of request) body += chunk; update(dir, ...JSON.parse(body)); response.end()';
const racing = (error: string) =>
  setting(
    `let timer; try {
      const late = new Promise((_, reject) => (timer = setTimeout(() => reject(${error}), 1000)));
      await Promise.race([upload(dir, "db", JSON.stringify({ ...load(dir + "/db", {}), [key]: value })), late]);
    } finally { clearTimeout(timer); }`,
    "survives: { clock: { jumpMs: 0 } }, timing: { scalesMs: [1000] }",
  );

describe("a fault", () => {
  testVerdicts(
    {
      "never excuses a mistake on the error path": [
        setting(`try { ${SET}; } catch (error) { throw new Error(error.details.reason); }`, IO_ERRORS),
        "fail",
      ],
      "even when it is wrapped": [
        setting(
          `try { try { ${SET}; } catch { undo(); } } catch (cause) { throw new Error("failed", { cause }); }`,
          IO_ERRORS,
        ),
        "fail",
      ],
      "or given a code and a prefix": [
        setting(
          `try { try { ${SET}; } catch { undo(); } } catch (error) { error.code = "ESAVE"; error.message = "save: " + error.message; throw error; }`,
          IO_ERRORS,
        ),
        "fail",
      ],
      "or printed before an exit": [
        setting(
          `try { try { ${SET}; } catch { undo(); } } catch (error) { console.error("fatal", error); process.exit(1); }`,
          IO_ERRORS,
        ),
        "fail",
        /undo is not defined/,
      ],
      "or in a scenario": [
        scenario(`${IO_ERRORS}, workload: ({ dir, ack }) => {
        let fd;
        try { fd = fs.openSync(dir + "/other", "w"); } finally { fs.closeSync(fd); }
        update(dir, "a", 1), ack();
      }`),
        "fail",
        /ERR_INVALID_ARG_TYPE/,
      ],
      "excuses a TypeError that the code means": [
        setting(`try { ${SET}; } catch (cause) { throw new TypeError("the store is closed", { cause }); }`, IO_ERRORS),
        "pass",
      ],
      "excuses nothing in a process that it did not reach": [
        model(`processes: 2, open: async ({ dir }) => {
        await once(net.createServer().listen(0).unref(), "listening");
        fs.rmSync(dir + "/" + process.pid, { force: true, recursive: true });
        const known = new Set(fs.readdirSync(dir));
        return { all: () => files(dir), set: (key, value) => {
          for (const name of fs.readdirSync(dir)) {
            if (!/^\\d+$/.test(name) || known.has(name)) continue;
            try { process.kill(Number(name), 0); } catch { if (fs.existsSync(dir + "/" + name)) throw new Error("a stranger's file"); }
          }
          fs.mkdirSync(dir + "/" + process.pid, { recursive: true }), fs.rmdirSync(dir + "/" + process.pid);
        } };
      }, survives: { kill: "opens" }, observe: undefined,
      commands: (command) => ({ set: command({ ...set, run: (store) => (store.set(), 1), model: () => 1 }) })`),
        "fail",
        /a stranger's file/,
      ],
      "does not excuse a server that dies of a reset": [
        serving(HANDLE),
        "fail",
        /a server died because one connection was reset/,
      ],
      "excuses its client": [serving(`try { ${HANDLE}; } catch { response.destroy(); }`), "pass"],
      "excuses a timeout after a pause": [racing('new Error("timed out")'), "pass"],
      "in any words": [racing('new Error("no luck")'), "pass"],
      "or after a look at the clock": [
        setting(
          `const began = Date.now(); ${SET}; if (Date.now() - began > 1000) throw new Error("no answer")`,
          "survives: { clock: true }",
        ),
        "pass",
      ],
      "and in a scenario": [
        scenario(`survives: { clock: true }, workload: async ({ dir, ack }) => {
        for (const key of "ab") await fsp.writeFile(dir + "/x", "", { signal: AbortSignal.timeout(500) }), update(dir, key, 1), ack();
      }`),
        "pass",
      ],
      "but no other throw": [
        setting(
          `const began = Date.now(); ${SET}; if (Date.now() - began > 1000) fs.rmdirSync(dir + "/lease")`,
          "survives: { clock: true }",
        ),
        "fail",
        /ENOENT/,
      ],
    },
    25,
  );
});

const locking = (take: string, keys = "") =>
  setting(
    `const lock = dir + "/lock"; ${take}; fs.mkdirSync(lock); try { ${SET}; } finally { fs.rmdirSync(lock); }`,
    `refusals: ["EEXIST"], ${keys}`,
  );
const FOR_EVER = /set is refused for ever/;

describe("a refusal", () => {
  testVerdicts(
    {
      "may not last for ever after a kill": [locking(""), "fail", FOR_EVER],
      "nor under prefix": [locking("", 'survives: { powerLoss: "prefix" }'), "fail", FOR_EVER],
      "nor after an error": [
        setting(
          `fs.mkdirSync(dir + "/lock"); ${SET}; fs.rmdirSync(dir + "/lock")`,
          `refusals: ["EEXIST"], ${IO_ERRORS}`,
        ),
        "fail",
        FOR_EVER,
      ],
      "nor past recoverWithinMs": [
        locking(
          "if (Date.now() - fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs > 3e6) fs.rmdirSync(lock)",
          "timing: { recoverWithinMs: 1e6 }",
        ),
        "fail",
        FOR_EVER,
      ],
      "may last until a lease ends": [
        locking("if (Date.now() - fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs > 3e6) fs.rmdirSync(lock)"),
        "pass",
      ],
      "or until the store is opened again": [
        setting(
          `if (failed) throw Object.assign(new Error("failed"), { code: "EFAILED" }); failed = true; ${SET}; failed = false`,
          `refusals: ["EFAILED"], ${IO_ERRORS}`,
          "let failed = false",
        ),
        "pass",
      ],
      "or for ever, if a killed command did not make room": [
        model(`refusals: ["RangeError"], survives: CRASHES, commands: (command) => ({
        set: command({ ...set, run: (store, { key, value }) => {
          if (Object.keys(store.all()).length > 0) throw new RangeError("full");
          store.set(key, value);
        } }),
        clear: command({ run: (_, __, { dir }) => save(dir + "/db", {}), model: (state) => Object.keys(state).forEach((key) => delete state[key]) }),
      })`),
        "pass",
      ],
    },
    25,
  );
});

const polling = (polls: number, keys = "", extra = "") =>
  model(`survives: {}, ${keys && `${keys},`} open: ({ dir }) => {
    const data = load(dir + "/db", {});
    let left = 0;
    const poll = () => (--left > 0 ? setTimeout(poll, 10) : save(dir + "/db", data));
    ${extra};
    return { all: () => data, set: (key, value) => void ((data[key] = value), left > 0 || setTimeout(poll, 10), (left = ${polls})) };
  }`);

describe("a chain of timers that ends", () => {
  testVerdicts(
    {
      "is not cut": [polling(5000), "pass"],
      "nor beside a heartbeat": [polling(200, "", "setInterval(() => {}, 100)"), "pass"],
      "nor if it takes longer than a recovery may": [polling(200, "timing: { recoverWithinMs: 500 }"), "pass"],
      "nor in setup": [
        model(`survives: {}, initial: () => ({ a: 0 }),
          setup: ({ dir }) => void (async () => { for (let n = 0; n < 200; n++) await sleep(10); update(dir, "a", 0); })()`),
        "pass",
      ],
    },
    12,
  );
  // Each failing run waits out the last of the drain's limits, which is too slow to shrink.
  testVerdicts(
    {
      "but a heartbeat hides no loss": [
        model(
          "survives: {}, open: () => { const data = {}; setInterval(() => {}, 10); return { all: () => data, set: (k, v) => (data[k] = v) }; }",
        ),
        "fail",
        /acknowledged data lost|restart/,
      ],
    },
    12,
    { shrink: false },
  );
});
