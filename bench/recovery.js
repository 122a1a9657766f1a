// How long the memory store really takes to recover, on a real disk, beside one ordinary save in the same folder.
// Usage: node bench/recovery.js [FOLDER]. Exits 1 if any recovery gives the wrong memory.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { median, printTable } = require("./figures");
const { MemoryStore, verifyMemoryStore } = require("../dist/systems/memory-store");

const TRIALS = 41;
const SIZES_IN_TASKS = [10, 1000];
const STEP = 3;
const logger = { warn() {}, error() {} };

const open = (dir) => MemoryStore.open(dir, { logger });

function fill(dir, tasks) {
  const store = open(dir);
  store.update((draft) => {
    for (let n = 1; n < tasks; n++) draft.tasks.bot_queue.push({ id: `T${n}`, title: `Task ${n}`, status: "queued" });
  });
  store.addTask({ id: "T0", title: "Write the report" });
  store.startTask("T0", { totalSteps: 5, context: "Figures first" });
  store.setStep(STEP);
}

function cutInHalf(file) {
  fs.truncateSync(file, fs.statSync(file).size >> 1);
}

/** Each prepares a folder, and gives the work to time. That gives a check of what it did. */
const CASES = {
  "one save": (dir) => {
    const store = open(dir);
    return () => (store.setStep(STEP), () => assert.deepEqual(store.recovery.damaged, []));
  },
  "open, nothing wrong": (dir) => () => {
    const { recovery } = open(dir);
    return () => assert.deepEqual(recovery.damaged, []);
  },
  "from a truncated context": (dir) => {
    open(dir).update((draft) => void Object.assign(draft.state, { current_task: null, current_step: null }));
    fs.writeFileSync(path.join(dir, "session.md"), "Summary unavailable\n");
    return () => {
      const { outcome } = open(dir).recoverFromTruncation();
      return () => assert.equal(outcome, "restored");
    };
  },
  "from a backup": (dir) => {
    // Without checkpoints, the backups are all that is left.
    fs.rmSync(path.join(dir, "checkpoints"), { recursive: true });
    for (const name of ["state.json", "tasks.json"]) cutInHalf(path.join(dir, name));
    return () => {
      const { recovery } = open(dir);
      return () => assert.equal(recovery.damaged.length, 2);
    };
  },
};

function trial(prepare, tasks) {
  const dir = fs.mkdtempSync(path.join(parent, "powercut-recovery-"));
  try {
    fill(dir, tasks);
    const work = prepare(dir);
    const start = performance.now();
    const check = work();
    const ms = performance.now() - start;
    check();
    const { state, tasks: lanes } = open(dir).read();
    assert.deepEqual([state.current_task, state.current_step, lanes.bot_queue.length], ["T0", STEP, tasks - 1]);
    assert.ok(verifyMemoryStore(dir).ok);
    return ms;
  } finally {
    fs.rmSync(dir, { recursive: true, force: true });
  }
}

const rounded = (number) => Number(number.toPrecision(2));

const parent = path.resolve(process.argv[2] ?? os.tmpdir());
console.log(`Node ${process.version}, ${os.cpus()[0].model}, in ${parent}, ${TRIALS} trials`);
for (const tasks of SIZES_IN_TASKS) {
  const times = Object.fromEntries(Object.keys(CASES).map((name) => [name, []]));
  // The cases take turns, so that a busy spell slows all alike.
  for (let round = 0; round < TRIALS; round++)
    for (const [name, prepare] of Object.entries(CASES)) times[name].push(trial(prepare, tasks));
  const save = median(times["one save"]);
  const rowOf = ([name, each]) => [name, ...[median(each), Math.max(...each), median(each) / save].map(rounded)];
  console.log();
  printTable([[`${tasks} tasks`, "Median ms", "Slowest ms", "In saves"], ...Object.entries(times).map(rowOf)]);
}
