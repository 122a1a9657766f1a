// Stores whose bug lies beyond a threshold, a slow timer, a large value or a restart with the same pid. Each has a correct twin.
const fs = require("node:fs");
const { defineModel, fc } = require("powercut");

const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "");

function sync(path) {
  const fd = fs.openSync(path, "r");
  fs.fsyncSync(fd);
  fs.closeSync(fd);
}

function replace(dir, name, text, synced = true) {
  fs.writeFileSync(`${dir}/tmp`, text);
  if (synced) sync(`${dir}/tmp`);
  fs.renameSync(`${dir}/tmp`, `${dir}/${name}`);
  sync(dir);
}

/** The whole lines of a log. A torn one is cut off. */
function linesOf(file) {
  const text = read(file);
  const whole = text.slice(0, text.lastIndexOf("\n") + 1);
  if (whole !== text) fs.truncateSync(file, Buffer.byteLength(whole));
  return whole.split("\n").slice(0, -1);
}

const key = fc.constantFrom("a", "b", "c", "d");

const keyValue = (name, open, { value = fc.nat(999), ...rest } = {}) =>
  defineModel({
    name,
    initial: () => ({}),
    open: ({ dir }) => open(dir),
    commands: (command) => ({
      set: command({
        args: { key, value },
        run: (store, args) => void store.set(args.key, args.value),
        model: (state, args) => void (state[args.key] = args.value),
      }),
      clear: command({
        args: { key },
        run: (store, args) => void (store.data[args.key] !== undefined && store.set(args.key, null)),
        model: (state, args) => void (state[args.key] !== undefined && (state[args.key] = null)),
      }),
      get: command({
        args: { key },
        run: (store, args) => store.data[args.key],
        model: (state, args) => state[args.key],
      }),
      size: command({ run: (store) => Object.keys(store.data).length, model: (state) => Object.keys(state).length }),
    }),
    observe: { run: (store) => store.data, model: (state) => state },
    survives: { kill: "durable" },
    ...rest,
  });

/** A snapshot and a log. `compact` empties the log first, unless it is `correct`. */
function logged(dir, correct) {
  const log = `${dir}/log`;
  const data = Object.assign(
    JSON.parse(read(`${dir}/snapshot`) || "{}"),
    ...linesOf(log).map((line) => JSON.parse(line)),
  );
  return {
    data,
    set(name, value) {
      fs.appendFileSync(log, `${JSON.stringify({ [name]: value })}\n`);
      data[name] = value;
    },
    compact() {
      if (!correct) fs.writeFileSync(log, "");
      replace(dir, "snapshot", JSON.stringify(data));
      fs.writeFileSync(log, "");
    },
  };
}

/** It counts in memory, so a restart begins again from 0. */
exports.compacting = (correct, changes, options) =>
  keyValue(
    "compacting",
    (dir) => {
      const { data, set, compact } = logged(dir, correct);
      let count = 0;
      return { data, set: (name, value) => (set(name, value), ++count % changes === 0 && compact()) };
    },
    options,
  );

exports.rotating = (correct, bytes, value) =>
  keyValue(
    "rotating",
    (dir) => {
      const { data, set, compact } = logged(dir, correct);
      return { data, set: (name, item) => (set(name, item), fs.statSync(`${dir}/log`).size >= bytes && compact()) };
    },
    { value },
  );

exports.sweeping = (correct, everyMs, heartbeatMs) =>
  keyValue("sweeping", (dir) => {
    const store = logged(dir, correct);
    setInterval(store.compact, everyMs).unref();
    if (heartbeatMs) setInterval(() => undefined, heartbeatMs).unref();
    return store;
  });

/** Every so many saves, it forgets to sync. */
exports.lapsing = (correct, saves) =>
  keyValue(
    "lapsing",
    (dir) => {
      const data = JSON.parse(fs.existsSync(`${dir}/db`) ? read(`${dir}/db`) : "{}");
      let count = 0;
      const set = (name, value) => {
        data[name] = value;
        const due = ++count % saves === 0;
        if (due) replace(dir, "backup", JSON.stringify(data));
        replace(dir, "db", JSON.stringify(data), correct || !due);
      };
      return { data, set };
    },
    { survives: { kill: "durable", powerLoss: "durable" } },
  );

/** It keeps no more than `most` elements of a value. */
exports.clipping = (correct, value, most) =>
  keyValue(
    "clipping",
    (dir) => {
      const { data, set } = logged(dir, true);
      return { data, set: (name, item) => set(name, correct ? item : item && item.slice(0, most)) };
    },
    { value },
  );

function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A pid file that holds the pid of this very process is a dead predecessor's. */
exports.pidFile = (correct, refusals = []) =>
  keyValue(
    "pid-file",
    (dir) => {
      const owner = Number(read(`${dir}/pid`));
      if (owner && isAlive(owner) && !(correct && owner === process.pid))
        throw Object.assign(new Error("already running"), { code: "ELOCKED" });
      replace(dir, "pid", String(process.pid));
      return { ...logged(dir, true), close: () => fs.unlinkSync(`${dir}/pid`) };
    },
    { close: (store) => store.close(), refusals },
  );
